/* Gives one window's operations the keys by which the merge matches them across ranks. */
#ifndef GW_MERGE_IMPORT_OPERATIONS_H
#define GW_MERGE_IMPORT_OPERATIONS_H

#include "format/gwt_file.h"
#include "merge/import/groups.h"
#include "merge/import/job.h"
#include "merge/import/link.h"

/* What the user should know about the keys. */
typedef struct {
    bool by_step, by_order;
    bool guessed_group;   /* operations on several streams were all taken for the whole job's */
    bool guessed_purpose; /* SendRecv kernels were taken for all-to-alls */
    bool unmatched;       /* operations got no key */
} gw_import_doubts;

/* Writes the member and operation rows. The operations have their final stamps and correlations. */
gw_import_doubts gw_import_write_operations(gw_gwt_file *file, const gw_import_job *job,
                                            const gw_import_window *window,
                                            gw_process_groups *groups,
                                            const gw_linked_operations *operations);

#endif
