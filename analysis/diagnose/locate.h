/* Finds the line of code that explains some time, or says that none does. */
#ifndef GW_ANALYSIS_DIAGNOSE_LOCATE_H
#define GW_ANALYSIS_DIAGNOSE_LOCATE_H

#include "analysis/model/path_times.h"

typedef struct {
    const gw_call_tree *tree;
    const gw_path_times *own;
    const gw_path_times *usual; /* the sum over `peers` ranks; NULL to compare with nothing */
    size_t peers;
    const gw_path_times *calls; /* the rank's calls to MPI and CUDA, counted by path */
    int64_t time;               /* how much is to be explained; 0 for all of `own` */
    double share;               /* of that, the least that a line must hold */
    bool on_host;               /* `what` is a thread's state */
    bool with_waits;            /* time in calls that wait for ranks or the GPU counts too */
    bool is_certain;            /* the times are no random sample */
} gw_question;

gw_location gw_locate(const gw_question *question);

#endif
