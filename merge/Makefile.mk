include merge/clock/Makefile.mk
include merge/import/Makefile.mk

if HAVE_OFFLINE
noinst_LIBRARIES += merge/libmerge.a
bin_PROGRAMS += gpuwrap-merge
endif
merge_libmerge_a_SOURCES = \
	merge/attempts.c merge/attempts.h \
	merge/bins.c merge/bins.h \
	merge/blocks.c merge/blocks.h \
	merge/carriers.c merge/carriers.h \
	merge/choose.c merge/choose.h \
	merge/deltas.h \
	merge/evidence.c merge/evidence.h \
	merge/excerpt.c merge/excerpt.h \
	merge/fetch.c merge/fetch.h \
	merge/gaps.h \
	merge/gather.c merge/gather.h \
	merge/growth.c merge/growth.h \
	merge/inputs.c merge/inputs.h \
	merge/launches.c merge/launches.h \
	merge/listing.c merge/listing.h \
	merge/live.c merge/live.h merge/live_clips.c merge/live_files.c \
	merge/match.c merge/match.h \
	merge/matches.c merge/matches.h \
	merge/matching.c merge/matching.h \
	merge/merge.c merge/merge.h \
	merge/notes.c merge/notes.h \
	merge/numbering.c merge/numbering.h \
	merge/operations.c merge/operations.h \
	merge/outbox.c merge/outbox.h \
	merge/output.c merge/output.h \
	merge/pass.c merge/pass.h \
	merge/preparing.c merge/preparing.h \
	merge/progress.c merge/progress.h \
	merge/reader.c merge/reader.h \
	merge/roster.c merge/roster.h \
	merge/sample.c merge/sample.h \
	merge/scratch.c merge/scratch.h \
	merge/shares.c merge/shares.h \
	merge/state.c merge/state.h \
	merge/stream.c merge/stream.h \
	merge/survey.c merge/survey.h \
	merge/tail.c merge/tail.h merge/tail_clips.c \
	merge/trace.c merge/trace.h \
	merge/warnings.c merge/warnings.h \
	merge/write.c merge/write.h merge/write_frames.c \
	merge/write_intervals.c merge/write_operations.c \
	merge/write_plain.c merge/write_windows.c merge/writing.h
MERGE_ARCHIVES = merge/libmerge.a merge/clock/libclock.a merge/import/libimport.a $(RUN_ARCHIVES)
MERGE_LIBS = $(RUN_LIBS) $(IMPORT_LIBS) $(DEMANGLE_LIBS) -ldl

gpuwrap_merge_SOURCES = merge/main.c
gpuwrap_merge_LDFLAGS = $(BIN_RUN_PATH)
gpuwrap_merge_LDADD = analysis/libanalysis.a $(MERGE_ARCHIVES) $(MERGE_LIBS)
