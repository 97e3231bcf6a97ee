/* NVTX ranges. Each library that uses NVTX hands over its table of functions to be filled in, so
 * CUPTI has no part in this. A range gets its row when it, its thread or the process ends. NVTX
 * alone wakes nothing. */
#include "wrapper/cuda/nvtx.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>
#include <wchar.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/text_cache.h"

/* NVTX's binary interface, which never changes. Not every CUDA installation has its headers. */
enum {
    CALLBACKS_TABLE = 1,
    CORE_MODULE = 1,
    DOMAINS_MODULE = 5,
    MESSAGE_ASCII = 1,
    MESSAGE_WIDE = 2,
    MESSAGE_REGISTERED = 3,
};

typedef void (*any_function)(void);

typedef struct {
    size_t size;
    int (*get_functions)(int module, any_function ***slots, unsigned *count);
} callbacks_table;

typedef struct {
    uint16_t version, size;
    uint8_t colour_and_payload[28];
    int32_t message_type;
    const void *message;
} attributes;

_Static_assert(offsetof(attributes, message_type) == 32 && offsetof(attributes, message) == 40,
               "the layout of nvtxEventAttributes_t");

/* A range's or a domain's name. Handles of domains and registered strings are numbers made from
 * one, so none is ever followed. */
typedef struct {
    int64_t text;
    bool special; /* the range that opens the window; NCCL's domain */
} label;

typedef struct {
    label name;
    const void *domain;
    int64_t start, thread;
    bool on, written;
} range;

enum {
    DEEPEST = 1024,      /* pushed ranges of a thread */
    MOST_STARTED = 65536 /* ranges started and not ended */
};

typedef struct range_stack {
    LIST_ENTRY(range_stack) link;
    pthread_mutex_t lock; /* keeps out gw_nvtx_close_ranges() */
    size_t count, too_deep;
    range ranges[DEEPEST];
} range_stack;

typedef struct started_range {
    LIST_ENTRY(started_range) link;
    range open;
} started_range;

static pthread_key_t stack_key;
static pthread_mutex_t started_lock = PTHREAD_MUTEX_INITIALIZER;
/* Under that lock. */
static gw_map started; /* by id */
static LIST_HEAD(, started_range) all_started;
static LIST_HEAD(, range_stack) all_stacks;

static void *handle_of(label name)
{
    uintptr_t number = name.text == GW_NULL ? 0 : (uintptr_t)name.text + 1;
    return (void *)(number * 2 + name.special);
}

static label label_of(const void *handle)
{
    uintptr_t number = (uintptr_t)handle / 2;
    return (label){number ? (int64_t)number - 1 : GW_NULL, (uintptr_t)handle % 2};
}

static label make_label(const char *text, const char *special)
{
    return (label){gw_cached_text(text), text && special && strcmp(text, special) == 0};
}

/* Encodes by hand: the C library's conversion depends on the program's locale. */
static label make_wide_label(const wchar_t *wide, const char *special)
{
    char *text = wide ? malloc(wcslen(wide) * 4 + 1) : NULL;
    if (!text)
        return make_label(NULL, NULL);
    char *end = text;
    for (; *wide; wide++) {
        uint32_t code = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : '?';
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *end++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
        while (more-- > 0)
            *end++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *end = '\0';
    label made = make_label(text, special);
    free(text);
    return made;
}

static label name_from(int type, const void *message)
{
    if (type == MESSAGE_REGISTERED)
        return label_of(message);
    const char *window = gw_recorder_settings()->nvtx_range;
    return type == MESSAGE_WIDE ? make_wide_label(message, window)
                                : make_label(type == MESSAGE_ASCII ? message : NULL, window);
}

static void note_too_many(void)
{
    if (gw_recorder_is_on())
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_LOSS,
            "too many NVTX ranges were open at once, and some were left out; end each "
            "range that the program begins");
}

static range begin(const void *domain, int type, const void *message)
{
    label name = name_from(type, message);
    if (name.special)
        gw_window_on_range(gw_recorder_settings()->nvtx_range, true);
    return (range){name, domain, gw_now(), gw_record_thread(), gw_recorder_is_on(), false};
}

