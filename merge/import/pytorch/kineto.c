#include "merge/import/pytorch/kineto.h"

#include <string.h>

#include "base/map.h"
#include "merge/import/call_kind.h"
#include "merge/import/decimal.h"

/* The objects and arrays that are read. All others are skipped. */
typedef enum {
    IN_DOCUMENT,
    IN_ROOT,
    IN_DISTRIBUTED,
    IN_EVENTS,
    IN_EVENT,
    IN_ARGUMENTS,
    IN_DEVICES,
    IN_DEVICE,
    IN_GROUPS,
    IN_GROUP,
    PLACE_COUNT
} place;

typedef enum {
    AS_INTEGER,
    AS_MICROSECONDS,
    AS_IDENTIFIER, /* a number, or any text that stands for one */
    AS_PROCESS,    /* a number, or a text that is kept as the label */
    AS_TEXT,
    AS_OBJECT,
    AS_ARRAY,
} reading;

typedef struct {
    const char *key;
    size_t length;
    reading as;
    int target; /* a gw_kineto_number, a gw_kineto_text or a place */
} field;

/* clang-format off */
#define FIELD(key, as, target) {key, sizeof(key) - 1, as, target}
#define FIELDS(...) (const field[]){__VA_ARGS__, {0}}

static const field *const fields[PLACE_COUNT] = {
    [IN_ROOT] = FIELDS(
        FIELD("traceEvents", AS_ARRAY, IN_EVENTS),
        FIELD("deviceProperties", AS_ARRAY, IN_DEVICES),
        FIELD("distributedInfo", AS_OBJECT, IN_DISTRIBUTED),
        FIELD("baseTimeNanoseconds", AS_INTEGER, GW_KINETO_BASE_TIME),
        FIELD("schemaVersion", AS_INTEGER, GW_KINETO_SCHEMA),
        FIELD("host_name", AS_TEXT, GW_KINETO_HOST)),
    [IN_DISTRIBUTED] = FIELDS(
        FIELD("rank", AS_INTEGER, GW_KINETO_RANK),
        FIELD("world_size", AS_INTEGER, GW_KINETO_SIZE),
        FIELD("nccl_version", AS_TEXT, GW_KINETO_NCCL_VERSION),
        FIELD("pg_config", AS_ARRAY, IN_GROUPS)),
    [IN_GROUP] = FIELDS(
        FIELD("pg_name", AS_TEXT, GW_KINETO_GROUP_NAME),
        FIELD("pg_size", AS_INTEGER, GW_KINETO_SIZE),
        FIELD("ranks", AS_TEXT, GW_KINETO_GROUP_RANKS)),
    [IN_DEVICE] = FIELDS(
        FIELD("id", AS_INTEGER, GW_KINETO_DEVICE),
        FIELD("name", AS_TEXT, GW_KINETO_NAME)),
    [IN_EVENT] = FIELDS(
        FIELD("ph", AS_TEXT, GW_KINETO_PHASE),
        FIELD("cat", AS_TEXT, GW_KINETO_CATEGORY),
        FIELD("name", AS_TEXT, GW_KINETO_NAME),
        FIELD("pid", AS_PROCESS, GW_KINETO_PID),
        FIELD("tid", AS_IDENTIFIER, GW_KINETO_THREAD),
        FIELD("ts", AS_MICROSECONDS, GW_KINETO_START),
        FIELD("dur", AS_MICROSECONDS, GW_KINETO_DURATION),
        FIELD("args", AS_OBJECT, IN_ARGUMENTS)),
    [IN_ARGUMENTS] = FIELDS(
        FIELD("External id", AS_INTEGER, GW_KINETO_EXTERNAL_ID),
        FIELD("correlation", AS_INTEGER, GW_KINETO_CORRELATION),
        FIELD("cbid", AS_INTEGER, GW_KINETO_CALLBACK_ID),
        FIELD("device", AS_INTEGER, GW_KINETO_DEVICE),
        FIELD("stream", AS_INTEGER, GW_KINETO_STREAM),
        FIELD("grid", AS_TEXT, GW_KINETO_GRID),
        FIELD("block", AS_TEXT, GW_KINETO_BLOCK),
        FIELD("registers per thread", AS_INTEGER, GW_KINETO_REGISTERS),
        FIELD("shared memory", AS_INTEGER, GW_KINETO_SHARED_MEMORY),
        FIELD("graph node id", AS_INTEGER, GW_KINETO_GRAPH_NODE),
        FIELD("bytes", AS_INTEGER, GW_KINETO_BYTES),
        FIELD("Collective name", AS_TEXT, GW_KINETO_COLLECTIVE),
        FIELD("dtype", AS_TEXT, GW_KINETO_DATATYPE),
        FIELD("In msg nelems", AS_INTEGER, GW_KINETO_ELEMENTS_IN),
        FIELD("Out msg nelems", AS_INTEGER, GW_KINETO_ELEMENTS_OUT),
        FIELD("In split size", AS_TEXT, GW_KINETO_SPLITS_IN),
        FIELD("Out split size", AS_TEXT, GW_KINETO_SPLITS_OUT),
        FIELD("Process Group Name", AS_TEXT, GW_KINETO_GROUP_NAME),
        FIELD("Process Group Ranks", AS_TEXT, GW_KINETO_GROUP_RANKS),
        FIELD("Group size", AS_INTEGER, GW_KINETO_SIZE),
        FIELD("Global rank start", AS_INTEGER, GW_KINETO_RANK_START),
        FIELD("Global rank stride", AS_INTEGER, GW_KINETO_RANK_STRIDE),
        FIELD("Rank", AS_INTEGER, GW_KINETO_RANK),
        FIELD("rank", AS_INTEGER, GW_KINETO_MERGED_RANK),
        FIELD("Src Rank", AS_INTEGER, GW_KINETO_PEER),
        FIELD("Dst Rank", AS_INTEGER, GW_KINETO_PEER),
        FIELD("Seq", AS_INTEGER, GW_KINETO_SEQUENCE),
        FIELD("Input Dims", AS_TEXT, GW_KINETO_INPUT_SHAPES),
        FIELD("Input type", AS_TEXT, GW_KINETO_INPUT_TYPES)),
};
/* clang-format on */

