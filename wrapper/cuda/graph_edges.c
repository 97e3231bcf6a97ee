/* An executable graph has clones of the graph's nodes, and records bear the clones' ids. A child
 * graph becomes its nodes, between one for its entry and one for its exit. */
#include "wrapper/cuda/graph_edges.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/map.h"
#include "format/graph_edges.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/driver.h"

enum {
    EDGE_DATA_SIZE = 8,    /* of CUgraphEdgeData, which the headers have from CUDA 12.3 on */
    CONDITIONAL_NODE = 13, /* likewise */
    WRITES_PER_KEPT_TIME = 4,
};

typedef struct {
    int64_t node, after;
} edge;

typedef struct {
    edge *items;
    size_t count, capacity;
    int64_t written; /* when, or GW_NULL */
    int64_t kernels;
    bool has_conditions;
} edge_list;

/* The driver's functions. The first version of `edges` refuses programmatic dependencies. */
typedef struct {
    __typeof__(&cuGraphGetNodes) nodes;
    __typeof__(&cuGraphNodeGetType) type;
    __typeof__(&cuGraphChildGraphNodeGetGraph) child;
    CUresult (*edges)(CUgraph graph, CUgraphNode *from, CUgraphNode *to, void *data, size_t *count);
    edge_list *found;
} walk;

typedef struct {
    int64_t entry, exit;
    bool has_predecessor, has_successor;
} walked_node;

static bool is_started;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_map executables;

static _Thread_local struct {
    bool is_open;
    gw_map clones, originals, replaced;
} instantiation;

void gw_graph_edges_start(void)
{
    is_started = true;
}

void gw_graph_edges_instantiating(void)
{
    instantiation.is_open = is_started;
}

static int64_t id_of(CUgraphNode node)
{
    uint64_t id = 0;
    return gw_cupti.GetGraphNodeId(node, &id) == CUPTI_SUCCESS ? (int64_t)id : GW_NULL;
}

void gw_graph_edges_node_cloned(CUgraphNode clone, CUgraphNode original)
{
    if (instantiation.is_open && !gw_map_get_pointer(&instantiation.clones, (uintptr_t)original) &&
        gw_map_put_pointer(&instantiation.originals, (uintptr_t)clone, original))
        (void)gw_map_put_pointer(&instantiation.clones, (uintptr_t)original, clone);
}

/* The driver replaces some clones, such as those of copies within a GPU, but keeps their ids. */
void gw_graph_edges_node_gone(CUgraphNode node)
{
    void *original = gw_map_get_pointer(&instantiation.originals, (uintptr_t)node);
    if (!original)
        return;
    gw_map_remove(&instantiation.originals, (uintptr_t)node);
    gw_map_remove(&instantiation.clones, (uintptr_t)original);
    int64_t id = id_of(node);
    if (id != GW_NULL)
        (void)gw_map_put(&instantiation.replaced, (uintptr_t)original, id);
}

/* Only at the end: the nodes of a child graph get new ids as it is folded into its parent. */
static int64_t id_of_clone(CUgraphNode original)
{
    CUgraphNode clone = gw_map_get_pointer(&instantiation.clones, (uintptr_t)original);
    return clone ? id_of(clone) : gw_map_get(&instantiation.replaced, (uintptr_t)original);
}

static bool add(edge_list *list, int64_t node, int64_t after)
{
    if (list->count == list->capacity) {
        edge *grown = reallocarray(list->items, list->capacity * 2 + 16, sizeof *grown);
        if (!grown)
            return false;
        list->items = grown;
        list->capacity = list->capacity * 2 + 16;
    }
    list->items[list->count++] = (edge){node, after};
    return true;
}

static bool walk_graph(const walk *w, CUgraph graph, walked_node holder);

static bool walk_node(const walk *w, CUgraphNode handle, walked_node *node)
{
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    if (w->type(handle, &type) != CUDA_SUCCESS)
        return false;
    bool has_records = type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
                       type == CU_GRAPH_NODE_TYPE_MEMSET;
    w->found->kernels += type == CU_GRAPH_NODE_TYPE_KERNEL;
    w->found->has_conditions |= (int)type == CONDITIONAL_NODE;
    node->entry = node->exit =
        gw_known_or(has_records ? id_of_clone(handle) : GW_NULL, id_of(handle));
    if (node->exit == GW_NULL)
        return false;
    if (type != CU_GRAPH_NODE_TYPE_GRAPH)
        return true;
    CUgraph child = NULL;
    node->entry = -node->exit;
    return w->child(handle, &child) == CUDA_SUCCESS && walk_graph(w, child, *node);
}

