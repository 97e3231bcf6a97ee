/* The layout of a PyTorch profiler (Kineto) trace: picks the fields that the import uses out of
 * the JSON, whatever the order of its keys, and hands over one object at a time. */
#ifndef GW_MERGE_IMPORT_PYTORCH_KINETO_H
#define GW_MERGE_IMPORT_PYTORCH_KINETO_H

#include <stdbool.h>

#include "base/error.h"
#include "base/vector.h"
#include "format/enums.h"
#include "merge/import/pytorch/pieces.h"

/* The table in kineto.c gives each field's key. */
typedef enum {
    GW_KINETO_START,
    GW_KINETO_DURATION,
    GW_KINETO_PID,
    GW_KINETO_THREAD,
    GW_KINETO_DEVICE,
    GW_KINETO_STREAM,
    GW_KINETO_CORRELATION,
    GW_KINETO_EXTERNAL_ID,
    GW_KINETO_CALLBACK_ID,
    GW_KINETO_GRAPH_NODE,
    GW_KINETO_REGISTERS,
    GW_KINETO_SHARED_MEMORY,
    GW_KINETO_BYTES,
    GW_KINETO_ELEMENTS_IN,
    GW_KINETO_ELEMENTS_OUT,
    GW_KINETO_SIZE, /* of a group, or of the job */
    GW_KINETO_RANK,
    GW_KINETO_MERGED_RANK, /* which some tools add to each event as they merge files */
    GW_KINETO_RANK_START,
    GW_KINETO_RANK_STRIDE,
    GW_KINETO_PEER,
    GW_KINETO_SEQUENCE,
    GW_KINETO_BASE_TIME,
    GW_KINETO_SCHEMA,
    GW_KINETO_NUMBER_COUNT
} gw_kineto_number;

/* An array is kept as text, like "[[8,16],[4]]", which is how PyTorch writes some of them itself.
 */
typedef enum {
    GW_KINETO_PHASE,
    GW_KINETO_CATEGORY,
    GW_KINETO_NAME,
    GW_KINETO_PROCESS_LABEL, /* a pid that is no number */
    GW_KINETO_GRID,
    GW_KINETO_BLOCK,
    GW_KINETO_COLLECTIVE,
    GW_KINETO_DATATYPE,
    GW_KINETO_SPLITS_IN,
    GW_KINETO_SPLITS_OUT,
    GW_KINETO_GROUP_NAME,
    GW_KINETO_GROUP_RANKS,
    GW_KINETO_INPUT_SHAPES,
    GW_KINETO_INPUT_TYPES,
    GW_KINETO_HOST,
    GW_KINETO_NCCL_VERSION,
    GW_KINETO_TEXT_COUNT
} gw_kineto_text;

typedef struct {
    int64_t numbers[GW_KINETO_NUMBER_COUNT];  /* GW_NULL if absent; times in nanoseconds */
    GW_VEC(char) texts[GW_KINETO_TEXT_COUNT]; /* read them with gw_kineto_text_of() */
} gw_kineto_object;

/* NULL if the field is absent or empty. */
static inline const char *gw_kineto_text_of(const gw_kineto_object *object, gw_kineto_text field)
{
    return object->texts[field].count ? object->texts[field].items : NULL;
}

typedef enum {
    GW_KINETO_IS_UNUSED,
    GW_KINETO_IS_KERNEL,
    GW_KINETO_IS_MEMCPY,
    GW_KINETO_IS_MEMSET,
    GW_KINETO_IS_CALL,       /* to CUDA, of a kind other than GW_CALL_OTHER */
    GW_KINETO_IS_RANGE,      /* a user's annotation */
    GW_KINETO_IS_STEP,       /* ProfilerStep#N */
    GW_KINETO_IS_NCCL_TITLE, /* nccl:NAME */
    GW_KINETO_IS_PARAMETERS, /* record_param_comms */
    GW_KINETO_IS_OPERATOR,   /* any other cpu_op */
    GW_KINETO_IS_PYTHON,     /* a call of a function, from with_stack */
    GW_KINETO_IS_DEVICE,     /* an item of deviceProperties */
    GW_KINETO_IS_GROUP,      /* an item of pg_config */
    GW_KINETO_IS_HEADER,     /* the fields outside the lists; it comes last, also after a cut */
} gw_kineto_role;

static inline bool gw_kineto_is_frame(gw_kineto_role role)
{
    return role == GW_KINETO_IS_OPERATOR || role == GW_KINETO_IS_PYTHON;
}

gw_call_kind gw_kineto_call_kind(const gw_kineto_object *event);

/* Events that it is given have a name. A failure ends the reading. */
typedef gw_status gw_kineto_handler(void *context, gw_kineto_role role,
                                    const gw_kineto_object *object);

typedef struct {
    bool is_trace; /* it showed itself to be one; also set on failure */
    gw_json_faults faults;
} gw_kineto_outcome;

/* Messages call the file `name`. */
gw_status gw_kineto_read(const char *path, const char *name, gw_kineto_handler *handler,
                         void *context, gw_kineto_outcome *outcome);

#endif