enum {
    MAX_PLACES = 5 /* document, root, events, event, arguments */
};

typedef struct {
    gw_kineto_handler *handler;
    void *context;
    place places[MAX_PLACES];
    size_t depth;
    const field *field; /* that the last key named */
    int text_depth;     /* within an array that is kept as text */
    gw_kineto_object header, item;
    bool is_skipping;       /* the rest of an event of no use */
    bool frames_lack_ranks; /* as the first showed, so their arguments are of no use */
    bool has_events, has_kineto_content;
} reader;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

gw_call_kind gw_kineto_call_kind(const gw_kineto_object *event)
{
    enum {
        LAUNCH_KERNEL_EX = 430 /* CUPTI's number for a call that old profilers name INVALID */
    };
    const char *name = gw_kineto_text_of(event, GW_KINETO_NAME);
    if (strcmp(name, "INVALID") != 0)
        return gw_call_kind_of_name(name);
    /* The number follows the name, so until it is read the call may still be a launch. */
    int64_t number = gw_known_or(event->numbers[GW_KINETO_CALLBACK_ID], LAUNCH_KERNEL_EX);
    return number == LAUNCH_KERNEL_EX ? GW_CALL_LAUNCH : GW_CALL_OTHER;
}

/* Releases differ in which of the host's events count as annotations, so the name decides. */
static gw_kineto_role role_by_name(const char *name, gw_kineto_role otherwise)
{
    if (starts_with(name, "nccl:"))
        return GW_KINETO_IS_NCCL_TITLE;
    if (starts_with(name, "ProfilerStep#"))
        return GW_KINETO_IS_STEP;
    return strcmp(name, "record_param_comms") == 0 ? GW_KINETO_IS_PARAMETERS : otherwise;
}

