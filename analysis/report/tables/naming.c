/* Ranks, GPUs and operations in words. */
#include <ctype.h>
#include <string.h>

#include "analysis/report/tables/tables.h"

void gw_say(FILE *out, const char *before, char *text, const char *after)
{
    fprintf(out, "%s%s%s", before, text, after);
    free(text);
}

static char *list_ranks(const gw_analysis *a, const gw_numbers *ranks, bool sorted)
{
    gw_numbers numbers = {0};
    GW_EACH (rank, ranks)
        gw_push(&numbers, gw_input_number(&a->input, (size_t)*rank));
    if (sorted)
        gw_sort_numbers(numbers.items, numbers.count);
    char *list = gw_result_ranks(&numbers);
    free(numbers.items);
    return list;
}

char *gw_cell_ranks(const gw_analysis *a, const gw_numbers *ranks)
{
    return list_ranks(a, ranks, true);
}

char *gw_cell_ranks_in_order(const gw_analysis *a, const gw_numbers *ranks)
{
    return list_ranks(a, ranks, false);
}

char *gw_cell_gpus(const gw_analysis *a, const gw_numbers *ranks)
{
    gw_numbers numbers = {0};
    GW_EACH (rank, ranks)
        if (gw_input_gpu_number(&a->input, (size_t)*rank) >= 0)
            gw_push(&numbers, gw_input_gpu_number(&a->input, (size_t)*rank));
    gw_sort_numbers(numbers.items, numbers.count);
    char *list = gw_result_ranks(&numbers);
    free(numbers.items);
    return list;
}

/* Takes over the list. */
static char *name_list(const char *noun, char *list)
{
    char *shown = gw_short_ranks(list ? list : "unknown", 30);
    char *text = gw_format("%s%s %s", noun, list && !strpbrk(list, ",-") ? "" : "s", shown);
    free(shown);
    free(list);
    return text;
}

char *gw_name_ranks(const gw_analysis *a, const gw_numbers *ranks, bool capital)
{
    char *gpus = gw_cell_gpus(a, ranks), *list = gw_cell_ranks(a, ranks);
    bool of_one = list && !strpbrk(list, ",-");
    char *whole = name_list(capital && !gpus ? "Rank" : "rank", list);
    if (!gpus)
        return whole;
    char *part = of_one ? name_list("GPU", gpus) : gw_format("%zu GPUs", ranks->count);
    char *text = gw_format("%s of %s", part, whole);
    free(of_one ? NULL : gpus);
    free(part);
    free(whole);
    return text;
}

char *gw_name_rank(const gw_analysis *a, size_t rank, bool capital)
{
    return gw_name_ranks(a, &(gw_numbers){&(int64_t){(int64_t)rank}, 1, 1}, capital);
}

/* A GPU's number depends on which of them a job may see, so an administrator needs its address: as
 * lspci shows it, without a domain of zero. */
