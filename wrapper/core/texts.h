/* The process's texts, behind gw_record_text(). */
#ifndef GW_WRAPPER_CORE_TEXTS_H
#define GW_WRAPPER_CORE_TEXTS_H

#include "wrapper/core/recorder.h"

/* Points `texts` at up to `most` texts from number `first` on, and returns how many. A text stays
 * at its address for good. */
size_t gw_texts_get(int64_t first, char **texts, size_t most);

/* The text with that number, or "?". */
const char *gw_text_of(int64_t number);

/* gw_record_text() for the library's own sentences, which have room beyond the program's names.
 * GW_NULL if that is spent too. */
int64_t gw_texts_add_own(const char *text);

/* Held across a fork, so that the child finds the texts whole. */
void gw_texts_lock(void);
void gw_texts_unlock(void);

/* Whether a name was not kept. */
bool gw_texts_have_overflowed(void);

#endif