/* From the category and the name, which the event must have. */
static gw_kineto_role role_of_event(reader *in)
{
    static const struct {
        const char *category;
        gw_kineto_role role;
    } roles[] = {
        {"cpu_op", GW_KINETO_IS_OPERATOR},   {"python_function", GW_KINETO_IS_PYTHON},
        {"cuda_runtime", GW_KINETO_IS_CALL}, {"kernel", GW_KINETO_IS_KERNEL},
        {"cuda_driver", GW_KINETO_IS_CALL},  {"gpu_memcpy", GW_KINETO_IS_MEMCPY},
        {"gpu_memset", GW_KINETO_IS_MEMSET}, {"user_annotation", GW_KINETO_IS_RANGE},
        {"Operator", GW_KINETO_IS_OPERATOR}, {"Runtime", GW_KINETO_IS_CALL},
        {"Kernel", GW_KINETO_IS_KERNEL},     {"Memcpy", GW_KINETO_IS_MEMCPY},
        {"Memset", GW_KINETO_IS_MEMSET},
    };
    const char *category = gw_kineto_text_of(&in->item, GW_KINETO_CATEGORY);
    for (size_t i = 0; i < GW_COUNT_OF(roles); i++) {
        if (*category != *roles[i].category || strcmp(category, roles[i].category) != 0)
            continue;
        in->has_kineto_content = true;
        if (roles[i].role == GW_KINETO_IS_CALL && gw_kineto_call_kind(&in->item) == GW_CALL_OTHER)
            return GW_KINETO_IS_UNUSED;
        if (roles[i].role != GW_KINETO_IS_OPERATOR && roles[i].role != GW_KINETO_IS_RANGE)
            return roles[i].role;
        return role_by_name(gw_kineto_text_of(&in->item, GW_KINETO_NAME), roles[i].role);
    }
    return GW_KINETO_IS_UNUSED;
}

static bool is_named(const gw_kineto_object *event)
{
    return event->texts[GW_KINETO_CATEGORY].count && event->texts[GW_KINETO_NAME].count;
}

static void clear(gw_kineto_object *object)
{
    for (size_t i = 0; i < GW_KINETO_NUMBER_COUNT; i++)
        object->numbers[i] = GW_NULL;
    for (size_t i = 0; i < GW_KINETO_TEXT_COUNT; i++)
        object->texts[i].count = 0;
}

static void append(gw_kineto_object *object, int target, const char *text, size_t length)
{
    __typeof__(&object->texts[0]) to = &object->texts[target];
    if (length == 0)
        return;
    to->items = gw_vector_grow(to->items, to->count + length, &to->capacity, 1);
    memcpy(to->items + to->count, text, length);
    to->count += length;
    to->items[to->count] = '\0';
}

static gw_kineto_object *current_object(reader *in)
{
    return in->places[in->depth] <= IN_DISTRIBUTED ? &in->header : &in->item;
}

static gw_json_answer read_array_as_text(reader *in, gw_json_token token, const char *text,
                                         size_t length)
{
    gw_kineto_object *object = current_object(in);
    int target = in->field->target;
    if (token == GW_JSON_OBJECT)
        return GW_JSON_SKIP;
    if (token == GW_JSON_END) {
        in->text_depth--;
        append(object, target, "]", 1);
        return GW_JSON_GO_ON;
    }
    size_t count = object->texts[target].count;
    if (count > 0 && object->texts[target].items[count - 1] != '[')
        append(object, target, ",", 1);
    in->text_depth += token == GW_JSON_ARRAY;
    append(object, target, token == GW_JSON_ARRAY ? "[" : text,
           token == GW_JSON_ARRAY ? 1 : length);
    return GW_JSON_GO_ON;
}

