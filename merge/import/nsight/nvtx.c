/* NVTX ranges: the program's own, and NCCL's with their payloads. */
#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "config.h"
#include "format/gwt.h"
#include "merge/import/decimal.h"
#include "merge/import/nsight/export.h"
#include "merge/import/pytorch/json.h"
#include "merge/import/pytorch/repair.h"

/* Values of `eventType`. */
enum {
    PUSH_POP_RANGE = 59,
    START_END_RANGE = 60,
};
#define DOMAIN_CREATIONS "eventType=75"

#define EVENT_COLUMNS \
    "start end eventType globalTid domainId text textId binaryData jsonText jsonTextId"

enum {
    START,
    END,
    TYPE,
    THREAD,
    DOMAIN,
    TEXT,
    TEXT_ID,
    BLOB,
    JSON,
    JSON_ID
};

/* As NCCL names the entries of its payloads. */
static const struct {
    const char *name;
    size_t place; /* in a gw_nccl_call */
    size_t size;
} fields[] = {
    {"NCCL communicator ID", offsetof(gw_nccl_call, communicator), 8},
    {"Message size [bytes]", offsetof(gw_nccl_call, bytes), 8},
    {"Root", offsetof(gw_nccl_call, peer), 4},
    {"Peer rank", offsetof(gw_nccl_call, peer), 4},
    {"No. of ranks", offsetof(gw_nccl_call, size), 4},
    {"No. of devices", offsetof(gw_nccl_call, size), 4},
    {"Rank", offsetof(gw_nccl_call, member), 4},
    {"CUDA device", offsetof(gw_nccl_call, device), 4},
};

typedef struct {
    gw_nsight_export *in;
    gw_map offsets; /* by schema and field */
    gw_map domains; /* by process and id, to a number in the export's strings */
    gw_json_parser *parser;
    gw_json_text json;
    gw_nccl_call *call; /* whose JSON is being read */
    size_t field;       /* that its last key named */
} reader;

/* Its index, or their count. */
static size_t find_field(const char *name, size_t length)
{
    size_t i = 0;
    while (i < GW_COUNT_OF(fields) &&
           (strlen(fields[i].name) != length || memcmp(fields[i].name, name, length) != 0))
        i++;
    return i;
}

static void set_field(gw_nccl_call *call, size_t field, uint64_t value)
{
    int64_t *to = (int64_t *)((char *)call + fields[field].place);
    /* The hash is 0 until a communicator is ready. The first two identities are taken. */
    if (to == &call->communicator)
        *to = value ? (int64_t)(value >> 2) + 2 : GW_NULL;
    else
        *to = gw_below((int64_t)value,
                       fields[field].size == 8 ? GW_DECIMAL_LIMIT : GW_IMPORT_MAX_RANKS);
}

static void read_schemas(reader *nvtx)
{
    GW_EACH_ROW (row, nvtx->in->database, "NVTX_PAYLOAD_SCHEMA_ENTRIES",
                 "schemaId idx offset name") {
        size_t length;
        const char *name = gw_query_text(&row, 3, &length);
        size_t field = name ? find_field(name, length) : GW_COUNT_OF(fields);
        int64_t offset = row.numbers[1] == 0 ? 0 : gw_below(row.numbers[2], GW_DATABASE_MAX_ROW);
        if (field < GW_COUNT_OF(fields) && offset != GW_NULL)
            gw_map_set(&nvtx->offsets, gw_hash_mix((uint64_t)row.numbers[0], field), offset);
    }
}

static uint64_t little_endian(const char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return le64toh(value);
}

/* A blob is payloads, each after four words: its domain, schema, size, and offset from those words.
 */
static void read_blob(const reader *nvtx, gw_nccl_call *call, const char *blob, size_t size)
{
    enum {
        HEADER_SIZE = 32
    };
    while (size >= HEADER_SIZE) {
        uint64_t schema = little_endian(blob + 8, 8), length = little_endian(blob + 16, 8);
        uint64_t start = little_endian(blob + 24, 8);
        start = start < HEADER_SIZE ? HEADER_SIZE : start;
        if (start > size || length > size - start)
            return;
        for (size_t i = 0; i < GW_COUNT_OF(fields); i++) {
            int64_t offset = gw_map_get(&nvtx->offsets, gw_hash_mix(schema, i));
            if (offset != GW_NULL && (size_t)offset + fields[i].size <= length)
                set_field(call, i, little_endian(blob + start + offset, fields[i].size));
        }
        blob += start + length;
        size -= start + length;
    }
}

#ifdef HAVE_SIMDJSON

static gw_json_answer on_token(void *context, gw_json_token token, const char *text, size_t length)
{
    reader *nvtx = context;
    if (token == GW_JSON_VALUE && nvtx->field < GW_COUNT_OF(fields)) {
        char digits[32], *end;
        snprintf(digits, sizeof digits, "%.*s", (int)length, text);
        uint64_t value = strtoull(digits, &end, 0);
        if (end > digits && !*end)
            set_field(nvtx->call, nvtx->field, value);
    }
    nvtx->field = token == GW_JSON_KEY ? find_field(text, length) : GW_COUNT_OF(fields);
    return GW_JSON_GO_ON;
}

#endif

