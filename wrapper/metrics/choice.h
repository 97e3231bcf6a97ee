/* Which launches --metrics measures: those that --kernels names, or else the first few of each
 * kernel for as long as that is affordable. Never a communication kernel. */
#ifndef GW_WRAPPER_METRICS_CHOICE_H
#define GW_WRAPPER_METRICS_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    bool communicates, measure;
    int64_t name;   /* a text of the trace */
    int64_t launch; /* of this kernel, from 1 */
} gw_choice;

gw_status gw_choice_start(void);

/* For every launch. One that does not `count`, as the window is closed, is never measured. */
gw_choice gw_choose(const char *name, bool counts);

/* Tells how a launch that was to be measured went, and how long it held the program up. */
void gw_choice_settle(const gw_choice *choice, bool measured, int64_t cost);

/* Chooses no more, and gives the error message as the reason. */
void gw_choice_give_up(void);

/* Both tell the user of what goes unmeasured: kernels in graphs, and a --kernels that fits none. */
void gw_choice_pass_graph(void);
void gw_choice_finish(void);

#endif