static void read_key(reader *in, const char *text, size_t length)
{
    const field *at = fields[in->places[in->depth]];
    while (at->key &&
           (at->length != length || *at->key != *text || memcmp(at->key, text, length) != 0))
        at++;
    in->field = at->key ? at : NULL;
}

static int64_t parse_identifier(const char *text, size_t length)
{
    static const char stream[] = "stream ";
    size_t prefix = length >= sizeof stream && starts_with(text, stream) ? sizeof stream - 1 : 0;
    int64_t number = gw_decimal_parse(text + prefix, length - prefix, 0);
    return number != GW_NULL ? number : (int64_t)(gw_hash_bytes(text, length) & INT32_MAX);
}

/* Most events are of no use, and say so with their first keys. */
static bool is_unused(reader *in)
{
    const char *phase = gw_kineto_text_of(&in->item, GW_KINETO_PHASE);
    return (phase && *phase != 'X') ||
           (is_named(&in->item) && role_of_event(in) == GW_KINETO_IS_UNUSED);
}

static gw_json_answer skip_event(reader *in)
{
    in->depth--;
    in->field = NULL;
    in->is_skipping = true;
    return GW_JSON_SKIP;
}

static gw_json_answer skip_if_unused(reader *in)
{
    return in->places[in->depth] == IN_EVENT && is_unused(in) ? skip_event(in) : GW_JSON_GO_ON;
}

/* Most of the others are frames, which are whole before their long arguments begin. */
static gw_json_answer take_if_frame(reader *in)
{
    const gw_kineto_object *event = &in->item;
    if (!in->frames_lack_ranks || !is_named(event) || !event->texts[GW_KINETO_PHASE].count ||
        event->numbers[GW_KINETO_START] == GW_NULL || event->numbers[GW_KINETO_THREAD] == GW_NULL ||
        event->numbers[GW_KINETO_PID] == GW_NULL)
        return GW_JSON_GO_ON;
    gw_kineto_role role = role_of_event(in);
    if (!gw_kineto_is_frame(role))
        return GW_JSON_GO_ON;
    return in->handler(in->context, role, event) == GW_OK ? skip_event(in) : GW_JSON_STOP;
}

static gw_json_answer read_value(reader *in, const char *text, size_t length)
{
    gw_kineto_object *object = current_object(in);
    int target = in->field->target;
    if (in->field->as == AS_TEXT) {
        object->texts[target].count = 0;
        append(object, target, text, length);
    } else if (in->field->as == AS_IDENTIFIER) {
        object->numbers[target] = parse_identifier(text, length);
    } else if (in->field->as == AS_PROCESS) {
        object->numbers[target] = gw_decimal_parse(text, length, 0);
        if (object->numbers[target] == GW_NULL)
            append(object, GW_KINETO_PROCESS_LABEL, text, length);
    } else if (in->field->as == AS_INTEGER || in->field->as == AS_MICROSECONDS) {
        object->numbers[target] =
            gw_decimal_parse(text, length, in->field->as == AS_INTEGER ? 0 : 3);
    }
    if (in->field->as == AS_MICROSECONDS && target == GW_KINETO_DURATION)
        return take_if_frame(in);
    return in->field->as == AS_TEXT ? skip_if_unused(in) : GW_JSON_GO_ON;
}

static gw_json_answer enter(reader *in, place inner)
{
    in->has_events |= inner == IN_EVENTS && in->depth > 0;
    in->has_kineto_content |= inner == IN_DISTRIBUTED || inner == IN_DEVICES;
    in->places[++in->depth] = inner;
    in->field = NULL;
    return GW_JSON_GO_ON;
}

