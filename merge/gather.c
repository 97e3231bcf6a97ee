#include "merge/gather.h"

#include <string.h>

#include "base/intern.h"
#include "format/operation.h"
#include "merge/operations.h"
#include "merge/pass.h"
#include "merge/progress.h"
#include "merge/shares.h"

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
    gw_parcel *parcel; /* what a member other than the leader delivers into */
} gathering;

typedef struct {
    size_t trace; /* among the rank's, as below */
    int64_t number;
    char *text;
} own_text;

typedef struct {
    size_t trace;
    gw_member_row row;
} own_member;

typedef struct {
    gw_operation_row row;
    int64_t kernel; /* in `kernels`, or GW_NULL */
} own_part;

/* What one rank has to deliver. */
typedef struct {
    gw_merge_rank *rank;
    int64_t operations;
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
        gw_push(&found->texts,
                (own_text){(size_t)(trace - found->rank->traces), number, gw_copy_text(text)});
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

/* Their functions are demangled like kernels. */
static void see_frame(void *context, gw_trace *trace, const void *row)
{
    (void)context;
    const gw_frame_row *frame = row;
    if (frame->kind == GW_FRAME_NATIVE && (uint64_t)frame->function < trace->texts.count)
        trace->texts.items[frame->function].names_kernel = true;
}

static void see_member(void *context, gw_trace *trace, const void *row)
{
    harvest *found = context;
    gw_push(&found->members,
            (own_member){(size_t)(trace - found->rank->traces), *(const gw_member_row *)row});
}

static int64_t number_kernel_name(gathering *shared, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > MAX_MANGLED)
        return gw_merge_text(shared->merge, name);
    int64_t known = gw_intern(&shared->mangled, name, SIZE_MAX);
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

static void deliver_text(gathering *shared, gw_trace *trace, const own_text *own)
{
    gw_trace_text *text = &trace->texts.items[own->number];
    text->number = (int32_t)(text->names_kernel ? number_kernel_name(shared, own->text)
                                                : gw_merge_text(shared->merge, own->text));
}

/* Also for one whose member records were lost. */
static int64_t number_communicator(gw_merge *merge, int64_t identity, int64_t library)
{
    if (identity == GW_NULL)
        return GW_NULL;
    size_t number = gw_map_number(&merge->communicator_numbers, (uint64_t)identity);
    if (number == merge->communicators.count) {
        gw_merge_communicator added = {0};
        gw_row_clear(GW_COMMUNICATORS, &added.row);
        added.row.identity = identity;
        added.row.library = library;
        gw_push(&merge->communicators, added);
    }
    return (int64_t)number;
}

static void deliver_member(gathering *shared, const gw_trace *trace, gw_member_row *member)
{
    gw_stream_translate(trace, GW_MEMBERS, (int64_t *)member, 1);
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

static void deliver_part(gw_merge *merge, gw_operation_row *part, gw_carrier *kernel)
{
    part->communicator = number_communicator(merge, part->communicator, part->library);
    int64_t group = gw_matcher_add(&merge->matcher, part);
    if (group == GW_NULL || merge->clocks.count == 1)
        return;
    int32_t clock = merge->processes.items[part->process].clock;
    gw_clock_evidence_add(&merge->evidence, part, group, clock);
    gw_clock_evidence_note_init(&merge->evidence, part, group, &merge->clocks.items[clock]);
    if (kernel && kernel->used) {
        gw_clock_evidence_part_ends(&merge->evidence, kernel->number);
        gw_clock_evidence_part_ends(&merge->evidence, group);
    } else if (kernel) {
        kernel->used = true;
        kernel->number = group;
    }
}

static void deliver_so_far(gathering *shared, harvest *found)
{
    gw_trace *traces = found->rank->traces;
    GW_EACH (text, &found->texts) {
        deliver_text(shared, &traces[text->trace], text);
        free(text->text);
    }
    GW_EACH (member, &found->members)
        deliver_member(shared, &traces[member->trace], &member->row);
    GW_EACH (part, &found->parts)
        deliver_part(shared->merge, &part->row,
                     part->kernel == GW_NULL ? NULL : &found->kernels.items[part->kernel]);
    found->texts.count = found->members.count = found->parts.count = 0;
}

static int64_t weigh(const gw_merge_rank *rank)
{
    return rank->rows[GW_OPERATIONS] * (int64_t)(sizeof(own_part) + sizeof(gw_carrier));
}

static void *prepare(void *context, gw_merge_rank *rank, bool alone)
{
    gathering *shared = context;
    harvest *found = gw_allocate(1, sizeof *found);
    found->rank = rank;
    gw_reader reader;
    gw_reader_open(&reader, rank->traces, rank->trace_count);
    if (alone)
        gw_reader_spread(&reader);
    read_texts(found, &reader);
    gw_reader_visit(&reader, GW_MEMBERS, see_member, found);
    gw_reader_visit(&reader, GW_FRAMES, see_frame, NULL);
    gw_reader_visit(&reader, GW_KERNELS, see_kernel, found);
    gw_progress_add(rank->rows[GW_KERNELS]);

    gw_operations operations;
    gw_carriers no_calls = {0};
    gw_operations_open(&operations, &reader, &found->kernels, &no_calls);
    gw_carrier *kernel;
    for (const gw_operation_row *row; (row = gw_operations_next(&operations, &kernel));) {
        gw_push(&found->parts, (own_part){*row, kernel ? kernel - found->kernels.items : GW_NULL});
        found->operations++;
        if (alone && !shared->parcel && found->parts.count == PARTS_AT_ONCE)
            deliver_so_far(shared, found);
    }
    gw_operations_close(&operations);
    gw_reader_close(&reader);
    return found;
}

static void carry_harvest(harvest *found, gw_parcel *parcel)
{
    for (size_t i = 0; i < found->rank->trace_count; i++)
        gw_carry_vector(parcel, &found->rank->traces[i].texts);
    gw_carry(parcel, &found->operations);
    gw_carry_vector(parcel, &found->texts);
    GW_EACH (text, &found->texts)
        gw_carry_text(parcel, &text->text);
    gw_carry_vector(parcel, &found->members);
    gw_carry_vector(parcel, &found->parts);
    gw_carry_vector(parcel, &found->kernels);
}

static gw_status deliver(void *context, void *prepared)
{
    gathering *shared = context;
    harvest *found = prepared;
    if (shared->parcel)
        carry_harvest(found, shared->parcel);
    else
        deliver_so_far(shared, found);
    found->rank->rows[GW_OPERATIONS] = found->operations;
    GW_EACH (text, &found->texts)
        free(text->text);
    free(found->texts.items);
    free(found->members.items);
    free(found->parts.items);
    free(found->kernels.items);
    free(found);
    return GW_OK;
}

static gw_status gather_span(void *context, gw_rank_span ranks, gw_parcel *parcel)
{
    ((gathering *)context)->parcel = parcel;
    return gw_merge_each_rank(ranks, &(gw_merge_pass){weigh, prepare, deliver}, context);
}

static gw_status take_span(void *context, gw_rank_span ranks, gw_parcel *parcel)
{
    GW_EACH (rank, &ranks) {
        harvest *found = gw_allocate(1, sizeof *found);
        found->rank = rank;
        carry_harvest(found, parcel);
        gw_progress_add(rank->rows[GW_KERNELS] + rank->rows[GW_OPERATIONS]);
        deliver(context, found);
    }
    return GW_OK;
}

void gw_gather(gw_merge *merge)
{
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks)
        rows += rank->rows[GW_KERNELS] + rank->rows[GW_OPERATIONS];
    gw_progress_step("matching operations", rows);

    gathering shared = {.merge = merge};
    gw_shares_work(merge, gather_span, take_span, &shared);
    gw_strings_free(&shared.mangled);
    free(shared.demangled.items);
    gw_map_free(&shared.seen_members);

    gw_matcher_finish(&merge->matcher);
    gw_clock_evidence_finish(&merge->evidence, &merge->matcher);
}
