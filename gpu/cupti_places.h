/* Where libcupti is looked for. */
#ifndef GW_GPU_CUPTI_PLACES_H
#define GW_GPU_CUPTI_PLACES_H

#include <stdbool.h>

/* Tries a name for dlopen(), which need not exist. True ends the search. */
typedef bool gw_cupti_visitor(void *context, const char *path);

/* Visits the places, likeliest first; true if a visit ended the search. `named` is the user's file
 * or folder, and then the only place. `runtime` is the path of the program's libcudart.so.N, whose
 * own CUPTI is the surest to suit the driver. Either may be NULL. */
bool gw_cupti_search(const char *named, const char *runtime, gw_cupti_visitor *visit,
                     void *context);

#endif