static gw_json_answer begin(reader *in, bool is_array)
{
    place outer = in->places[in->depth];
    in->is_skipping = false;
    if (outer == IN_DOCUMENT)
        return enter(in, is_array ? IN_EVENTS : IN_ROOT);
    if (!fields[outer]) {
        clear(&in->item);
        return is_array ? GW_JSON_SKIP : enter(in, outer + 1); /* each list precedes its item */
    }
    if (in->field && in->field->as == AS_TEXT && is_array) {
        current_object(in)->texts[in->field->target].count = 0;
        return read_array_as_text(in, GW_JSON_ARRAY, NULL, 0);
    }
    if (in->field && in->field->as == (is_array ? AS_ARRAY : AS_OBJECT))
        return enter(in, (place)in->field->target);
    return GW_JSON_SKIP;
}

static gw_kineto_role role_of_item(reader *in, place where)
{
    if (where == IN_DEVICE || where == IN_GROUP)
        return where == IN_DEVICE ? GW_KINETO_IS_DEVICE : GW_KINETO_IS_GROUP;
    const char *phase = gw_kineto_text_of(&in->item, GW_KINETO_PHASE);
    if (where != IN_EVENT || !phase || *phase != 'X' || !in->item.texts[GW_KINETO_CATEGORY].count)
        return GW_KINETO_IS_UNUSED;
    if (!is_named(&in->item))
        append(&in->item, GW_KINETO_NAME, "(unnamed)", strlen("(unnamed)"));
    return role_of_event(in);
}

static gw_json_answer end(reader *in)
{
    gw_kineto_role role = role_of_item(in, in->places[in->depth--]);
    in->field = NULL;
    if (gw_kineto_is_frame(role))
        in->frames_lack_ranks = in->item.numbers[GW_KINETO_MERGED_RANK] == GW_NULL;
    if (role != GW_KINETO_IS_UNUSED && in->handler(in->context, role, &in->item) != GW_OK)
        return GW_JSON_STOP;
    return GW_JSON_GO_ON;
}

static gw_json_answer on_token(void *context, gw_json_token token, const char *text, size_t length)
{
    reader *in = context;
    if (in->text_depth > 0)
        return read_array_as_text(in, token, text, length);
    if (token == GW_JSON_KEY)
        read_key(in, text, length);
    else if (token == GW_JSON_END)
        return end(in);
    else if (token != GW_JSON_VALUE)
        return begin(in, token == GW_JSON_ARRAY);
    else if (in->field)
        return read_value(in, text, length);
    return GW_JSON_GO_ON;
}

static bool abandon(void *context)
{
    reader *in = context;
    bool of_use = !in->is_skipping &&
                  !(is_named(&in->item) && in->depth >= 2 && gw_kineto_is_frame(role_of_event(in)));
    in->depth = 0;
    in->text_depth = 0;
    in->field = NULL;
    in->is_skipping = false;
    return of_use;
}

gw_status gw_kineto_read(const char *path, const char *name, gw_kineto_handler *handler,
                         void *context, gw_kineto_outcome *outcome)
{
    static const char *const header_keys[] = {"\"deviceProperties\"",    "\"distributedInfo\"",
                                              "\"baseTimeNanoseconds\"", "\"host_name\"",
                                              "\"traceEvents\"",         NULL};
    reader in = {.handler = handler, .context = context};
    clear(&in.header);
    gw_status status = gw_json_read_trace(
        path, name, &(gw_json_reader){on_token, abandon, header_keys, &in}, &outcome->faults);

    /* Other programs use these two keys as well, so one alone counts only if the rest is lost. */
    bool has_schema = in.header.numbers[GW_KINETO_SCHEMA] != GW_NULL;
    bool whole = status == GW_OK && !outcome->faults.cut;
    outcome->is_trace = in.has_kineto_content ||
                        (whole ? in.has_events && has_schema : in.has_events || has_schema);
    if (status == GW_OK)
        status = handler(context, GW_KINETO_IS_HEADER, &in.header);
    for (size_t i = 0; i < GW_KINETO_TEXT_COUNT; i++) {
        free(in.header.texts[i].items);
        free(in.item.texts[i].items);
    }
    return status;
}
