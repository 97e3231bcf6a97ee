#include "merge/gather.h"

#include <string.h>

#include "format/operation.h"
#include "merge/operations.h"
#include "merge/progress.h"

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

enum {
    MAX_MANGLED = 4096, /* the demangler works on the stack */
    PARTS_AT_ONCE = 4096,
    MAX_RANK_TEXT = 1 << 30, /* bytes */
};

typedef struct {
    gw_merge *merge;
    gw_strings mangled;
    GW_VEC(int64_t) demangled; /* for each of those, its number in the run */
    gw_map seen_members;
} gathering;

typedef struct {
    gw_trace *trace;
    int64_t number;
    char *text;
} own_text;

typedef struct {
    gw_trace *trace;
    gw_member_row row;
} own_member;

typedef struct {
    gw_operation_row row;
    gw_carrier *kernel;
} own_part;

/* What one rank has to deliver. */
typedef struct {
    GW_VEC(own_text) texts;
    GW_VEC(own_member) members;
    GW_VEC(own_part) parts;
    gw_carriers kernels; /* once used, each one's `number` is its first operation's group */
} harvest;

static size_t read_text_block(harvest *found, gw_reader *reader, const gw_block *block)
{
    gw_trace *trace = block->trace;
    const char *text = gw_reader_texts(reader, block);
    for (int64_t number = block->header.first; text && number <= block->header.last; number++) {
        while ((int64_t)trace->texts.count <= number)
            gw_push(&trace->texts, (gw_trace_text){.number = -1});
        trace->texts.items[number].names_nccl = gw_kernel_is_nccl(text);
        gw_push(&found->texts, (own_text){trace, number, gw_copy_text(text)});
        text += strlen(text) + 1;
    }
    return text ? block->header.raw_size : 0;
}

static void read_texts(harvest *found, gw_reader *reader)
{
    size_t size = 0;
    GW_EACH (block, &reader->string_blocks)
        if (size < MAX_RANK_TEXT)
            size += read_text_block(found, reader, block);
        else
            block->trace->damaged_at = gw_known_or(block->trace->damaged_at, block->offset);
}

static void see_kernel(void *context, gw_trace *trace, const void *row)
{
    const gw_kernel_row *kernel = row;
    if ((uint64_t)kernel->name >= trace->texts.count)
        return;
    gw_trace_text *name = &trace->texts.items[kernel->name];
    name->names_kernel = true;
    if (name->names_nccl)
        gw_carriers_add_kernel(&((harvest *)context)->kernels, kernel, (int64_t)trace->owner, 0);
}

static void see_member(void *context, gw_trace *trace, const void *row)
{
    gw_push(&((harvest *)context)->members, (own_member){trace, *(const gw_member_row *)row});
}

static int64_t number_kernel_name(gathering *shared, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > MAX_MANGLED)
        return gw_merge_text(shared->merge, name);
    int64_t known = gw_strings_add(&shared->mangled, name, SIZE_MAX);
    if (known == GW_NULL)
        gw_out_of_memory();
    if ((size_t)known == shared->demangled.count) {
        char *plain = __cxa_demangle(name, NULL, NULL, &(int){0});
        bool usable = plain && strlen(plain) <= GW_GWT_MAX_TEXT;
        gw_push(&shared->demangled, gw_merge_text(shared->merge, usable ? plain : name));
        if (usable)
            gw_push(&shared->merge->symbols,
                    {shared->demangled.items[known], gw_merge_text(shared->merge, name)});
        free(plain);
    }
    return shared->demangled.items[known];
}

static void deliver_text(gathering *shared, const own_text *own)
{
    gw_trace_text *text = &own->trace->texts.items[own->number];
    text->number = (int32_t)(text->names_kernel ? number_kernel_name(shared, own->text)
                                                : gw_merge_text(shared->merge, own->text));
    free(own->text);
}

/* Also for one whose member records were lost. */
static int64_t number_communicator(gw_merge *merge, int64_t identity, int64_t library)
{
    int64_t number = gw_merge_communicator_of(merge, identity);
    if (number != GW_NULL || identity == GW_NULL)
        return number;
    gw_merge_communicator added = {0};
    gw_row_clear(GW_COMMUNICATORS, &added.row);
    added.row.identity = identity;
    added.row.library = library;
    number = (int64_t)merge->communicators.count;
    gw_push(&merge->communicators, added);
    gw_map_set(&merge->communicator_numbers, (uint64_t)identity, number);
    return number;
}

