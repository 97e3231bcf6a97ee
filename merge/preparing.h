/* Makes .gwt files of the inputs that are something else. The leader does that alone, in the folder
 * `scratch`, which is made if it is needed. Both are called by the whole team, which all get the
 * same result or failure. */
#ifndef GW_MERGE_PREPARING_H
#define GW_MERGE_PREPARING_H

#include "merge/listing.h"
#include "merge/notes.h"
#include "merge/trace.h"

/* Replaces archives, and files that cannot be read while they are compressed, with what they hold.
 * An archive that was not named stays as it is if its operand has traces outside it, and so does a
 * file that fails to unpack from its first byte. */
gw_status gw_prepare_archives(gw_listing *files, const int *views, const char *scratch,
                              gw_notes *notes);

/* Adds the traces that JSON and SQLite files become. Those that are none become GW_FILE_OTHER. */
gw_status gw_prepare_imports(gw_listing *files, const int *views, const char *scratch,
                             gw_notes *notes, gw_traces *traces);

#endif
