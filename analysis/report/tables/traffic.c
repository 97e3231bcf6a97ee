/* Operations by class and by kind, the communicators, and the send/receive matrix. */
#include "analysis/report/tables/tables.h"
#include "analysis/summary/survey.h"

char *gw_cell_library(int64_t library)
{
    return gw_result_text(library == GW_OWN_KERNEL ? "kernel"
                                                   : gw_enum_name(&gw_library_enum, library));
}

static void add_class(const gw_analysis *a, const gw_traffic_class *class)
{
    *(gw_operation_result *)gw_result_add(a->results, GW_R_OPERATIONS) = (gw_operation_result){
        .library = gw_cell_library(class->library),
        .communicator = class->communicator == GW_NONE ? GW_NULL : class->communicator,
        .kind = gw_copy_text(gw_enum_name(&gw_operation_kind_enum, class->kind)),
        .bytes = class->size,
        .rounded = class->rounded,
        .count = class->count,
        .fused = class->fused,
        .startup_ns = class->startup,
        .wait_ns = class->matched ? class->wait : GW_NULL,
        .transfer_ns = class->matched ? class->transfer : GW_NULL,
        .median_transfer_ns = class->median_transfer,
        .algbw = class->rates[1],
        .busbw = class->rates[1] * class->bus_factor,
        .busbw_p5 = class->rates[0] * class->bus_factor,
        .busbw_p95 = class->rates[2] * class->bus_factor,
        .raw_busbw = class->raw_rate * class->bus_factor,
        .exposed = gw_ratio(class->exposed, class->wait + class->transfer),
        .algorithm = gw_cell_text(a, class->algorithm),
        .protocol = gw_cell_text(a, class->protocol),
    };
}

static int compare_time(const void *left, const void *right)
{
    const gw_traffic_class *a = left, *b = right;
    int order = gw_compare(b->wait + b->transfer, a->wait + a->transfer);
    return order ? order : gw_compare(a->library << 8 | a->kind, b->library << 8 | b->kind);
}

static void add_kinds(const gw_analysis *a, const gw_traffic *traffic)
{
    GW_VEC(gw_traffic_class) kinds = {0};
    gw_map index = {0};
    GW_EACH (class, &traffic->classes) {
        size_t at = gw_map_number(&index, (uint64_t) class->library << 8 | class->kind);
        if (at >= kinds.count)
            gw_push(&kinds, {.library = class->library, .kind = class->kind, .size = GW_NULL});
        gw_traffic_class *kind = &kinds.items[at];
        kind->size = gw_max(kind->size, class->size);
        kind->matched |= class->matched;
        kind->count += class->count;
        kind->bytes += class->bytes;
        kind->startup += class->startup;
        kind->wait += class->wait;
        kind->transfer += class->transfer;
        kind->exposed += class->exposed;
    }
    gw_sort(kinds.items, kinds.count, sizeof *kinds.items, compare_time);
    GW_EACH (kind, &kinds)
        *(gw_operation_kind_result *)gw_result_add(a->results, GW_R_OPERATION_KINDS) =
            (gw_operation_kind_result){
                gw_cell_library(kind->library),
                gw_copy_text(gw_enum_name(&gw_operation_kind_enum, kind->kind)),
                kind->count,
                kind->size == GW_NULL ? GW_NULL : kind->bytes,
                kind->startup,
                kind->matched ? kind->wait : GW_NULL,
                kind->matched ? kind->transfer : GW_NULL,
                gw_ratio(kind->exposed, kind->wait + kind->transfer)};
    free(kinds.items);
    gw_map_free(&index);
}

static void add_communicator(const gw_analysis *a, size_t id, const gw_fit *fit)
{
    const gw_communicator_row *row = &a->model.communicators[id];
    *(gw_communicator_result *)gw_result_add(a->results, GW_R_COMMUNICATORS) =
        (gw_communicator_result){
            .id = (int64_t)id,
            .library = gw_cell_library(row->library),
            .name = gw_cell_text(a, row->name),
            .size = row->size,
            .ranks = gw_cell_ranks(a, &a->model.members[id]),
            .hosts = gw_count_hosts(&a->model, &a->model.members[id]),
            .operations = fit->operations,
            .latency_ns = fit->latency,
            .bandwidth = fit->bandwidth,
        };
}

gw_status gw_tabulate_traffic(const gw_analysis *a)
{
    gw_traffic traffic = gw_summary_traffic(a->summary, &a->model);
    GW_EACH (class, &traffic.classes)
        add_class(a, class);
    add_kinds(a, &traffic);
    for (size_t id = 0; id < a->model.communicator_count; id++)
        add_communicator(a, id, &traffic.fits[id]);
    GW_EACH (pair, &traffic.pairs)
        *(gw_pair_result *)gw_result_add(a->results, GW_R_PAIRS) =
            (gw_pair_result){gw_input_number(&a->input, (size_t)pair->sender),
                             gw_input_number(&a->input, (size_t)pair->receiver),
                             gw_cell_library(pair->library),
                             pair->messages,
                             pair->bytes,
                             pair->timed_bytes ? gw_ratio(pair->timed_bytes, pair->time) : NAN,
                             pair->slowdown,
                             gw_input_gpu_number(&a->input, (size_t)pair->sender),
                             gw_input_gpu_number(&a->input, (size_t)pair->receiver)};
    gw_traffic_free(&traffic);
    gw_table_sort_down(&a->results->tables[GW_R_PAIRS], GW_COLUMN(gw_pair_result, slowdown));
    return GW_OK;
}
