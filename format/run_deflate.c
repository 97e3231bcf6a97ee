/* The lowest planes are stored as they are while they look like noise. The rest is one block. */
#include "format/run_deflate.h"

#include <endian.h>
#include <string.h>

#include "base/vector.h"

enum {
    HASH_BITS = 12,
    MIN_MATCH = 6, /* shorter ones take a third longer, and save 3% of real runs */
    MAX_MATCH = 258,
    MAX_DISTANCE = 32768,
    END_OF_BLOCK = 256,
    DISTANCES = 286, /* where their symbols follow those of literals and lengths */
    SYMBOLS = DISTANCES + 30,
    MAX_CODE = 13, /* bits */
};

/* Some literals, and then a copy of earlier bytes. */
typedef struct {
    uint32_t literals, length, distance;
} sequence;

typedef struct {
    const uint8_t *bytes;
    size_t done; /* bytes that the sequences cover */
    GW_VEC(sequence) sequences;
    uint32_t latest[1 << HASH_BITS];
    uint32_t counts[SYMBOLS];
    uint8_t lengths[SYMBOLS];
    uint16_t codes[SYMBOLS];
} block;

typedef struct {
    uint8_t *at;
    uint64_t bits;
    unsigned count;
} bit_writer;

static inline uint64_t word_at(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

static inline size_t common_length(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t length = 0;
    for (; length + 8 <= most; length += 8) {
        uint64_t differing = word_at(a + length) ^ word_at(b + length);
        if (differing)
            return length + (size_t)__builtin_ctzll(differing) / 8;
        if (length == 64 && memcmp(a, b, most) == 0)
            return most;
    }
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

/* Greedy, and in ever longer steps while it finds nothing. Returns the bytes that copies cover. */
static size_t find_copies(block *b, size_t first, size_t at, size_t end)
{
    size_t covered = 0;
    for (size_t misses = 0; at + 8 <= end;) {
        uint64_t word = word_at(b->bytes + at) << 8 * (8 - MIN_MATCH);
        uint32_t *latest = &b->latest[word * 0x9e3779b97f4a7c15U >> (64 - HASH_BITS)];
        size_t from = *latest;
        *latest = (uint32_t)at;
        if (word != word_at(b->bytes + from) << 8 * (8 - MIN_MATCH) || from < first ||
            at - from - 1 >= MAX_DISTANCE) {
            at += 1 + misses++ / 32;
            continue;
        }
        size_t length = common_length(b->bytes + from, b->bytes + at, end - at);
        if (length > MAX_MATCH && memcmp(b->bytes + at, b->bytes + at + 1, length - 1) == 0) {
            from = at++;
            length--;
        }
        if (length > MAX_MATCH && length % MAX_MATCH < 3)
            length -= length % MAX_MATCH;
        gw_push(&b->sequences, {(uint32_t)(at - b->done), (uint32_t)length, (uint32_t)(at - from)});
        covered += length;
        b->done = at += length;
        misses = 0;
    }
    return covered;
}

static bool has_many_values(const uint8_t *plane, size_t size)
{
    bool seen[256] = {0};
    size_t values = 0;
    for (size_t i = 0; i < size; i += size / 256 | 1) {
        values += !seen[plane[i]];
        seen[plane[i]] = true;
    }
    return values > 100;
}

/* A symbol, and the bits that follow it. */
typedef struct {
    unsigned symbol, extra, extra_bits;
} token;

static inline token token_of(unsigned value, unsigned kept_bits, unsigned first_symbol)
{
    unsigned bits = 31 - (unsigned)__builtin_clz(value | 1U << kept_bits) - kept_bits;
    return (token){first_symbol + (bits << kept_bits) + (value >> bits), value & ((1U << bits) - 1),
                   bits};
}

static inline token length_token(unsigned length)
{
    return length == MAX_MATCH ? (token){DISTANCES - 1, 0, 0}
                               : token_of(length - 3, 2, END_OF_BLOCK + 1);
}

/* Returns the extra bits. */
static size_t count_symbols(block *b, const uint8_t *at)
{
    size_t extra_bits = 0;
    GW_EACH (each, &b->sequences) {
        for (const uint8_t *end = at + each->literals; at < end; at++)
            b->counts[*at]++;
        unsigned whole = each->length / MAX_MATCH, rest = each->length % MAX_MATCH;
        token distance = token_of(each->distance - 1, 1, DISTANCES);
        b->counts[DISTANCES - 1] += whole;
        b->counts[distance.symbol] += whole + (rest > 0);
        extra_bits += (size_t)distance.extra_bits * (whole + (rest > 0));
        if (rest) {
            b->counts[length_token(rest).symbol]++;
            extra_bits += length_token(rest).extra_bits;
        }
        at += each->length;
    }
    return extra_bits;
}

/* Shannon's lengths, shortened until the code is complete, as decoders demand. */
static void choose_lengths(const uint32_t *counts, size_t symbols, uint8_t *lengths)
{
    uint16_t used[SYMBOLS];
    size_t count = 0;
    uint32_t total = 0, slack = 1 << MAX_CODE;
    for (size_t i = 0; i < symbols; i++) {
        total += counts[i];
        used[count] = (uint16_t)i;
        count += counts[i] > 0;
    }
    uint32_t least = total / 4096 + 1;
    total = 0;
    for (size_t i = 0; i < count; i++)
        total += (uint32_t)gw_max(counts[used[i]], least);
    uint32_t present = 0; /* a bit for each length */
    for (size_t i = 0; i < count; i++) {
        int length = 32 - __builtin_clz((total - 1) / (uint32_t)gw_max(counts[used[i]], least));
        lengths[used[i]] = (uint8_t)length;
        present |= 1U << length;
        slack -= 1U << (MAX_CODE - length);
    }
    for (; slack; present |= present >> 1)
        for (unsigned length = 2; length <= MAX_CODE; length++) {
            uint32_t cost = 1U << (MAX_CODE - length);
            for (size_t i = 0; present >> length & 1 && i < count && cost <= slack; i++) {
                bool is_shortened = lengths[used[i]] == length;
                lengths[used[i]] -= is_shortened;
                slack -= is_shortened * cost;
            }
        }
}

static unsigned reversed(unsigned code, unsigned bits)
{
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
    return __builtin_bswap16((uint16_t)code) >> (16 - bits);
}

/* Returns the bits that the symbols take. */
static size_t make_code(block *b, size_t first, size_t end)
{
    b->counts[first]++; /* a code needs two symbols */
    b->counts[end - 1]++;
    choose_lengths(b->counts + first, end - first, b->lengths + first);
    unsigned next[MAX_CODE + 2] = {0};
    for (size_t i = first; i < end; i++)
        next[b->lengths[i] + 1] += b->lengths[i] > 0;
    for (unsigned length = 1; length <= MAX_CODE; length++)
        next[length] = (next[length] + next[length - 1]) * 2;
    size_t bits = 0;
    for (size_t i = first; i < end; i++) {
        if (!b->lengths[i])
            continue;
        b->codes[i] = (uint16_t)reversed(next[b->lengths[i]]++, b->lengths[i]);
        bits += (size_t)b->counts[i] * b->lengths[i];
    }
    return bits;
}

/* At most 56 bits. */
static inline void put(bit_writer *out, uint64_t bits, unsigned count)
{
    out->bits |= bits << out->count;
    out->count += count;
    memcpy(out->at, &(uint64_t){htole64(out->bits)}, sizeof out->bits);
    out->at += out->count / 8;
    out->bits >>= out->count & ~7U;
    out->count %= 8;
}

/* The code lengths have a code of their own. Here it gives four bits to each of 0 to MAX_CODE and
 * to the two symbols for runs of zeros, of which only the longer is used. */
static void put_header(bit_writer *out, const block *b)
{
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1};
    put(out, 5, 3); /* the last block, with codes of its own */
    put(out, DISTANCES - 257, 5);
    put(out, SYMBOLS - DISTANCES - 1, 5);
    put(out, sizeof order - 4, 4);
    for (size_t i = 0; i < sizeof order; i++)
        put(out, order[i] <= MAX_CODE || order[i] > 16 ? 4 : 0, 3);
    for (size_t i = 0, zeros; i < SYMBOLS; i += zeros ? zeros : 1) {
        for (zeros = 0; i + zeros < SYMBOLS && zeros < 138 && !b->lengths[i + zeros];)
            zeros++;
        if (zeros >= 11)
            put(out, 15 | (zeros - 11) << 4, 11);
        else
            for (size_t n = zeros ? zeros : 1; n > 0; n--)
                put(out, reversed(b->lengths[i], 4), 4);
    }
}

static inline void put_copies(bit_writer *out, const block *b, unsigned count, token length,
                              token distance)
{
    uint64_t bits = b->codes[distance.symbol] | distance.extra << b->lengths[distance.symbol];
    bits = (bits << length.extra_bits | length.extra) << b->lengths[length.symbol] |
           b->codes[length.symbol];
    unsigned size = b->lengths[length.symbol] + length.extra_bits + b->lengths[distance.symbol] +
                    distance.extra_bits;
    while (count--)
        put(out, bits, size);
}

static uint8_t *put_block(uint8_t *to, const block *b, const uint8_t *at)
{
    bit_writer out = {.at = to};
    put_header(&out, b);
    GW_EACH (each, &b->sequences) {
        for (const uint8_t *end = at + each->literals; at < end; at++)
            put(&out, b->codes[*at], b->lengths[*at]);
        token distance = token_of(each->distance - 1, 1, DISTANCES);
        if (each->length >= MAX_MATCH)
            put_copies(&out, b, each->length / MAX_MATCH, length_token(MAX_MATCH), distance);
        if (each->length % MAX_MATCH)
            put_copies(&out, b, 1, length_token(each->length % MAX_MATCH), distance);
        at += each->length;
    }
    put(&out, b->codes[END_OF_BLOCK], b->lengths[END_OF_BLOCK]);
    return out.at + (out.count > 0);
}

static uint8_t *store_plane(uint8_t *out, const uint8_t *plane, size_t size, bool is_last)
{
    const uint8_t header[] = {is_last, size & 0xff, size >> 8, ~size & 0xff, ~size >> 8 & 0xff};
    return mempcpy(mempcpy(out, header, sizeof header), plane, size);
}

size_t gw_deflate_planes(const uint8_t *planes, size_t plane_size, size_t width, uint8_t *out)
{
    block b = {.bytes = planes};
    size_t first = 0, end = plane_size * width; /* of the planes in the block */
    uint8_t *to = out;
    for (size_t at = 0; at < end; at += plane_size)
        if (find_copies(&b, first, at, at + plane_size) < plane_size / 4 && at == first &&
            at + plane_size < end && has_many_values(planes + at, plane_size)) {
            to = store_plane(to, planes + at, plane_size, false);
            b.sequences.count = 0;
            b.done = first += plane_size;
        }
    gw_push(&b.sequences, {(uint32_t)(end - b.done), 0, 1});
    b.counts[END_OF_BLOCK] = 1;
    size_t bits = count_symbols(&b, planes + first);
    bits += make_code(&b, 0, DISTANCES) + make_code(&b, DISTANCES, SYMBOLS);
    if (bits / 8 + 32 < end - first)
        to = put_block(to, &b, planes + first);
    else
        for (size_t at = first; at < end; at += plane_size)
            to = store_plane(to, planes + at, plane_size, at + plane_size == end);
    free(b.sequences.items);
    return (size_t)(to - out);
}
