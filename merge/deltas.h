/* A quick code for records that are set aside. A record is a struct of up to 16 words, without
 * padding. Each word is stored as its difference from the record before: first their sizes, in half
 * a byte each, and then their bytes. */
#ifndef GW_MERGE_DELTAS_H
#define GW_MERGE_DELTAS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    GW_DELTAS_MAX_WORDS = 16,
    GW_DELTAS_MAX_SIZE = 8 + 8 * GW_DELTAS_MAX_WORDS,
    GW_DELTAS_SLACK = 8, /* bytes that are read beyond the last record */
};

/* Both update `previous`, which starts as zeros, and return where the next record begins. */
static inline uint8_t *gw_deltas_put(uint8_t *at, uint64_t *previous, const void *record,
                                     size_t size)
{
    size_t words = size / sizeof(uint64_t);
    uint64_t sizes = 0, codes[GW_DELTAS_MAX_WORDS];
    uint8_t *to = at + (words + 1) / 2;
#pragma GCC unroll 16
    for (size_t i = 0; i < words; i++) {
        uint64_t word;
        memcpy(&word, (const char *)record + i * sizeof word, sizeof word);
        uint64_t difference = word - previous[i];
        codes[i] = difference << 1 ^ (0 - (difference >> 63));
        previous[i] = word;
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < words; i++) {
        uint64_t bytes = (uint64_t)(71 - __builtin_clzll(codes[i] | 1)) / 8 - !codes[i];
        memcpy(to, &(uint64_t){htole64(codes[i])}, sizeof *codes);
        to += bytes;
        sizes |= bytes << 4 * i;
    }
    memcpy(at, &(uint64_t){htole64(sizes)}, (words + 1) / 2);
    return to;
}

static inline const uint8_t *gw_deltas_get(const uint8_t *at, uint64_t *previous, void *record,
                                           size_t size)
{
    static const uint64_t masks[16] = {0,          0xff,         0xffff,         0xffffff,
                                       0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                       UINT64_MAX};
    size_t words = size / sizeof(uint64_t);
    uint64_t sizes, code;
    memcpy(&sizes, at, sizeof sizes);
    sizes = le64toh(sizes);
    at += (words + 1) / 2;
#pragma GCC unroll 16
    for (size_t i = 0; i < words; i++, sizes >>= 4) {
        memcpy(&code, at, sizeof code);
        code = le64toh(code) & masks[sizes % 16];
        at += sizes % 16;
        previous[i] += code >> 1 ^ (0 - (code & 1));
        memcpy((char *)record + i * sizeof code, &previous[i], sizeof code);
    }
    return at;
}

#endif
