# In the order in which the page runs them: each after those whose constants it needs at once.
page_scripts = \
	analysis/report/html/page/data.js \
	analysis/report/html/page/format.js \
	analysis/report/html/page/dom.js \
	analysis/report/html/page/canvas.js \
	analysis/report/html/page/chart.js \
	analysis/report/html/page/ranks.js \
	analysis/report/html/page/hang.js \
	analysis/report/html/page/verdict.js \
	analysis/report/html/page/ledger.js \
	analysis/report/html/page/findings.js \
	analysis/report/html/page/efficiency.js \
	analysis/report/html/page/table.js \
	analysis/report/html/page/tables.js \
	analysis/report/html/page/comparison.js \
	analysis/report/html/page/coverage.js \
	analysis/report/html/page/heat_cells.js \
	analysis/report/html/page/heat.js \
	analysis/report/html/page/breakdown.js \
	analysis/report/html/page/steps.js \
	analysis/report/html/page/pace.js \
	analysis/report/html/page/bandwidth.js \
	analysis/report/html/page/matrix.js \
	analysis/report/html/page/bar_table.js \
	analysis/report/html/page/metrics.js \
	analysis/report/html/page/machines.js \
	analysis/report/html/page/flame_tree.js \
	analysis/report/html/page/flame.js \
	analysis/report/html/page/links.js \
	analysis/report/html/page/events.js \
	analysis/report/html/page/lanes.js \
	analysis/report/html/page/view.js \
	analysis/report/html/page/backdrop.js \
	analysis/report/html/page/paint.js \
	analysis/report/html/page/inspector.js \
	analysis/report/html/page/gestures.js \
	analysis/report/html/page/framing.js \
	analysis/report/html/page/controls.js \
	analysis/report/html/page/timeline.js \
	analysis/report/html/page/main.js
page_files = analysis/report/html/page/head.html analysis/report/html/page/theme.css \
	analysis/report/html/page/layout.css analysis/report/html/page/cards.css \
	analysis/report/html/page/top.css $(page_scripts)

gpuwrap_report_SOURCES += \
	analysis/report/html/detail.c \
	analysis/report/html/html.c analysis/report/html/html.h \
	analysis/report/html/nearby.c analysis/report/html/nearby.h \
	analysis/report/html/rank_detail.c analysis/report/html/rank_detail.h \
	analysis/report/html/tables.c
nodist_gpuwrap_report_SOURCES = analysis/report/html/page_text.c
EXTRA_DIST += analysis/report/html/embed.awk $(page_files)
CLEANFILES += analysis/report/html/page_text.c

analysis/report/html/page_text.c: analysis/report/html/embed.awk $(page_files) Makefile
	@$(MKDIR_P) analysis/report/html
	$(AM_V_GEN)(cd $(srcdir) && LC_ALL=C $(AWK) -f analysis/report/html/embed.awk $(page_files)) >$@.new
	@mv $@.new $@
