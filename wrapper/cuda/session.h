/* Who has CUPTI in this process: gpuwrap, from when injection.c attaches, or the program. */
#ifndef GW_WRAPPER_CUDA_SESSION_H
#define GW_WRAPPER_CUDA_SESSION_H

#include "wrapper/cuda/libcupti.h"

/* This process has become CUPTI's subscriber. */
void gw_cuda_set_attached(CUpti_SubscriberHandle subscriber);

/* Whether gpuwrap is CUPTI's subscriber. */
bool gw_cuda_is_attached(void);

/* Whether the activity records are gpuwrap's to read. */
bool gw_cuda_owns_activity(void);

/* These bracket a use of CUPTI, so that neither answer above changes meanwhile. */
void gw_cuda_hold(void);
void gw_cuda_release(void);

/* Leaves the work that is launched meanwhile without activity records. */
void gw_cuda_suspend(bool suspended);

/* The program is about to use CUPTI itself, so gpuwrap will not attach later. */
void gw_cuda_stay_away(void);
bool gw_cuda_must_stay_away(void);

/* Writes what has finished, and leaves CUPTI's activity records to the program from now on. */
void gw_cuda_hand_over(void);

/* The same, and then leaves CUPTI as if it had never been used, for the program to subscribe. */
void gw_cuda_detach(void);

/* Sees each call's callbacks first. True if it was that of gw_cuda_detach(). */
bool gw_cuda_is_detaching(const CUpti_CallbackData *call);

#endif
