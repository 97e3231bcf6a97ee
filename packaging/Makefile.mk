# The man pages and the completion both follow from --help, and so from the option tables.
if RUNS_HERE
nodist_man1_MANS = packaging/gpuwrap.1
if HAVE_OFFLINE
nodist_man1_MANS += packaging/gpuwrap-merge.1 packaging/gpuwrap-report.1
endif
endif

write_man_page = $(MKDIR_P) packaging && ./$(@F:.1=) --help >$@.help && \
	$(AWK) -v version='$(VERSION)' -f $(srcdir)/packaging/man.awk $@.help >$@.new && \
	rm $@.help && mv $@.new $@
packaging/gpuwrap.1: gpuwrap packaging/man.awk
	$(AM_V_GEN)$(write_man_page)
packaging/gpuwrap-merge.1: gpuwrap-merge packaging/man.awk
	$(AM_V_GEN)$(write_man_page)
packaging/gpuwrap-report.1: gpuwrap-report packaging/man.awk
	$(AM_V_GEN)$(write_man_page)

completiondir = $(datadir)/bash-completion/completions
modulefiledir = $(datadir)/modulefiles/$(PACKAGE)
modulefile = $(modulefiledir)/$(VERSION)

# The module file is written here, as `make install` may be given other folders than configure was.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)' '$(DESTDIR)$(modulefiledir)' '$(DESTDIR)$(docdir)/docs'
	for command in $(bin_PROGRAMS); do \
		$(INSTALL_DATA) $(srcdir)/packaging/completion.bash '$(DESTDIR)$(completiondir)'/$$command \
			|| exit; \
	done
	sed -e 's|@[p]refix@|$(prefix)|; s|@[b]indir@|$(bindir)|; s|@[m]andir@|$(mandir)|' \
		-e 's|@[m]odulefile@|$(modulefile)|' \
		$(srcdir)/packaging/modulefile.in >'$(DESTDIR)$(modulefile)'
	chmod 644 '$(DESTDIR)$(modulefile)'
	$(INSTALL_DATA) $(srcdir)/docs/*.* '$(DESTDIR)$(docdir)/docs'

uninstall-local:
	for command in $(bin_PROGRAMS); do rm -f '$(DESTDIR)$(completiondir)'/$$command; done
	for page in $(srcdir)/docs/*.*; do rm -f '$(DESTDIR)$(docdir)/docs'/$${page##*/}; done
	rm -f '$(DESTDIR)$(modulefile)'

dist_doc_DATA = CHANGELOG.md LICENSE README.md
CLEANFILES += $(nodist_man1_MANS)
EXTRA_DIST += packaging/completion.bash packaging/man.awk packaging/modulefile.in \
	packaging/spack_repo
