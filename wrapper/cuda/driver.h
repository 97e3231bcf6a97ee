/* Rare calls to the driver and the CUPTI that are loaded, looked up at each use. */
#ifndef GW_WRAPPER_CUDA_DRIVER_H
#define GW_WRAPPER_CUDA_DRIVER_H

#include "wrapper/cuda/libcupti.h"
#include "wrapper/cuda/loaded.h"

/* Gives the function's result, or `missing`. */
#define GW_CALL_LOADED(symbol, missing, name, ...)                       \
    __extension__({                                                      \
        __typeof__(&(name)) function_ = (__typeof__(function_))(symbol); \
        function_ ? function_(__VA_ARGS__) : (missing);                  \
    })

#define GW_DRIVER(name, ...) \
    GW_CALL_LOADED(gw_loaded_symbol("libcuda.so", #name), CUDA_ERROR_NOT_FOUND, name, __VA_ARGS__)

#define GW_CUPTI(name, ...)                                                   \
    GW_CALL_LOADED(gw_loaded_symbol_near((void *)gw_cupti.GetVersion, #name), \
                   CUPTI_ERROR_NOT_SUPPORTED, name, __VA_ARGS__)

#endif
