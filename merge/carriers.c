#include "merge/carriers.h"

#include "base/search.h"
#include "merge/deltas.h"
#include "merge/scratch.h"

enum {
    PAGE_ROWS = 1024,
    HELD_PAGES = 16,
    NEARBY = 8, /* rows after the last one found, where the next usually is */
};

typedef struct {
    int64_t low, high;
} key_range;

typedef struct {
    key_range keys;
    int64_t offset; /* in the scratch, if `size` is above 0 */
    uint32_t size, count;
} page;

/* Page N can lie only in slot N modulo HELD_PAGES. Its rows are sorted. */
typedef struct {
    GW_VEC(gw_carrier) rows;
    size_t page, last_found;
} slot;

struct gw_carriers {
    GW_VEC(page) pages;
    slot slots[HELD_PAGES];
    slot *filling;
    gw_scratch *scratch;
    key_range *tree;           /* node N covers nodes 2N and 2N + 1; the pages are the leaves */
    GW_VEC(size_t) candidates; /* the pages that cover each key in `same_candidates` */
    key_range same_candidates;
};

gw_carriers *gw_carriers_new(void)
{
    return gw_allocate(1, sizeof(gw_carriers));
}

void gw_carriers_free(gw_carriers *carriers)
{
    if (!carriers)
        return;
    for (size_t i = 0; i < HELD_PAGES; i++)
        free(carriers->slots[i].rows.items);
    gw_scratch_free(carriers->scratch);
    free(carriers->pages.items);
    free(carriers->tree);
    free(carriers->candidates.items);
    free(carriers);
}

static int compare_carriers(const void *left, const void *right)
{
    const gw_carrier *a = left, *b = right;
    if (a->key != b->key)
        return gw_compare(a->key, b->key);
    return a->subkey != b->subkey ? gw_compare(a->subkey, b->subkey) : gw_compare(a->end, b->end);
}

static slot *claim_slot(gw_carriers *carriers, size_t number)
{
    slot *own = &carriers->slots[number % HELD_PAGES];
    if (own->rows.count && !carriers->pages.items[own->page].size) {
        uint8_t bytes[PAGE_ROWS * (sizeof(gw_carrier) + 3) + GW_DELTAS_SLACK], *end = bytes;
        uint64_t previous[GW_DELTAS_MAX_WORDS] = {0};
        GW_EACH (row, &own->rows)
            end = gw_deltas_put(end, previous, row, sizeof *row);
        if (!carriers->scratch)
            carriers->scratch = gw_scratch_new();
        page *old = &carriers->pages.items[own->page];
        old->size = (uint32_t)(end - bytes);
        old->offset = gw_scratch_append(carriers->scratch, bytes, old->size);
    }
    own->page = number;
    own->rows.count = own->last_found = 0;
    return own;
}

static slot *hold_page(gw_carriers *carriers, size_t number)
{
    if (carriers->slots[number % HELD_PAGES].page == number)
        return &carriers->slots[number % HELD_PAGES];
    slot *own = claim_slot(carriers, number); /* which has held a full page */
    const page *stored = &carriers->pages.items[number];
    uint8_t bytes[PAGE_ROWS * (sizeof(gw_carrier) + 3) + GW_DELTAS_SLACK];
    gw_scratch_read(carriers->scratch, stored->offset, bytes, stored->size);
    memset(bytes + stored->size, 0, GW_DELTAS_SLACK);
    uint64_t previous[GW_DELTAS_MAX_WORDS] = {0};
    for (const uint8_t *at = bytes; own->rows.count < stored->count;)
        at = gw_deltas_get(at, previous, &own->rows.items[own->rows.count++], sizeof(gw_carrier));
    return own;
}