static void write_row(range *open)
{
    bool wanted =
        !open->written && (open->on || gw_recorder_is_on()) && gw_recorder_traces(GW_TRACE_NVTX);
    gw_range_row *row = wanted ? gw_record_begin(GW_RANGES) : NULL;
    if (row) {
        row->start = open->start;
        row->end = gw_now();
        row->name = open->name.text;
        row->thread = open->thread;
        row->domain = label_of(open->domain).text;
        gw_record_commit();
    }
    open->written = true;
}

static void finish(range *open)
{
    write_row(open);
    if (open->name.special)
        gw_window_on_range(gw_recorder_settings()->nvtx_range, false);
}

/* Each domain nests apart. Returns the range's depth in its own, or less than 0 for an error. */
static int depth_at(const range_stack *stack, size_t place, const void *domain)
{
    int depth = 0;
    for (size_t i = 0; i < place; i++)
        depth += stack->ranges[i].domain == domain;
    return depth;
}

static range_stack *make_stack(void)
{
    range_stack *stack = calloc(1, sizeof *stack);
    if (!stack || pthread_setspecific(stack_key, stack) != 0) {
        free(stack);
        return NULL;
    }
    pthread_mutex_init(&stack->lock, NULL);
    pthread_mutex_lock(&started_lock);
    LIST_INSERT_HEAD(&all_stacks, stack, link);
    pthread_mutex_unlock(&started_lock);
    return stack;
}

static void end_thread(void *own)
{
    range_stack *stack = own;
    pthread_mutex_lock(&started_lock);
    LIST_REMOVE(stack, link);
    pthread_mutex_unlock(&started_lock);
    while (stack->count > 0)
        write_row(&stack->ranges[--stack->count]);
    free(stack);
}

static int push(const void *domain, int type, const void *message)
{
    if (label_of(domain).special)
        return 0;
    range_stack *stack = pthread_getspecific(stack_key);
    if (!stack && !(stack = make_stack()))
        return -1;
    if (stack->count == DEEPEST) {
        note_too_many();
        return (int)(DEEPEST + stack->too_deep++);
    }
    stack->ranges[stack->count] = begin(domain, type, message);
    pthread_mutex_lock(&stack->lock);
    stack->count++;
    pthread_mutex_unlock(&stack->lock);
    return depth_at(stack, stack->count - 1, domain);
}

static int pop_in(const void *domain)
{
    if (label_of(domain).special)
        return 0;
    range_stack *stack = pthread_getspecific(stack_key);
    if (stack && stack->too_deep > 0)
        return (int)(DEEPEST + --stack->too_deep);
    for (size_t place = stack ? stack->count : 0; place-- > 0;) {
        range *open = &stack->ranges[place];
        if (open->domain != domain)
            continue;
        pthread_mutex_lock(&stack->lock);
        range ended = *open;
        memmove(open, open + 1, (--stack->count - place) * sizeof *open);
        pthread_mutex_unlock(&stack->lock);
        finish(&ended);
        return depth_at(stack, place, domain);
    }
    return -1;
}

/* A started range may end on another thread. */
static uint64_t start(const void *domain, int type, const void *message)
{
    static uint64_t last_id;
    started_range *made = label_of(domain).special ? NULL : malloc(sizeof *made);
    if (!made)
        return 0;
    made->open = begin(domain, type, message);
    pthread_mutex_lock(&started_lock);
    uint64_t id = ++last_id;
    bool kept = started.count < MOST_STARTED && gw_map_put_pointer(&started, id, made);
    if (kept)
        LIST_INSERT_HEAD(&all_started, made, link);
    pthread_mutex_unlock(&started_lock);
    if (!kept) {
        note_too_many();
        free(made);
    }
    return id;
}

static void end(uint64_t id)
{
    pthread_mutex_lock(&started_lock);
    started_range *ended = gw_map_get_pointer(&started, id);
    gw_map_remove(&started, id);
    if (ended)
        LIST_REMOVE(ended, link);
    pthread_mutex_unlock(&started_lock);
    if (ended)
        finish(&ended->open);
    free(ended);
}

/* A signal may have stopped the holder for good. */
static bool lock_soon(pthread_mutex_t *lock)
{
    for (int i = 0; i < 100; i++, usleep(200))
        if (pthread_mutex_trylock(lock) == 0)
            return true;
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS, "NVTX ranges that were open at the end are missing");
    return false;
}

