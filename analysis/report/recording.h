/* Tells recordings, which cannot be made again, from reports and other files. */
#ifndef GW_ANALYSIS_REPORT_RECORDING_H
#define GW_ANALYSIS_REPORT_RECORDING_H

typedef enum {
    GW_NO_RECORDING,
    GW_RECORDING_GWT,         /* named as gpuwrap names its traces */
    GW_RECORDING_OTHER_TRACE, /* whatever else the merge would read */
    GW_RECORDING_DATABASE,    /* a run file, or what nvprof and Nsight Systems write */
} gw_recording;

gw_recording gw_recording_at(const char *path);

#endif
