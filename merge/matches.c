#include "merge/matches.h"

#include <pthread.h>

#include "base/parallel.h"
#include "team/team.h"

enum {
    LEAST_BIN_BITS = 15,
    MOST_BINS = 1 << 14,
};

typedef struct {
    int64_t origin, match;
} entry;

/* A bin in memory. Many small ranks, or many blocks of one, read the same. */
typedef struct {
    pthread_mutex_t lock;
    int64_t first_origin;
    int64_t *matches;
} held_bin;

struct gw_matches {
    unsigned bin_bits; /* a bin has 2 to this power of origins, all of one member */
    GW_VEC(int) owners;
    gw_bins *bins;
    size_t held_count;
    held_bin held[];
};

gw_matches *gw_matches_new(gw_traces *traces, const int *members)
{
    size_t held_count = 4 * gw_parallel_cores() + 3;
    gw_matches *made = gw_allocate(1, sizeof *made + held_count * sizeof(held_bin));
    *made = (gw_matches){.bin_bits = LEAST_BIN_BITS, .held_count = held_count};
    for (size_t i = 0; i < held_count; i++)
        pthread_mutex_init(&made->held[i].lock, NULL);

    int64_t *next = gw_allocate((size_t)gw_team_size(), sizeof *next), all = 0;
    for (size_t i = 0; i < traces->count; i++) {
        next[members[i]] += traces->items[i].rows[GW_OPERATIONS];
        all += traces->items[i].rows[GW_OPERATIONS];
    }
    while (all >> made->bin_bits > MOST_BINS)
        made->bin_bits++;
    for (int member = 0; member < gw_team_size(); member++) {
        int64_t count = next[member];
        next[member] = (int64_t)made->owners.count << made->bin_bits;
        for (; count > 0; count -= INT64_C(1) << made->bin_bits)
            gw_push(&made->owners, member);
    }
    for (size_t i = 0; i < traces->count; i++) {
        traces->items[i].first_origin = next[members[i]];
        next[members[i]] += traces->items[i].rows[GW_OPERATIONS];
    }
    free(next);
    made->bins = gw_bins_new(made->owners.count, sizeof(entry));
    return made;
}

void gw_matches_free(gw_matches *matches)
{
    if (!matches)
        return;
    for (size_t i = 0; i < matches->held_count; i++)
        free(matches->held[i].matches);
    gw_bins_free(matches->bins);
    free(matches->owners.items);
    free(matches);
}

gw_bin_writer *gw_matches_borrow_writer(gw_matches *matches)
{
    return gw_bins_borrow_writer(matches->bins);
}

void gw_matches_add(const gw_matches *matches, gw_bin_writer *writer, int64_t origin, int64_t match)
{
    gw_bins_add(writer, (size_t)(origin >> matches->bin_bits), &(entry){origin, match},
                sizeof(entry));
}

void gw_matches_hand_over(gw_matches *matches)
{
    gw_bins_hand_over(matches->bins, matches->owners.items);
}

/* Rows that the survey has not seen, as after an error of reading, have no origin. */
static size_t rows_with_origin(const gw_block *block)
{
    int64_t left = block->trace->rows[GW_OPERATIONS] - block->first_row;
    return (size_t)gw_max(gw_min(block->header.rows, left), 0);
}

void gw_matches_fill_origins(void *context, const gw_block *block, gw_operation_row *rows)
{
    (void)context;
    int64_t origin = block->trace->first_origin + block->first_row;
    for (size_t i = 0, count = rows_with_origin(block); i < count; i++)
        rows[i].match = origin++;
}

static void take_piece(void *context, const uint8_t *at, const uint8_t *end)
{
    const held_bin *held = context;
    uint64_t previous[GW_DELTAS_MAX_WORDS] = {0};
    for (entry each; at < end; held->matches[each.origin - held->first_origin] = each.match)
        at = gw_deltas_get(at, previous, &each, sizeof each);
}

static void load_bin(gw_matches *matches, size_t bin, held_bin *held)
{
    size_t size = (size_t)1 << matches->bin_bits;
    if (held->matches && held->first_origin == (int64_t)(bin * size))
        return;
    held->first_origin = (int64_t)(bin * size);
    held->matches = gw_reallocate(held->matches, size, sizeof *held->matches);
    for (size_t i = 0; i < size; i++)
        held->matches[i] = GW_NULL;
    gw_bins_read(matches->bins, bin, take_piece, held);
}

void gw_matches_fill(void *context, const gw_block *block, gw_operation_row *rows)
{
    gw_matches *matches = context;
    int64_t origin = block->trace->first_origin + block->first_row;
    for (int64_t end = origin + (int64_t)rows_with_origin(block); origin < end;) {
        size_t bin = (size_t)(origin >> matches->bin_bits);
        held_bin *held = &matches->held[bin % matches->held_count];
        pthread_mutex_lock(&held->lock);
        load_bin(matches, bin, held);
        for (int64_t stop = gw_min(end, (int64_t)(bin + 1) << matches->bin_bits); origin < stop;)
            rows++->match = held->matches[origin++ - held->first_origin];
        pthread_mutex_unlock(&held->lock);
    }
}
