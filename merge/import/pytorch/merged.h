/* Tells apart the ranks that a tool has merged into one file. Pure.
 *
 * Most tools label each event: a pid such as "[TP01] 4242" or "rank 1", or a `rank` among its
 * arguments. Without labels, several processes that call CUDA give the file away, and a second
 * reading shares the GPUs' events out among them. */
#ifndef GW_MERGE_IMPORT_PYTORCH_MERGED_H
#define GW_MERGE_IMPORT_PYTORCH_MERGED_H

#include "merge/import/capture.h"
#include "merge/import/pytorch/kineto.h"

typedef struct gw_merged gw_merged;
gw_merged *gw_merged_new(void);
void gw_merged_free(gw_merged *merged);

/* The event's pid, also where a label precedes it; or GW_NULL. */
int64_t gw_merged_pid(const gw_kineto_object *event);

#define GW_NO_PART SIZE_MAX /* for a frame that is nobody's */

/* The number of the event's part, from 0. Each reading gives it every event, in the file's order.
 */
size_t gw_merged_part_of(gw_merged *merged, gw_kineto_role role, const gw_kineto_object *event);

/* After a reading: sets whether its parts were wrong, so that the file must be read again. Fails if
 * the file, called `name`, has several ranks that cannot be told apart. */
gw_status gw_merged_review(gw_merged *merged, const char *name, bool *again);

/* The source has a capture for each part. */
void gw_merged_give_ranks(const gw_merged *merged, gw_import_source *source);

#endif