static bool walk_edges(const walk *w, CUgraph graph, const gw_map *nodes)
{
    size_t count = 0;
    if (w->edges(graph, NULL, NULL, NULL, &count) != CUDA_SUCCESS)
        return false;
    if (count == 0)
        return true;
    CUgraphNode *ends = calloc(count, 2 * sizeof(CUgraphNode) + EDGE_DATA_SIZE);
    size_t room = count;
    bool sound =
        ends && w->edges(graph, ends, ends + room, ends + 2 * room, &count) == CUDA_SUCCESS;
    for (size_t i = 0; sound && i < count; i++) {
        walked_node *from = gw_map_get_pointer(nodes, (uintptr_t)ends[i]);
        walked_node *to = gw_map_get_pointer(nodes, (uintptr_t)ends[room + i]);
        sound = from && to && add(w->found, to->entry, from->exit);
        if (sound)
            from->has_successor = to->has_predecessor = true;
    }
    free((void *)ends);
    return sound;
}

/* `holder` is the node that it is the child of, or has no ids. */
static bool walk_graph(const walk *w, CUgraph graph, walked_node holder)
{
    size_t count = 0;
    if (w->nodes(graph, NULL, &count) != CUDA_SUCCESS)
        return false;
    if (count == 0)
        return holder.exit == GW_NULL || add(w->found, holder.exit, holder.entry);
    CUgraphNode *handles = (CUgraphNode *)calloc(count, sizeof(CUgraphNode));
    walked_node *nodes = calloc(count, sizeof *nodes);
    gw_map by_handle = {0};
    bool sound = handles && nodes && w->nodes(graph, handles, &count) == CUDA_SUCCESS;
    for (size_t i = 0; sound && i < count; i++)
        sound = walk_node(w, handles[i], &nodes[i]) &&
                gw_map_put_pointer(&by_handle, (uintptr_t)handles[i], &nodes[i]);
    sound = sound && walk_edges(w, graph, &by_handle);
    for (size_t i = 0; sound && i < count; i++)
        sound = (nodes[i].has_predecessor || add(w->found, nodes[i].entry, holder.entry)) &&
                (nodes[i].has_successor || holder.exit == GW_NULL ||
                 add(w->found, holder.exit, nodes[i].exit));
    gw_map_free(&by_handle);
    free(nodes);
    free((void *)handles);
    return sound;
}

static void discard(edge_list *list)
{
    if (list)
        free(list->items);
    free(list);
}

/* Takes the list over. NULL leaves the executable without one. */
static void keep(CUgraphExec executable, edge_list *list)
{
    pthread_mutex_lock(&lock);
    discard(gw_map_get_pointer(&executables, (uintptr_t)executable));
    gw_map_remove(&executables, (uintptr_t)executable);
    if (list && !gw_map_put_pointer(&executables, (uintptr_t)executable, list))
        discard(list);
    pthread_mutex_unlock(&lock);
}

/* NULL if the driver does not tell them all. The analysis then infers them. */
static edge_list *find_edges(CUgraph graph)
{
#define FIND(member, name) .member = (__typeof__(w.member))gw_loaded_symbol("libcuda.so", name)
    walk w = {FIND(nodes, "cuGraphGetNodes"), FIND(type, "cuGraphNodeGetType"),
              FIND(child, "cuGraphChildGraphNodeGetGraph"), FIND(edges, "cuGraphGetEdges_v2"),
              .found = calloc(1, sizeof(edge_list))};
    if (!w.found || !w.nodes || !w.type || !w.child || !w.edges ||
        !walk_graph(&w, graph, (walked_node){.entry = GW_NULL, .exit = GW_NULL})) {
        discard(w.found);
        return NULL;
    }
    w.found->written = GW_NULL;
    return w.found;
}

int64_t gw_graph_edges_instantiated(CUgraphExec executable, CUgraph graph)
{
    edge_list *list = instantiation.is_open && executable ? find_edges(graph) : NULL;
    int64_t kernels = list && !list->has_conditions ? list->kernels : GW_NULL;
    if (executable)
        keep(executable, list);
    instantiation.is_open = false;
    gw_map_free(&instantiation.clones);
    gw_map_free(&instantiation.originals);
    gw_map_free(&instantiation.replaced);
    return kernels;
}

void gw_graph_edges_forget(CUgraphExec executable)
{
    keep(executable, NULL);
}

/* --keep-last drops the oldest rows, and a long run is read a piece at a time. */
static bool is_due(const edge_list *list, int64_t now)
{
    int64_t kept_time = gw_known_or(gw_recorder_settings()->keep_last, INT64_MAX);
    return list->written == GW_NULL ||
           now - list->written > gw_min(GW_GRAPH_EDGES_PERIOD, kept_time / WRITES_PER_KEPT_TIME);
}

void gw_graph_edges_write(CUgraphExec executable, int64_t launched)
{
    pthread_mutex_lock(&lock);
    edge_list *list = gw_map_get_pointer(&executables, (uintptr_t)executable);
    if (list && is_due(list, launched)) {
        list->written = launched;
        gw_graph_edge_row *row;
        for (size_t i = 0; i < list->count && (row = gw_record_begin(GW_GRAPH_EDGES)); i++) {
            row->time = launched;
            row->graph_node = list->items[i].node;
            row->after_node = list->items[i].after;
            gw_record_commit();
        }
    }
    pthread_mutex_unlock(&lock);
}
