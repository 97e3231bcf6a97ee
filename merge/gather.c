#include "merge/gather.h"

#include <string.h>

#include "base/intern.h"
#include "format/operation.h"
#include "merge/matching.h"
#include "merge/pass.h"
#include "merge/progress.h"
#include "team/team.h"

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

enum {
    MAX_MANGLED = 4096,      /* the demangler works on the stack */
    MAX_RANK_TEXT = 1 << 30, /* bytes */
};

typedef struct {
    gw_merge *merge;
    gw_matching *matching;
    gw_strings mangled;
    GW_VEC(int64_t) demangled; /* for each of those, its number in the run */
    gw_map seen_members;
} gathering;

/* What the leader is told. A text, or a member's row, follows it. */
typedef struct {
    enum {
        TEXT,
        MEMBER,
        USED_COMMUNICATOR
    } kind;
    uint32_t trace;
    int64_t number; /* of the text; or the identity */
    int64_t library;
    gw_trace_text text;
} item;

/* One rank while it is read. */
typedef struct {
    const gw_merge *merge;
    gw_outbox *out;
    gw_operations operations;
    gw_map used_communicators;
} reading;

static gw_parcel *tell(reading *own, const gw_trace *trace, item told)
{
    gw_parcel *parcel = gw_outbox_item(own->out);
    told.trace = trace ? (uint32_t)(trace - own->merge->traces.items) : 0;
    gw_carry(parcel, &told);
    return parcel;
}

static gw_trace_text *text_at(gw_trace *trace, int64_t number)
{
    while ((int64_t)trace->texts.count <= number)
        gw_push(&trace->texts, (gw_trace_text){.number = -1});
    return &trace->texts.items[number];
}

static void classify_text(reading *own, gw_trace *trace, int64_t number, const char *text)
{
    (void)own;
    text_at(trace, number)->names_nccl = gw_kernel_is_nccl(text);
}

static void tell_text(reading *own, gw_trace *trace, int64_t number, const char *text)
{
    gw_parcel *parcel =
        tell(own, trace, (item){TEXT, .number = number, .text = *text_at(trace, number)});
    gw_carry_text(parcel, (char **)&text);
}

static void each_text(reading *own, void (*see)(reading *, gw_trace *, int64_t, const char *))
{
    gw_reader *reader = own->operations.reader;
    size_t size = 0;
    GW_EACH (block, &reader->string_blocks) {
        if (size >= MAX_RANK_TEXT)
            block->trace->damaged_at = gw_known_or(block->trace->damaged_at, block->offset);
        const char *text = size < MAX_RANK_TEXT ? gw_reader_texts(reader, block) : NULL;
        size += text ? block->header.raw_size : 0;
        for (int64_t number = block->header.first; text && number <= block->header.last; number++) {
            see(own, block->trace, number, text);
            text += strlen(text) + 1;
        }
    }
}

static void see_kernel(void *context, gw_trace *trace, const void *row)
{
    reading *own = context;
    const gw_kernel_row *kernel = row;
    if ((uint64_t)kernel->name >= trace->texts.count)
        return;
    gw_trace_text *name = &trace->texts.items[kernel->name];
    name->names_kernel = true;
    if (name->names_nccl && own->merge->clocks.count > 1)
        gw_operations_add_kernel(&own->operations, kernel, (int64_t)trace->owner, 0);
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
    gw_carry_bytes(tell(context, trace, (item){.kind = MEMBER}), (void *)row,
                   sizeof(gw_member_row));
}

static void see_communicator(void *context, const gw_operation_row *row)
{
    reading *own = context;
    size_t known = own->used_communicators.count;
    if (gw_map_number(&own->used_communicators, (uint64_t)row->communicator) == known)
        tell(own, NULL,
             (item){USED_COMMUNICATOR, .number = row->communicator, .library = row->library});
}

static void read_ranks(void *context, gw_rank_span ranks, gw_outbox *out, bool alone)
{
    gathering *shared = context;
    GW_EACH (rank, &ranks) {
        gw_reader reader;
        gw_reader_open(&reader, rank->traces, rank->trace_count);
        if (alone)
            gw_reader_spread(&reader);
        reading own = {shared->merge, out,
                       .operations = {.reader = &reader, .first_process = rank->traces->owner}};
        each_text(&own, classify_text);
        gw_reader_visit(&reader, GW_KERNELS, see_kernel, &own);
        gw_reader_visit(&reader, GW_FRAMES, see_frame, NULL);
        gw_progress_add(rank->rows[GW_KERNELS]);
        each_text(&own, tell_text);
        gw_reader_visit(&reader, GW_MEMBERS, see_member, &own);
        gw_matching_add_rank(shared->matching, rank, &own.operations, see_communicator, &own);
        gw_operations_close(&own.operations);
        gw_map_free(&own.used_communicators);
        gw_reader_close(&reader);
    }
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

static void take_member(gathering *shared, const gw_trace *trace, gw_member_row *member)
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

static gw_status take_item(void *context, gw_parcel *parcel)
{
    gathering *shared = context;
    item told;
    gw_carry(parcel, &told);
    gw_trace *trace = &shared->merge->traces.items[told.trace];
    if (told.kind == TEXT) {
        char *text = NULL;
        gw_carry_text(parcel, &text);
        told.text.number = (int32_t)(told.text.names_kernel ? number_kernel_name(shared, text)
                                                            : gw_merge_text(shared->merge, text));
        *text_at(trace, told.number) = told.text;
        free(text);
    } else if (told.kind == MEMBER) {
        gw_member_row member;
        gw_carry(parcel, &member);
        take_member(shared, trace, &member);
    } else {
        number_communicator(shared->merge, told.number, told.library);
    }
    return GW_OK;
}

void gw_gather(gw_merge *merge)
{
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks)
        if (rank->member == gw_team_member())
            rows += rank->rows[GW_KERNELS] + rank->rows[GW_OPERATIONS];
    gw_progress_step("reading operations", rows);

    gathering shared = {.merge = merge, .matching = gw_matching_start(merge)};
    gw_merge_run_pass(merge, &(gw_merge_pass){read_ranks, take_item}, &shared);
    gw_strings_free(&shared.mangled);
    free(shared.demangled.items);
    gw_map_free(&shared.seen_members);
    gw_matching_finish(shared.matching);
}
