/* gw_record_text() for names that come again and again at addresses that cannot be trusted. */
#ifndef GW_WRAPPER_CUDA_TEXT_CACHE_H
#define GW_WRAPPER_CUDA_TEXT_CACHE_H

#include <stdint.h>

/* The text's number; GW_NULL for NULL. Takes no lock if the text came up lately. */
int64_t gw_cached_text(const char *text);

#endif