void gw_nvtx_close_ranges(void)
{
    if (!lock_soon(&started_lock))
        return;
    for (range_stack *stack = LIST_FIRST(&all_stacks); stack; stack = LIST_NEXT(stack, link)) {
        if (!lock_soon(&stack->lock))
            continue;
        for (size_t place = stack->count; place-- > 0;)
            write_row(&stack->ranges[place]);
        pthread_mutex_unlock(&stack->lock);
    }
    for (started_range *each = LIST_FIRST(&all_started); each; each = LIST_NEXT(each, link))
        write_row(&each->open);
    pthread_mutex_unlock(&started_lock);
}

static uint64_t start_in(const void *domain, const attributes *event)
{
    return event ? start(domain, event->message_type, event->message) : 0;
}

static int push_in(const void *domain, const attributes *event)
{
    return push(domain, event ? event->message_type : 0, event ? event->message : NULL);
}

/* clang-format off */
static uint64_t start_event(const attributes *event) { return start_in(NULL, event); }
static uint64_t start_ascii(const char *name) { return start(NULL, MESSAGE_ASCII, name); }
static uint64_t start_wide(const wchar_t *name) { return start(NULL, MESSAGE_WIDE, name); }
static void end_in(const void *domain, uint64_t id) { (void)domain; end(id); }
static int push_event(const attributes *event) { return push_in(NULL, event); }
static int push_ascii(const char *name) { return push(NULL, MESSAGE_ASCII, name); }
static int push_wide(const wchar_t *name) { return push(NULL, MESSAGE_WIDE, name); }
static int pop(void) { return pop_in(NULL); }
static void *domain_ascii(const char *name) { return handle_of(make_label(name, "NCCL")); }
static void *domain_wide(const wchar_t *name) { return handle_of(make_wide_label(name, "NCCL")); }
/* clang-format on */

static void *register_ascii(const void *domain, const char *name)
{
    return label_of(domain).special ? NULL : handle_of(name_from(MESSAGE_ASCII, name));
}

static void *register_wide(const void *domain, const wchar_t *name)
{
    return label_of(domain).special ? NULL : handle_of(name_from(MESSAGE_WIDE, name));
}

static const struct {
    int module;
    unsigned slot;
    any_function function;
} functions[] = {
    {CORE_MODULE, 4, (any_function)start_event},
    {CORE_MODULE, 5, (any_function)start_ascii},
    {CORE_MODULE, 6, (any_function)start_wide},
    {CORE_MODULE, 7, (any_function)end},
    {CORE_MODULE, 8, (any_function)push_event},
    {CORE_MODULE, 9, (any_function)push_ascii},
    {CORE_MODULE, 10, (any_function)push_wide},
    {CORE_MODULE, 11, (any_function)pop},
    {DOMAINS_MODULE, 2, (any_function)start_in},
    {DOMAINS_MODULE, 3, (any_function)end_in},
    {DOMAINS_MODULE, 4, (any_function)push_in},
    {DOMAINS_MODULE, 5, (any_function)pop_in},
    {DOMAINS_MODULE, 10, (any_function)register_ascii},
    {DOMAINS_MODULE, 11, (any_function)register_wide},
    {DOMAINS_MODULE, 12, (any_function)domain_ascii},
    {DOMAINS_MODULE, 13, (any_function)domain_wide},
};

static void lock_started(void)
{
    pthread_mutex_lock(&started_lock);
}

static void unlock_started(void)
{
    pthread_mutex_unlock(&started_lock);
}

static bool ready;

static void prepare(void)
{
    ready = pthread_key_create(&stack_key, end_thread) == 0 &&
            pthread_atfork(lock_started, unlock_started, unlock_started) == 0;
}

/* Returning 0 makes NVTX's functions do nothing. */
GW_EXPORT int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));
int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!gw_recorder_traces(GW_TRACE_NVTX) && !gw_recorder_settings()->nvtx_range)
        return 0;
    pthread_once(&once, prepare);
    const callbacks_table *table = get_table(CALLBACKS_TABLE);
    if (!ready || !table)
        return 0;
    for (size_t i = 0; i < GW_COUNT_OF(functions); i++) {
        any_function **slots = NULL;
        unsigned count = 0;
        if (table->get_functions(functions[i].module, &slots, &count) &&
            functions[i].slot < count && slots[functions[i].slot])
            *slots[functions[i].slot] = functions[i].function;
    }
    return 1;
}
