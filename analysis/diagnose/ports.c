/* Faults of ports that slowed operations. The operations that crossed a port during its fault are
 * compared with like ones that met no such fault: through that port if there are any, or else
 * elsewhere. Where there are none, a port's rate may still tell what they would take. */
#include "analysis/diagnose/crossings.h"
#include "analysis/diagnose/detectors.h"
#include "analysis/diagnose/port_suspect.h"

#define ANY_PORT (-1)

typedef struct {
    const gw_evidence *e;
    const gw_transfers *transfers;
    gw_suspect_port *suspects;
    gw_crossings crossings;
    gw_map sums, counts; /* of the transfers that met no fault, by port and shape */
} search;

static size_t first_period(const gw_port_fault *fault, const gw_transfer *transfer)
{
    return gw_stretches_find(
        &(gw_stretches){.items = (gw_stretch *)fault->periods, .count = fault->period_count},
        transfer->time.start);
}

static bool meets(const gw_suspect_port *s, const gw_transfer *transfer)
{
    size_t period = first_period(&s->fault, transfer);
    return s->touches_job && period < s->fault.period_count &&
           s->fault.periods[period].start < transfer->time.end;
}

static void weigh_traffic(search *s, const gw_transfer *transfer)
{
    for (size_t i = 0; i < s->crossings.crossed.count; i++) {
        gw_suspect_port *port = &s->suspects[s->crossings.crossed.items[i]];
        port->least_bytes += (double)gw_max(0, transfer->part->bytes);
        /* No collective makes a rank send more than twice its size. */
        port->most_bytes += 2 * (double)transfer->size * (double)s->crossings.members.items[i];
        port->crossing_time += transfer->transfer;
        if (transfer->size > gw_policy.small_bytes)
            gw_cover_add(&port->busy, transfer->time.start,
                         gw_min(transfer->time.end, transfer->time.start + transfer->transfer));
    }
}

static void add_reference(search *s, int64_t port, const gw_transfer *transfer)
{
    gw_add_to_sum(&s->sums, gw_hash_mix(transfer->shape, (uint64_t)port), transfer->transfer);
    gw_add_to_sum(&s->counts, gw_hash_mix(transfer->shape, (uint64_t)port), 1);
}

static void gather_references(search *s, const gw_transfer *transfer)
{
    GW_EACH (port, &s->crossings.crossed)
        if (meets(&s->suspects[*port], transfer))
            return;
    add_reference(s, ANY_PORT, transfer);
    GW_EACH (port, &s->crossings.crossed)
        add_reference(s, *port, transfer);
}

static int64_t usual_time(const search *s, int64_t port, const gw_transfer *transfer)
{
    uint64_t key = gw_hash_mix(transfer->shape, (uint64_t)port);
    if (gw_map_get(&s->counts, key) < gw_policy.fewest_samples)
        key = gw_hash_mix(transfer->shape, (uint64_t)ANY_PORT);
    int64_t count = gw_map_get(&s->counts, key);
    return count < gw_policy.fewest_samples ? GW_NULL : gw_map_get(&s->sums, key) / count;
}

static void add_to(gw_like_times *sum, int64_t time, int64_t usual)
{
    *sum = (gw_like_times){sum->time + time, sum->usual + usual};
}

static void compare(search *s, const gw_transfer *transfer)
{
    GW_EACH (index, &s->crossings.crossed) {
        gw_suspect_port *port = &s->suspects[*index];
        if (!meets(port, transfer))
            continue;
        int64_t usual = usual_time(s, *index, transfer);
        if (usual == GW_NULL) {
            port->uncompared_time += transfer->transfer;
            continue;
        }
        add_to(&port->all, transfer->transfer, usual);
        add_to(&port->in_period[first_period(&port->fault, transfer)], transfer->transfer, usual);
    }
}

