/* Deflates a chunk's byte planes. Most planes hold one value throughout, or noise. A general
 * compressor spends as long on those as on the others, which was a third of a merge. */
#ifndef GW_FORMAT_RUN_DEFLATE_H
#define GW_FORMAT_RUN_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

enum {
    GW_DEFLATE_SLACK = 512 /* bytes that the output may need beyond the input's */
};

/* Writes the blocks of RFC 1951 for `width` planes of 1 to 65,535 bytes each, lowest first, and
 * returns their size. */
size_t gw_deflate_planes(const uint8_t *planes, size_t plane_size, size_t width, uint8_t *out);

#endif