static void deliver_member(gathering *shared, own_member *own)
{
    gw_member_row *member = &own->row;
    gw_stream_translate(own->trace, GW_MEMBERS, (int64_t *)member, 1);
    int64_t number = number_communicator(shared->merge, member->identity, member->library);
    if (number == GW_NULL)
        return;
    gw_merge_communicator *communicator = &shared->merge->communicators.items[number];
    if (member->size > 0 && member->size <= GW_MAX_RANKS)
        communicator->row.size = gw_max(communicator->row.size, member->size);

    uint64_t key = gw_hash_mix((uint64_t)number, (uint64_t)member->member);
    bool again = gw_map_get(&shared->seen_members, key) != GW_NULL;
    gw_map_set(&shared->seen_members, key, 1);
    communicator->recorded += !again;
    if (member->name != GW_NULL &&
        (again || communicator->recorded == 1 || communicator->row.name == GW_NULL))
        communicator->row.name = member->name;
}

static void deliver_part(gw_merge *merge, own_part *own)
{
    gw_operation_row *part = &own->row;
    part->communicator = number_communicator(merge, part->communicator, part->library);
    int64_t group = gw_matcher_add(&merge->matcher, part);
    if (group == GW_NULL || merge->clocks.count == 1)
        return;
    gw_evidence_add(&merge->evidence, part, group, merge->processes.items[part->process].clock);
    if (own->kernel && own->kernel->used) {
        gw_evidence_part_ends(&merge->evidence, own->kernel->number);
        gw_evidence_part_ends(&merge->evidence, group);
    } else if (own->kernel) {
        own->kernel->used = true;
        own->kernel->number = group;
    }
}

static void deliver_so_far(gathering *shared, harvest *found)
{
    GW_EACH (text, &found->texts)
        deliver_text(shared, text);
    GW_EACH (member, &found->members)
        deliver_member(shared, member);
    GW_EACH (part, &found->parts)
        deliver_part(shared->merge, part);
    found->texts.count = found->members.count = found->parts.count = 0;
}

static int64_t weigh(const gw_merge_rank *rank)
{
    return rank->rows[GW_OPERATIONS] * (int64_t)(sizeof(own_part) + sizeof(gw_carrier));
}

static void *prepare(void *context, gw_merge_rank *rank, bool alone)
{
    harvest *found = gw_allocate(1, sizeof *found);
    gw_reader reader;
    gw_reader_open(&reader, rank->traces, rank->trace_count);
    if (alone)
        gw_reader_spread(&reader);
    read_texts(found, &reader);
    gw_reader_visit(&reader, GW_MEMBERS, see_member, found);
    gw_reader_visit(&reader, GW_KERNELS, see_kernel, found);
    gw_progress_add(rank->rows[GW_KERNELS]);

    gw_operations operations;
    gw_carriers no_calls = {0};
    gw_operations_open(&operations, &reader, &found->kernels, &no_calls);
    gw_carrier *kernel;
    for (const gw_operation_row *row; (row = gw_operations_next(&operations, &kernel));) {
        gw_push(&found->parts, (own_part){*row, kernel});
        if (alone && found->parts.count == PARTS_AT_ONCE)
            deliver_so_far(context, found);
    }
    gw_operations_close(&operations);
    gw_reader_close(&reader);
    return found;
}

static gw_status deliver(void *context, void *prepared)
{
    harvest *found = prepared;
    deliver_so_far(context, found);
    free(found->texts.items);
    free(found->members.items);
    free(found->parts.items);
    free(found->kernels.items);
    free(found);
    return GW_OK;
}

void gw_gather(gw_merge *merge)
{
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks)
        rows += rank->rows[GW_KERNELS] + rank->rows[GW_OPERATIONS];
    gw_progress_step("matching operations", rows);

    gathering shared = {.merge = merge};
    gw_merge_each_rank(merge, &(gw_merge_pass){weigh, prepare, deliver}, &shared);
    gw_strings_free(&shared.mangled);
    free(shared.demangled.items);
    gw_map_free(&shared.seen_members);

    gw_matcher_finish(&merge->matcher);
    gw_evidence_finish(&merge->evidence, &merge->matcher);
}
