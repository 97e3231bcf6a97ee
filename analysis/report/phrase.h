/* Pieces of sentences, for the verdict and the renderers. Each result is the caller's to free. */
#ifndef GW_ANALYSIS_REPORT_PHRASE_H
#define GW_ANALYSIS_REPORT_PHRASE_H

#include <stdio.h>

#include "base/memory.h"
#include "base/units.h"

/* A text that grows. Close it to get the result. */
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} gw_draft;

void gw_draft_open(gw_draft *draft);
char *gw_draft_close(gw_draft *draft) GW_NEVER_NULL;

/* A name made printable and at most `width` wide. A C++ name loses its return type and
 * parameters, then its namespaces, its inner template arguments, and characters. */
char *gw_short_name(const char *name, size_t width) GW_NEVER_NULL;

/* A folded list of ranks, cut after `width` with the number of those left out. */
char *gw_short_ranks(const char *list, size_t width) GW_NEVER_NULL;

/* Folds ranks in the given order. */
char *gw_fold_ranks(const int64_t *ranks, size_t count) GW_NEVER_NULL;

/* A predicted speedup, as in "1.25x" or ">100x". There is nothing to free. */
gw_shown gw_show_gain(double speedup);

/* The columns that UTF-8 text takes in a terminal, which is what every `width` here counts. */
size_t gw_text_width(const char *text);

/* Prints text made printable, broken at spaces to fit `width`. Its first line gets `first` before
 * it, and all others `rest`. */
void gw_print_wrapped(FILE *out, const char *text, const char *first, const char *rest,
                      size_t width);

enum {
    GW_PAGE_WIDTH = 100
};

#endif