static char *name_gpu(const gw_input *input, const gw_device_row *device)
{
    const char *bus = gw_input_text(input, device->bus_id),
               *uuid = gw_input_text(input, device->uuid);
    int64_t index = gw_known_or(device->host_index, device->device);
    if (!bus || !*bus)
        return uuid && *uuid      ? gw_format("%.12s", uuid)
               : index == GW_NULL ? NULL
                                  : gw_format("GPU %" PRId64, index);
    size_t zeros = strspn(bus, "0");
    bus += zeros >= 4 && bus[zeros] == ':' ? zeros + 1 : 0;
    char *text = gw_format("GPU %.20s", bus);
    for (char *letter = text + strlen("GPU "); *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return text;
}

char *gw_name_rank_and_place(const gw_analysis *a, size_t rank)
{
    const gw_input *input = &a->input;
    const char *host = gw_input_text(input, input->ranks.items[rank].host);
    char *place = host && *host ? gw_short_name(host, 40) : NULL;
    GW_EACH (device, &input->devices) {
        bool is_own = gw_input_gpu(input, rank)
                          ? device == gw_input_gpu(input, rank)
                          : device->process == input->ranks.items[rank].process;
        char *gpu = is_own ? name_gpu(input, device) : NULL;
        gw_result_append(&place, ", ", gpu);
        free(gpu);
    }
    char *name = gw_name_rank(a, rank, true);
    char *text =
        gw_format("%s%s%s%s", name, place ? " (" : "", place ? place : "", place ? ")" : "");
    free(name);
    free(place);
    return text;
}

char *gw_name_communicator(const gw_analysis *a, int64_t communicator)
{
    if (communicator == GW_NONE)
        return gw_copy_text("an unknown communicator");
    const gw_communicator_row *row = &a->model.communicators[communicator];
    const char *own_name = gw_input_text(&a->input, row->name);
    bool telling = own_name && own_name[strspn(own_name, "0123456789")] &&
                   (row->size < (int64_t)a->input.ranks.count || a->hang.kind != GW_HANG_NONE);
    char *ranks = gw_name_ranks(a, &a->model.members[communicator], false);
    char *name = gw_short_name(telling ? own_name : "", 24);
    char *text = gw_format("%s%s%s", name, *name ? ", " : "", ranks);
    free(ranks);
    free(name);
    return text;
}

static char *name_operation(const gw_analysis *a, const gw_part *part, bool with_size,
                            bool with_ranks)
{
    uint8_t library = a->model.intervals.items[part->interval].library;
    const char *kernel = gw_input_text(&a->input, part->algorithm);
    if (library == GW_OWN_KERNEL && gw_operation_is_message(part->kind))
        return gw_copy_text("waits for another GPU's events");
    if (library == GW_OWN_KERNEL)
        return gw_short_name(kernel ? kernel : "a kernel without a name", 50);
    int64_t size = with_size ? gw_part_size(&a->model, part) : GW_NULL;
    char *details = size > 0 ? gw_copy_text(gw_show_size(size).text) : NULL;
    char *ranks = with_ranks ? gw_name_communicator(a, part->communicator) : NULL;
    gw_result_append(&details, ", ", ranks);
    char *text = gw_format("%s%s%s%s%s", library == GW_LIBRARY_MPI ? "MPI " : "",
                           gw_enum_name(&gw_operation_kind_enum, part->kind), details ? " (" : "",
                           details ? details : "", details ? ")" : "");
    free(details);
    free(ranks);
    return text;
}

char *gw_name_operation(const gw_analysis *a, const gw_part *part)
{
    return name_operation(a, part, true, true);
}

char *gw_name_operations(const gw_analysis *a, const gw_part *part, bool by_wait)
{
    uint8_t library = a->model.intervals.items[part->interval].library;
    if (part->kind >= GW_OP_WIN_POST && part->kind <= GW_OP_WIN_WAIT)
        return gw_copy_text("MPI_Win_start, MPI_Win_complete and MPI_Win_wait");
    if (gw_operation_is_message(part->kind) && library != GW_OWN_KERNEL)
        return gw_copy_text(library == GW_LIBRARY_MPI ? "MPI's sends and receives"
                                                      : "NCCL's sends and receives");
    int64_t all = 0, same_size = 0, same_ranks = 0;
    GW_EACH (class, &a->traffic.classes) {
        int64_t time = class->kind == part->kind && class->library == library
                           ? by_wait ? class->wait : class->transfer
                           : 0;
        all += time;
        same_ranks += class->communicator == part->communicator ? time : 0;
        same_size += *class->parts.items == part && !class->rounded ? time : 0;
    }
    return name_operation(a, part, same_size * 2 > all, same_ranks * 2 > all);
}

char *gw_name_segment(const gw_analysis *a)
{
    gw_stretch owned = gw_segment_clip(a->model.segment, a->model.span);
    const gw_stretches *judged = &a->steps.judged;
    if (a->history->groups.count && judged->count) /* its windows */
        owned = (gw_stretch){judged->items->start, judged->items[judged->count - 1].end};
    double length = (double)(owned.end - owned.start) / GW_SECOND;
    int digits = (int)fmax(0, fmin(9, 1 - floor(log10(length))));
    return gw_format("from %.*f s to %.*f s", digits,
                     (double)(owned.start - a->input.start) / GW_SECOND, digits,
                     (double)(owned.end - a->input.start) / GW_SECOND);
}

char *gw_name_ending(const gw_ending_row *ending)
{
    switch (ending->kind) {
    case GW_ENDING_EXIT:
        return ending->code == GW_NULL ? gw_copy_text("exit")
                                       : gw_format("exit %" PRId64, ending->code);
    case GW_ENDING_SIGNAL:
        return gw_format("signal %d, %s", (int)ending->code, strsignal((int)ending->code));
    case GW_ENDING_MPI_ABORT:
        return gw_format("MPI_Abort %d", (int)ending->code);
    case GW_ENDING_REPLACED:
        return gw_copy_text("exec");
    default:
        return NULL;
    }
}