static void close_page(gw_carriers *carriers)
{
    gw_carrier *rows = carriers->filling->rows.items;
    size_t count = carriers->filling->rows.count, sorted = 1;
    while (sorted < count && compare_carriers(&rows[sorted - 1], &rows[sorted]) <= 0)
        sorted++;
    if (sorted < count) {
        int64_t serials[PAGE_ROWS];
        for (size_t i = 0; i < count; i++)
            serials[i] = rows[i].serial;
        gw_sort(rows, count, sizeof *rows, compare_carriers);
        for (size_t i = 0; i < count; i++)
            rows[i].serial = serials[i];
    }
    gw_push(&carriers->pages, {{rows[0].key, rows[count - 1].key}, .count = (uint32_t)count});
    carriers->filling = NULL;
}

void gw_carriers_add(gw_carriers *carriers, const gw_carrier *carrier)
{
    if (!carriers->filling)
        carriers->filling = claim_slot(carriers, carriers->pages.count);
    gw_push(&carriers->filling->rows, *carrier);
    if (carriers->filling->rows.count == PAGE_ROWS)
        close_page(carriers);
}

static void plant_tree(gw_carriers *carriers)
{
    if (carriers->filling)
        close_page(carriers);
    size_t count = carriers->pages.count;
    key_range *tree = carriers->tree = gw_allocate(2 * count + 1, sizeof *tree);
    for (size_t node = 2 * count; node-- > 1;)
        tree[node] = node >= count
                         ? carriers->pages.items[node - count].keys
                         : (key_range){gw_min(tree[2 * node].low, tree[2 * node + 1].low),
                                       gw_max(tree[2 * node].high, tree[2 * node + 1].high)};
    carriers->same_candidates = (key_range){1, 0};
}

static void find_candidates(gw_carriers *carriers, int64_t key)
{
    key_range same = {INT64_MIN, INT64_MAX};
    size_t leaves = carriers->pages.count, nodes[64] = {1};
    carriers->candidates.count = 0;
    for (size_t waiting = leaves > 0; waiting > 0;) {
        size_t node = nodes[--waiting];
        key_range keys = carriers->tree[node];
        if (key < keys.low) {
            same.high = gw_min(same.high, keys.low - 1);
        } else if (key > keys.high) {
            same.low = gw_max(same.low, keys.high + 1);
        } else if (node < leaves) {
            nodes[waiting++] = 2 * node + 1;
            nodes[waiting++] = 2 * node;
        } else {
            same = (key_range){gw_max(same.low, keys.low), gw_min(same.high, keys.high)};
            gw_push(&carriers->candidates, node - leaves);
        }
    }
    carriers->same_candidates = same;
}

static const gw_carrier *find_in_page(slot *own, const gw_carrier *wanted)
{
    const gw_carrier *rows = own->rows.items;
    size_t count = own->rows.count, at = own->last_found;
    size_t near_end = at + NEARBY < count ? at + NEARBY : count;
    while (at < near_end && compare_carriers(&rows[at], wanted) < 0)
        at++;
    if (at == near_end || (at > 0 && compare_carriers(&rows[at - 1], wanted) >= 0))
        at = GW_SKIP_WHILE(i, 0, count, compare_carriers(&rows[i], wanted) < 0);
    if (at == count || rows[at].key != wanted->key || rows[at].subkey != wanted->subkey)
        at -= at > 0;
    own->last_found = at;
    return rows[at].key == wanted->key && rows[at].subkey == wanted->subkey ? &rows[at] : NULL;
}

bool gw_carriers_find(gw_carriers *carriers, gw_carrier *wanted)
{
    if (!carriers->tree)
        plant_tree(carriers);
    if (wanted->key < carriers->same_candidates.low || wanted->key > carriers->same_candidates.high)
        find_candidates(carriers, wanted->key);
    const gw_carrier asked = *wanted;
    bool has_found = false;
    GW_EACH (number, &carriers->candidates) {
        const gw_carrier *found = find_in_page(hold_page(carriers, *number), &asked);
        if (found && (!has_found || (wanted->end < asked.end
                                         ? found->end > wanted->end
                                         : found->end >= asked.end && found->end < wanted->end))) {
            *wanted = *found;
            has_found = true;
        }
    }
    return has_found;
}
