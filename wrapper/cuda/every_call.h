/* --profile-api-trace: a row for every call that the program makes to CUDA's runtime or driver. A
 * call takes in the driver calls beneath it, which share its correlation. */
#ifndef GW_WRAPPER_CUDA_EVERY_CALL_H
#define GW_WRAPPER_CUDA_EVERY_CALL_H

#include <cupti.h>
#include <stdbool.h>

void gw_every_call_start(void);

/* At each entry and exit, after all else that is done for it. Hot. */
void gw_every_call_see(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *call);

/* Whether this call, which is ending, gets its row here; that row then has this `kind`. Hot. */
bool gw_every_call_covers(const CUpti_CallbackData *call, int64_t kind);

#endif
