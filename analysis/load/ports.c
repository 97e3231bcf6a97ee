#include "analysis/load/ports.h"

#include "analysis/folding.h"
#include "analysis/policy.h"
#include "base/units.h"

/* Counts stop here, so that those of a damaged file can still be added. */
#define LARGEST (INT64_C(1) << 55)

typedef struct {
    gw_stretch time;
    int64_t rate;
} rate_period;

/* One process's readings of one port. */
typedef struct {
    gw_port_use use;
    int64_t most_errors;
    GW_VEC(rate_period) rates;
} series;

typedef GW_VEC(series) all_series;

static int64_t sound(int64_t count)
{
    return count < 0 ? GW_NULL : gw_min(count, LARGEST);
}

static void add(int64_t *sum, int64_t count, double share)
{
    if (count >= 0)
        *sum = sound(gw_known_or(*sum, 0) + gw_scale(sound(count), share));
}

static void add_rate(series *s, gw_stretch time, int64_t rate, bool keeps_times)
{
    gw_port_use *use = &s->use;
    use->best_rate = gw_max(use->best_rate, rate);
    if (rate != GW_NULL && (use->least_rate <= 0 || (rate > 0 && rate < use->least_rate)))
        use->least_rate = rate;
    if (!keeps_times)
        return;
    rate_period *last = s->rates.count ? &s->rates.items[s->rates.count - 1] : NULL;
    if (last && last->rate == rate)
        last->time.end = time.end;
    else
        gw_push(&s->rates, {time, rate});
}

static void add_reading(series *s, const gw_port_row *row, const gw_stretches *judged)
{
    gw_port_use *use = &s->use;
    gw_stretch time = {gw_max(row->time - row->elapsed, use->seen.end), row->time};
    if (time.start >= time.end)
        return;
    use->seen = (gw_stretch){gw_known_or(use->seen.start, time.start), time.end};
    use->elapsed += time.end - time.start;
    double share =
        judged ? gw_ratio(gw_stretches_overlap(judged, time.start, time.end), row->elapsed) : 1;
    add(&use->sent, row->sent, share);
    add(&use->received, row->received, share);
    add(&use->errors, row->errors, 1);
    add(&use->flaps, row->flaps, 1);
    /* The last reading can follow the one before so soon that a counter's delay would show. */
    double rate = gw_ratio(sound(gw_max(row->sent, row->received)), row->elapsed) * 8 * GW_SECOND;
    if (row->elapsed >= gw_policy.shortest_reading && rate < (double)LARGEST)
        use->peak = gw_max(use->peak, llround(rate));
    if (row->errors > s->most_errors) {
        s->most_errors = row->errors;
        use->counter = row->counter;
    }
    if (judged && row->errors > 0)
        gw_push(&use->with_errors, time);
    /* A link that went down is out until the reading that finds it up again. */
    bool is_out = use->best_rate > 0 &&
                  (row->rate == 0 || (s->rates.count && !s->rates.items[s->rates.count - 1].rate));
    if (judged && (row->flaps > 0 || is_out))
        gw_push(&use->with_flaps, time);
    add_rate(s, time, sound(row->rate), judged);
}

static bool is_wanted(const gw_input *input, const gw_port_row *row, const gw_stretches *judged)
{
    if (row->elapsed <= 0 || row->elapsed >= GW_LATEST_STAMP / 2 ||
        row->time <= -GW_LATEST_STAMP / 2 || row->time >= GW_LATEST_STAMP / 2 ||
        !gw_input_text(input, row->name) || !gw_enum_name(&gw_port_kind_enum, row->kind))
        return false;
    int64_t start = row->time - row->elapsed;
    return judged ? gw_stretches_overlap(judged, start, row->time) > 0
                  : row->time > input->from && start < input->to;
}