static void read_json(reader *nvtx, gw_nccl_call *call, const char *json)
{
    nvtx->call = call;
    nvtx->json.count = 0;
    gw_json_append(&nvtx->json, json, strlen(json));
#ifdef HAVE_SIMDJSON
    if (!nvtx->parser && !(nvtx->parser = gw_json_parser_new()))
        gw_out_of_memory();
    gw_json_parse(nvtx->parser, nvtx->json.items, nvtx->json.count, on_token, nvtx);
#endif
}

static const char *text_of(const reader *nvtx, const gw_query *row, int column)
{
    const char *text = gw_query_text(row, column, NULL);
    return text && *text ? text : gw_nsight_string(nvtx->in, row->numbers[column + 1]);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void add_nccl_call(reader *nvtx, gw_nsight_process *process, const gw_query *row,
                          const char *name)
{
    gw_nccl_call call = {.time = gw_nsight_time(nvtx->in, process->ranks->builder,
                                                row->numbers[START], row->numbers[END]),
                         .thread = gw_nsight_thread(row->numbers[THREAD]),
                         .kind = gw_collective_kind_of_name(name)};
    call.communicator = call.bytes = call.peer = call.size = call.member = call.device = GW_NULL;
    if (call.kind == GW_OP_ALLTOALLV)
        call.kind = GW_OP_ALLTOALL;
    if (starts_with(name, "ncclCommInit") || starts_with(name, "ncclCommSplit") ||
        starts_with(name, "ncclCommShrink"))
        call.role = GW_NCCL_CREATION;
    else if (starts_with(name, "ncclGroupStart") || starts_with(name, "ncclGroupEnd"))
        call.role = starts_with(name, "ncclGroupEnd") ? GW_NCCL_GROUP_END : GW_NCCL_GROUP_START;
    else if (call.kind == GW_NULL)
        call.role = GW_NCCL_OTHER;

    size_t size;
    const char *blob = gw_query_text(row, BLOB, &size), *json = text_of(nvtx, row, JSON);
    if (blob)
        read_blob(nvtx, &call, blob, size);
    if (json && call.communicator == GW_NULL)
        read_json(nvtx, &call, json);
    if (call.time.first != GW_NULL && (call.role != GW_NCCL_OTHER || call.size != GW_NULL))
        gw_push(&process->nccl_calls, call);
}

static uint64_t domain_key(int64_t global_thread, int64_t domain)
{
    return gw_hash_mix((uint64_t)global_thread >> 24, (uint64_t)domain);
}

/* PyTorch's emit_nvtx() numbers each range, which would make every name a new one. */
static size_t length_without_counters(const char *name)
{
    const char *counter = strstr(name, ", seq = ");
    counter = counter ? counter : strstr(name, ", op_id = ");
    return counter ? (size_t)(counter - name) : strlen(name);
}

static void add_range(const reader *nvtx, gw_builder *builder, const gw_query *event,
                      const char *name)
{
    const int64_t *numbers = event->numbers;
    int64_t domain = gw_map_get(&nvtx->domains, domain_key(numbers[THREAD], numbers[DOMAIN]));
    gw_range_row row;
    gw_row_clear(GW_RANGES, &row);
    gw_extent time = gw_nsight_time(nvtx->in, builder, numbers[START], numbers[END]);
    row.start = time.first;
    row.end = time.last;
    row.name = gw_intern(&builder->texts, name,
                         (size_t)gw_min((int64_t)length_without_counters(name), GW_GWT_MAX_TEXT));
    row.domain = gw_nsight_text(nvtx->in, builder, gw_strings_text(&nvtx->in->strings, domain));
    row.thread = gw_nsight_thread(numbers[THREAD]);
    gw_builder_add_range(builder, &row);
}

static void read_event(reader *nvtx, const gw_query *row)
{
    const int64_t *numbers = row->numbers;
    gw_nsight_process *process = gw_nsight_process_of(nvtx->in, numbers[THREAD]);
    int64_t type = gw_known_or(numbers[TYPE], PUSH_POP_RANGE);
    if (!process || (type != PUSH_POP_RANGE && type != START_END_RANGE) || numbers[END] == GW_NULL)
        return;
    const char *name = text_of(nvtx, row, TEXT);
    if (name && starts_with(name, "nccl") && isupper((unsigned char)name[4]) &&
        numbers[DOMAIN] != 0) {
        add_nccl_call(nvtx, process, row, name);
        return;
    }
    for (size_t rank = 0; rank < process->rank_count; rank++)
        if (gw_nsight_thread_serves(process, gw_nsight_thread(numbers[THREAD]), rank))
            add_range(nvtx, process->ranks[rank].builder, row, name ? name : "(unnamed)");
}

void gw_nsight_read_ranges(gw_nsight_export *in)
{
    reader nvtx = {.in = in};
    read_schemas(&nvtx);
    GW_EACH_ROW (row, in->database, "NVTX_EVENTS",
                 DOMAIN_CREATIONS " globalTid domainId text textId") {
        const char *name = text_of(&nvtx, &row, 3);
        if (name)
            gw_map_set(&nvtx.domains, domain_key(row.numbers[1], row.numbers[2]),
                       gw_intern(&in->strings, name, GW_GWT_MAX_TEXT));
    }
    GW_EACH_ROW (row, in->database, "NVTX_EVENTS", EVENT_COLUMNS)
        read_event(&nvtx, &row);
#ifdef HAVE_SIMDJSON
    gw_json_parser_free(nvtx.parser);
#endif
    free(nvtx.json.items);
    gw_map_free(&nvtx.offsets);
    gw_map_free(&nvtx.domains);
}