/* Adds the transfer to the port's effect, and returns what it would take without the fault. */
static int64_t charge(const search *s, int64_t index, const gw_transfer *transfer)
{
    gw_suspect_port *port = &s->suspects[index];
    gw_port_effect *effect = &port->effect;
    int64_t usual = transfer->transfer;
    if (effect->basis == GW_BY_LIKE_OPERATIONS)
        usual = gw_min(usual, gw_known_or(usual_time(s, index, transfer), usual));
    else if (effect->basis == GW_BY_RATE && transfer->size > gw_policy.small_bytes)
        usual = gw_scale(usual, port->factor);
    int64_t loss = transfer->transfer - (effect->basis == GW_BY_NOTHING ? 0 : usual);
    bool is_noise = effect->basis == GW_BY_LIKE_OPERATIONS &&
                    gw_ratio(transfer->transfer, usual) < gw_policy.fallen_bandwidth;
    if (loss <= 0 || is_noise)
        return usual;
    effect->count++;
    effect->time += transfer->transfer;
    effect->lost += transfer->transfer - usual;
    effect->operation = loss > port->top_loss ? transfer->part : effect->operation;
    port->top_loss = gw_max(port->top_loss, loss);
    return usual;
}

static gw_savings note_savings(search *s)
{
    const gw_model *model = s->e->model;
    gw_savings savings = {0};
    GW_EACH (transfer, s->transfers) {
        int64_t usual = transfer->transfer;
        gw_find_crossings(&s->crossings, transfer);
        GW_EACH (port, &s->crossings.crossed)
            if (s->suspects[*port].is_at_fault && meets(&s->suspects[*port], transfer))
                usual = gw_min(usual, charge(s, *port, transfer));
        const int32_t *parts = gw_match_parts(model, transfer->match);
        for (size_t i = 0; i < gw_match_size(model, transfer->match); i++)
            gw_savings_note(s->e, &savings, &model->parts.items[parts[i]],
                            gw_ratio(usual, transfer->transfer));
    }
    return savings;
}

static void conclude(search *s, gw_diagnosis *d, gw_finding_kind kind, size_t count)
{
    gw_savings savings = note_savings(s);
    gw_finding finding = {kind, .gain = GW_UNKNOWN_GAIN};
    for (const gw_suspect_port *port = s->suspects; port < s->suspects + count; port++) {
        if (!port->effect.operation)
            continue;
        gw_push(&d->port_effects, port->effect);
        if (!finding.ports.count++ || port->effect.lost > finding.ports.worst.lost)
            finding.ports.worst = port->effect;
    }
    if (savings.shares)
        finding.gain = gw_savings_gain(s->e, d, &savings);
    finding.operation = finding.ports.worst.operation;
    if (finding.operation) {
        finding.worst = &s->e->model->intervals.items[finding.operation->interval];
        gw_add_finding(d, finding);
    }
}

static void each_transfer(search *s, void (*see)(search *s, const gw_transfer *transfer))
{
    GW_EACH (transfer, s->transfers) {
        gw_find_crossings(&s->crossings, transfer);
        see(s, transfer);
    }
}

static void examine(search *s, gw_diagnosis *d, gw_finding_kind kind, const gw_port_faults *faults)
{
    s->suspects = gw_allocate(faults->count, sizeof *s->suspects);
    GW_EACH (fault, faults) {
        s->suspects[fault - faults->items] =
            (gw_suspect_port){*fault, .busy = GW_EMPTY_COVER,
                              .in_period = gw_allocate(fault->period_count, sizeof(gw_like_times))};
        gw_crossings_add(&s->crossings, fault->port);
    }
    each_transfer(s, weigh_traffic);
    for (gw_suspect_port *port = s->suspects; port < s->suspects + faults->count; port++)
        port->touches_job = gw_port_fault_touches_job(&port->fault, port->least_bytes);
    each_transfer(s, gather_references);
    each_transfer(s, compare);
    for (gw_suspect_port *port = s->suspects; port < s->suspects + faults->count; port++) {
        gw_judge_port(d, kind, port);
        free(port->in_period);
    }
    conclude(s, d, kind, faults->count);
    free(s->suspects);
    gw_crossings_free(&s->crossings);
    gw_map_free(&s->sums);
    gw_map_free(&s->counts);
}

void gw_detect_faulty_ports(const gw_evidence *e, gw_diagnosis *d)
{
    gw_transfers transfers = {0};
    for (gw_finding_kind kind = GW_FOUND_PORT_ERRORS; kind <= GW_FOUND_SOCKETS; kind++) {
        gw_port_faults faults = gw_find_port_faults(&e->ports, kind);
        if (faults.count && !transfers.items)
            transfers = gw_list_transfers(e->model, e->steps);
        if (faults.count)
            examine(&(search){e, &transfers, .crossings.model = e->model}, d, kind, &faults);
        free(faults.items);
    }
    free(transfers.items);
}
