/* Bytes that the merge sets aside: the latest megabyte in memory, and the rest in a file
 * without a name. Like a lack of memory, a lack of room for that file ends the process. */
#ifndef GW_MERGE_SCRATCH_H
#define GW_MERGE_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

typedef struct gw_scratch gw_scratch;

/* Where such files are made: under names that begin with `stem`, which must stay valid. `remedy`
 * tells the user how to choose another place. */
void gw_scratch_place(const char *stem, const char *remedy);

gw_scratch *gw_scratch_new(void);
void gw_scratch_free(gw_scratch *scratch); /* accepts NULL */

/* Both may be called from several threads. The first returns where the bytes begin. */
int64_t gw_scratch_append(gw_scratch *scratch, const void *bytes, size_t size);
void gw_scratch_read(gw_scratch *scratch, int64_t offset, void *bytes, size_t size);

#endif
