/* Who has CUPTI in this process: gpuwrap, from when injection.c attaches, or the program. */
#ifndef GW_WRAPPER_CUDA_SESSION_H
#define GW_WRAPPER_CUDA_SESSION_H

#include "wrapper/cuda/libcupti.h"

/* For gw_cupti_open(). CUPTI is given our clock and our callback. */
CUptiResult gw_cuda_attach(CUpti_CallbackFunc callback);

/* Recording has begun in this process. */
void gw_cuda_set_attached(void);

/* Whether gpuwrap is CUPTI's subscriber. */
bool gw_cuda_is_attached(void);

/* Whether it is detached between two windows, and whether it is either. */
bool gw_cuda_is_resting(void);
bool gw_cuda_is_client(void);

/* Detaches once all traced work has finished, and attaches again. See detaching.h. */
void gw_cuda_rest(void);
void gw_cuda_resume(void);

/* Whether the activity records are gpuwrap's to read. */
bool gw_cuda_owns_activity(void);

/* These bracket a use of CUPTI, so that no answer above changes meanwhile. */
void gw_cuda_hold(void);
void gw_cuda_release(void);

/* Leaves the work that is launched meanwhile without activity records. */
void gw_cuda_suspend(bool suspended);

/* From its callback. */
void gw_cuda_note_graph_launch(void);

/* The program is about to use CUPTI itself, so gpuwrap will not attach later. */
void gw_cuda_stay_away(void);
bool gw_cuda_must_stay_away(void);

/* Writes what has finished, and leaves CUPTI's activity records to the program from now on. */
void gw_cuda_hand_over(void);

/* The same, and then leaves CUPTI free for the program to subscribe. */
void gw_cuda_detach(void);

/* Sees each call's callbacks first. True if it was the one by which CUPTI is detached. */
bool gw_cuda_is_detaching(const CUpti_CallbackData *call, CUpti_CallbackId id);

#endif
