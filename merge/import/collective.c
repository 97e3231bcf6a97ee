#include "merge/import/collective.h"

#include <ctype.h>
#include <string.h>

#include "base/intern.h"
#include "format/operation.h"
#include "merge/import/decimal.h"

/* PyTorch spells a type one way in `dtype` and, by compiler, in others in `Input type`. */
static const struct {
    const char *name;
    int64_t size;
    const char *spellings[4];
} datatypes[] = {
    {"float32", 4, {"Float", "float"}},
    {"float64", 8, {"Double", "double"}},
    {"float16", 2, {"Half", "c10::Half"}},
    {"bfloat16", 2, {"BFloat16", "c10::BFloat16"}},
    {"int8", 1, {"Char", "signed char"}},
    {"uint8", 1, {"Byte", "unsigned char"}},
    {"bool", 1, {"Bool", "bool"}},
    {"int16", 2, {"Short", "short", "short int"}},
    {"uint16", 2, {"UInt16", "unsigned short", "short unsigned int"}},
    {"int32", 4, {"Int", "int"}},
    {"uint32", 4, {"UInt32", "unsigned int"}},
    {"int64", 8, {"Long", "long", "long int", "long long"}},
    {"uint64", 8, {"UInt64", "unsigned long", "long unsigned int"}},
    {"float8_e4m3", 1, {"Float8_e4m3fn", "c10::Float8_e4m3fn", "Float8_e4m3fnuz"}},
    {"float8_e5m2", 1, {"Float8_e5m2", "c10::Float8_e5m2", "Float8_e5m2fnuz"}},
    {"complex64", 8, {"ComplexFloat", "c10::complex<float>"}},
    {"complex128", 16, {"ComplexDouble", "c10::complex<double>"}},
};

/* The type that `text` names, or that of the first item if it is a list. */
static int64_t find_datatype(const char *text)
{
    if (!text)
        return GW_NULL;
    text += *text == '[';
    size_t length = strcspn(text, ",]");
    for (size_t type = 0; type < GW_COUNT_OF(datatypes); type++) {
        for (size_t i = 0; i < GW_COUNT_OF(datatypes[type].spellings); i++) {
            const char *spelling = datatypes[type].spellings[i];
            if (spelling && strlen(spelling) == length && memcmp(spelling, text, length) == 0)
                return (int64_t)type;
        }
    }
    return GW_NULL;
}

/* Goes by letters alone, as one kind is "allgather", "_all_gather_base" and "AllGather". */
static int64_t find_kind(const char *name)
{
    static const struct {
        const char *letters;
        int64_t kind;
    } kinds[] = {
        /* The first that the name contains wins. */
        {"sendrecv", GW_NULL},          {"barrier", GW_OP_BARRIER},
        {"allreduce", GW_OP_ALLREDUCE}, {"reducescatter", GW_OP_REDUCE_SCATTER},
        {"allgather", GW_OP_ALLGATHER}, {"alltoall", GW_OP_ALLTOALLV},
        {"broadcast", GW_OP_BROADCAST}, {"reduce", GW_OP_REDUCE},
        {"gather", GW_OP_GATHER},       {"scatter", GW_OP_SCATTER},
        {"send", GW_OP_SEND},           {"recv", GW_OP_RECV},
    };
    char letters[64];
    size_t count = 0;
    for (; name && *name && count + 1 < sizeof letters; name++)
        if (isalpha((unsigned char)*name))
            letters[count++] = (char)tolower((unsigned char)*name);
    letters[count] = '\0';
    for (size_t i = 0; i < GW_COUNT_OF(kinds); i++)
        if (strstr(letters, kinds[i].letters))
            return kinds[i].kind;
    return GW_NULL;
}

int64_t gw_collective_kind_of_name(const char *name)
{
    return find_kind(name);
}

gw_collective gw_collective_unknown(void)
{
    gw_collective unknown;
    for (size_t i = 0; i < sizeof unknown / sizeof(int64_t); i++)
        ((int64_t *)&unknown)[i] = GW_NULL;
    return unknown;
}

void gw_collective_complete(gw_collective *known, const gw_collective *other)
{
    int64_t *to = (int64_t *)known;
    for (size_t i = 0; i < sizeof *known / sizeof *to; i++)
        to[i] = gw_known_or(to[i], ((const int64_t *)other)[i]);
}

static bool is_empty_list(const char *text)
{
    return text && strcmp(text, "[]") == 0;
}

static int64_t keep_text(gw_strings *texts, const char *text)
{
    return is_empty_list(text) ? GW_NULL : gw_intern(texts, text, SIZE_MAX);
}

static int64_t at_least(int64_t value, int64_t least)
{
    return value >= least ? value : GW_NULL;
}

static bool has_peer(int64_t kind)
{
    gw_order order = gw_operation_order(kind, GW_NULL);
    return order != GW_ORDER_NONE && order != GW_ORDER_ALL;
}

