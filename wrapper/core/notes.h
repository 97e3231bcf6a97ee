/* Notes and settings, behind gw_record_note() and gw_record_setting(). */
#ifndef GW_WRAPPER_CORE_NOTES_H
#define GW_WRAPPER_CORE_NOTES_H

#include <stdint.h>

/* Sets the rank that printed notes name. */
void gw_notes_set_rank(int64_t rank);

#endif