static gw_status read_rank(const gw_input *input, size_t rank, const gw_stretches *judged,
                           all_series *all)
{
    gw_map places = {0};
    size_t first = all->count;
    gw_cursor *cursor = gw_input_cursor(input, GW_PORTS, rank, GW_ALL_COLUMNS);
    for (const gw_port_row *row; (row = gw_cursor_next(cursor));) {
        if (!is_wanted(input, row, judged))
            continue;
        size_t at = first + gw_map_number(&places,
                                          gw_hash_mix((uint64_t)row->process, (uint64_t)row->name));
        if (at >= all->count)
            gw_push(all, {.use = {(int32_t)rank, input->ranks.items[rank].host, row->name,
                                  .counter = GW_NULL, .kind = (gw_port_kind)row->kind,
                                  .seen = {GW_NULL, GW_NULL}, .sent = GW_NULL, .received = GW_NULL,
                                  .errors = GW_NULL, .flaps = GW_NULL, .peak = GW_NULL,
                                  .best_rate = GW_NULL, .least_rate = GW_NULL, .peer_rate = GW_NULL,
                                  .peer_bytes = GW_NULL}});
        add_reading(&all->items[at], row, judged);
    }
    gw_map_free(&places);
    return gw_cursor_close(cursor);
}

static void free_use(gw_port_use *use)
{
    free(use->with_errors.items);
    free(use->with_flaps.items);
    free(use->below_rate.items);
}

/* Several processes read one port where they share no /dev/shm. The longest series is kept. */
static void drop_repeats(all_series *all)
{
    gw_map places = {0};
    size_t kept = 0;
    GW_EACH (s, all) {
        series other = *s;
        size_t at =
            gw_map_number(&places, gw_hash_mix((uint64_t)s->use.host, (uint64_t)s->use.name));
        if (at == kept) {
            all->items[kept++] = other;
            continue;
        }
        if (s->use.elapsed > all->items[at].use.elapsed) {
            other = all->items[at];
            all->items[at] = *s;
        }
        free_use(&other.use);
        free(other.rates.items);
    }
    all->count = kept;
    gw_map_free(&places);
}

/* The upper median, so that of two the better is the reference. */
static int64_t usual_of(gw_numbers *values)
{
    int64_t usual =
        values->count > 1 ? gw_select(values->items, values->count, values->count / 2) : GW_NULL;
    free(values->items);
    return usual;
}

/* A host's own ports differ by design, so a port's peers are those of its name on other hosts.
 * The groups' "ranks" are series here. */
static void compare_with_peers(all_series *all)
{
    gw_folding alike = {0};
    GW_EACH (s, all)
        gw_folding_add(&alike, s->use.kind, s->use.kind == GW_PORT_NVLINK ? 0 : s->use.name,
                       s - all->items);
    GW_EACH (group, &alike.groups) {
        gw_numbers rates = {0}, bytes = {0};
        GW_EACH (index, &group->ranks) {
            gw_push(&rates, all->items[*index].use.best_rate);
            gw_push(&bytes, gw_port_bytes(&all->items[*index].use));
        }
        int64_t usual_rate = usual_of(&rates), usual_bytes = usual_of(&bytes);
        GW_EACH (index, &group->ranks) {
            all->items[*index].use.peer_rate = usual_rate;
            all->items[*index].use.peer_bytes = usual_bytes;
        }
    }
    gw_folding_free(&alike);
}

gw_status gw_load_ports(const gw_input *input, const gw_stretches *judged, gw_ports *ports)
{
    all_series all = {0};
    gw_status status = GW_OK;
    bool has_rows = gw_run_rows(input->run, GW_PORTS).count > 0;
    for (size_t rank = 0; has_rows && rank < input->ranks.count && status == GW_OK; rank++)
        status = read_rank(input, rank, judged, &all);
    drop_repeats(&all);
    compare_with_peers(&all);
    GW_EACH (s, &all) {
        GW_EACH (period, &s->rates)
            if (period->rate > 0 && period->rate < gw_port_usual_rate(&s->use))
                gw_stretches_add(&s->use.below_rate, period->time.start, period->time.end);
        gw_push(ports, s->use);
        free(s->rates.items);
    }
    free(all.items);
    return status;
}

void gw_ports_free(gw_ports *ports)
{
    GW_EACH (use, ports)
        free_use(use);
    free(ports->items);
    *ports = (gw_ports){0};
}