gw_collective gw_collective_from_arguments(const gw_kineto_object *object, gw_strings *texts)
{
    const int64_t *numbers = object->numbers;
    int64_t kind = find_kind(gw_kineto_text_of(object, GW_KINETO_COLLECTIVE));
    /* Only without splits does every rank know that every pair exchanges the same amount. */
    if (kind == GW_OP_ALLTOALLV && is_empty_list(gw_kineto_text_of(object, GW_KINETO_SPLITS_IN)) &&
        is_empty_list(gw_kineto_text_of(object, GW_KINETO_SPLITS_OUT)))
        kind = GW_OP_ALLTOALL;
    /* `Rank` is the root or the other end where there is one, and otherwise the caller. */
    int64_t rank = at_least(numbers[GW_KINETO_RANK], 0);
    return (gw_collective){
        .kind = kind,
        .elements_in = at_least(numbers[GW_KINETO_ELEMENTS_IN], 0),
        .elements_out = at_least(numbers[GW_KINETO_ELEMENTS_OUT], 0),
        .datatype = find_datatype(gw_kineto_text_of(object, GW_KINETO_DATATYPE)),
        .group_name = keep_text(texts, gw_kineto_text_of(object, GW_KINETO_GROUP_NAME)),
        .group_ranks = keep_text(texts, gw_kineto_text_of(object, GW_KINETO_GROUP_RANKS)),
        .group_size = at_least(numbers[GW_KINETO_SIZE], 1),
        .rank_start = at_least(numbers[GW_KINETO_RANK_START], 0),
        .rank_stride = at_least(numbers[GW_KINETO_RANK_STRIDE], 1),
        .member = has_peer(kind) ? GW_NULL : rank,
        .peer = has_peer(kind) ? rank : GW_NULL,
        .peer_rank = at_least(numbers[GW_KINETO_PEER], 0),
        .sequence = at_least(numbers[GW_KINETO_SEQUENCE], 0),
        .communicator = GW_NULL,
        .bytes = GW_NULL,
    };
}

/* The elements of all tensors in "[[8,16],[4]]". */
static int64_t count_elements(const char *shapes)
{
    int64_t total = 0, product = GW_NULL;
    if (!shapes || is_empty_list(shapes))
        return GW_NULL;
    for (const char *at = shapes; *at;) {
        if (isdigit((unsigned char)*at)) {
            product = gw_decimal_times(product, gw_decimal_next(&at));
            if (product == GW_NULL)
                return GW_NULL;
            continue;
        }
        if (*at == ']' && product != GW_NULL && __builtin_add_overflow(total, product, &total))
            return GW_NULL;
        if (*at == '[' || *at == ']')
            product = *at == '[' ? 1 : GW_NULL;
        at++;
    }
    return total;
}

gw_collective gw_collective_from_title(const gw_kineto_object *event)
{
    const char *title = gw_kineto_text_of(event, GW_KINETO_NAME);
    gw_collective collective = gw_collective_unknown();
    collective.kind = find_kind(title);
    collective.datatype = find_datatype(gw_kineto_text_of(event, GW_KINETO_INPUT_TYPES));
    collective.elements_in = count_elements(gw_kineto_text_of(event, GW_KINETO_INPUT_SHAPES));
    if (gw_operation_is_message(collective.kind)) {
        collective.member = gw_decimal_next(&title);
        collective.peer = gw_decimal_next(&title);
    }
    return collective;
}

bool gw_collective_names_group(const gw_collective *collective)
{
    return collective->group_name != GW_NULL || collective->group_ranks != GW_NULL ||
           collective->group_size != GW_NULL || collective->communicator != GW_NULL;
}

const char *gw_collective_datatype(const gw_collective *collective)
{
    bool known = collective->datatype != GW_NULL && collective->kind != GW_OP_BARRIER;
    return known ? datatypes[collective->datatype].name : NULL;
}

static int64_t share_of(int64_t elements, int64_t members)
{
    return elements == GW_NULL || members < 1 || elements % members ? GW_NULL : elements / members;
}

int64_t gw_collective_bytes(const gw_collective *collective, int64_t members)
{
    int64_t elements = collective->elements_in;
    if (collective->kind == GW_OP_BARRIER)
        return 0;
    if (collective->bytes != GW_NULL)
        return collective->bytes;
    if (collective->kind == GW_OP_ALLTOALL)
        elements = share_of(elements, members);
    else if (collective->kind == GW_OP_REDUCE_SCATTER)
        elements = gw_known_or(collective->elements_out, share_of(elements, members));
    else if (collective->kind == GW_OP_SCATTER)
        elements = collective->elements_out;
    if (collective->datatype == GW_NULL)
        return GW_NULL;
    return gw_decimal_times(elements, datatypes[collective->datatype].size);
}
