/* The stand-in libcuda's graphs. A graph's nodes are in an order in which they can run. */
#include "base/number.h"
#include "tests/cuda/stand_in/driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    BRANCHES = 3 /* streams of the driver's own, for each GPU */
};

static CUgraph new_graph(void)
{
    static _Atomic uint64_t last_id;
    CUgraph graph = keep(sizeof *graph);
    graph->id = ++last_id;
    return graph;
}

void add_to_set(node_set *set, CUgraphNode node)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == node)
            return;
    if (set->count == GW_COUNT_OF(set->items))
        abort();
    set->items[set->count++] = node;
}

static CUgraphNode add_node(CUgraph graph, work content, const CUgraphNode *before, size_t count)
{
    if (graph->count == GW_COUNT_OF(graph->nodes))
        abort();
    CUgraphNode node = keep(sizeof *node);
    node->content = content;
    node->content.node = graph->id << 32 | graph->count;
    for (size_t i = 0; i < count; i++)
        add_to_set(&node->before, before[i]);
    graph->nodes[graph->count++] = node;
    tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, NULL,
                     (CUpti_GraphData){.graph = graph, .node = node});
    return node;
}

CUgraphNode capture(CUstream stream, work content)
{
    CUgraphNode node = add_node(stream->capturing, content, stream->tips.items, stream->tips.count);
    stream->tips = (node_set){1, {node}};
    return node;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    enter(__func__, NULL, &(cuStreamBeginCapture_v2_params){hStream, mode}, NULL);
    hStream->capturing = new_graph();
    hStream->capturing->origin = hStream;
    return leave();
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    enter(__func__, NULL, &(cuStreamEndCapture_params){hStream, phGraph}, NULL);
    gpu_end_capture(*phGraph = hStream->capturing);
    return leave();
}

/* NCCL, which alone calls this, puts the node into the capture's chain by further calls. */
CUresult cuGraphAddHostNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                            const CUgraphNode *dependencies, size_t numDependencies,
                            const CUDA_HOST_NODE_PARAMS *nodeParams)
{
    enter(__func__, NULL, &(cuGraphAddHostNode_params){.nodeParams = nodeParams}, NULL);
    *phGraphNode = capture(
        hGraph->origin, (work){.host_function = nodeParams->fn, .argument = nodeParams->userData});
    return leave();
}

/* Adds clones of the nodes, whose roots depend on `entry`, and gives the clones of the leaves. With
 * `folding`, a child graph's nodes take the place of its own. */
static node_set clone_nodes(CUgraph into, CUgraph graph, node_set entry, bool folding)
{
    node_set exits[GW_COUNT_OF(graph->nodes)], leaves = {0};
    bool is_inner[GW_COUNT_OF(graph->nodes)] = {0};
    for (size_t i = 0; i < graph->count; i++) {
        CUgraphNode original = graph->nodes[i];
        node_set before = original->before.count ? (node_set){0} : entry;
        for (size_t j = 0; j < original->before.count; j++) {
            uint32_t place = (uint32_t)original->before.items[j]->content.node;
            is_inner[place] = true;
            for (size_t k = 0; k < exits[place].count; k++)
                add_to_set(&before, exits[place].items[k]);
        }
        if (original->child && folding) {
            exits[i] = clone_nodes(into, original->child, before, true);
            continue;
        }
        CUgraphNode node = add_node(into, original->content, before.items, before.count);
        if (original->child)
            cuGraphClone(&node->child, original->child);
        exits[i] = (node_set){1, {node}};
        tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, NULL,
                         (CUpti_GraphData){.graph = into, .node = node, .originalNode = original});
    }
    for (size_t i = 0; i < graph->count; i++)
        for (size_t k = 0; !is_inner[i] && k < exits[i].count; k++)
            add_to_set(&leaves, exits[i].items[k]);
    return leaves;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    *phGraphNode = add_node(hGraph, (work){0}, dependencies, numDependencies);
    return cuGraphClone(&(*phGraphNode)->child, childGraph);
}

/* clang-format off */
ANSWER(cuGraphCreate, (CUgraph *phGraph, unsigned flags), *phGraph = new_graph())
ANSWER(cuGraphClone, (CUgraph *phGraphClone, CUgraph originalGraph), clone_nodes(*phGraphClone = new_graph(), originalGraph, (node_set){0}, false))
ANSWER(cuGraphAddEmptyNode, (CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies, size_t numDependencies), *phGraphNode = add_node(hGraph, (work){0}, dependencies, numDependencies))
ANSWER(cuGraphChildGraphNodeGetGraph, (CUgraphNode hNode, CUgraph *phGraph), *phGraph = hNode->child)
/* clang-format on */

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type)
{
    const work *content = &hNode->content;
    *type = hNode->child                                   ? CU_GRAPH_NODE_TYPE_GRAPH
            : content->kernel                              ? CU_GRAPH_NODE_TYPE_KERNEL
            : content->host_function                       ? CU_GRAPH_NODE_TYPE_HOST
            : content->kind == CUPTI_ACTIVITY_KIND_MEMSET  ? CU_GRAPH_NODE_TYPE_MEMSET
            : content->kind != CUPTI_ACTIVITY_KIND_INVALID ? CU_GRAPH_NODE_TYPE_MEMCPY
                                                           : CU_GRAPH_NODE_TYPE_EMPTY;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    for (size_t i = 0; nodes && i < hGraph->count; i++)
        nodes[i] = hGraph->nodes[i];
    *numNodes = hGraph->count;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges_v2(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edgeData, size_t *numEdges)
{
    *numEdges = 0;
    for (size_t i = 0; i < hGraph->count; i++)
        for (size_t j = 0; j < hGraph->nodes[i]->before.count; j++, ++*numEdges)
            if (from) {
                from[*numEdges] = hGraph->nodes[i]->before.items[j];
                to[*numEdges] = hGraph->nodes[i];
            }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    for (size_t i = 0; i < hGraph->count; i++)
        tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, NULL,
                         (CUpti_GraphData){.graph = hGraph, .node = hGraph->nodes[i]});
    return CUDA_SUCCESS;
}

/* An executable graph is a clone. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    enter(__func__, NULL, &(cuGraphInstantiateWithFlags_params){phGraphExec, hGraph, flags}, NULL);
    CUgraph clone = new_graph();
    clone_nodes(clone, hGraph, (node_set){0}, true);
    /* The driver swaps a copy within a GPU for a node of its own, which gets the same id. */
    for (size_t i = 0; i < clone->count; i++)
        if (clone->nodes[i]->content.within_gpu)
            tell_of_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, NULL,
                             (CUpti_GraphData){.graph = clone, .node = clone->nodes[i]});
    *phGraphExec = (CUgraphExec)clone;
    if (gpu_attached_tool.on_graph)
        gpu_attached_tool.on_graph(clone, false);
    return leave();
}

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph,
                           CUgraphExecUpdateResultInfo *resultInfo)
{
    enter(__func__, NULL, &(cuGraphExecUpdate_v2_params){hGraphExec, hGraph, resultInfo}, NULL);
    for (size_t i = 0; i < hGraph->count; i++) {
        work *content = &((CUgraph)hGraphExec)->nodes[i]->content;
        content->argument = hGraph->nodes[i]->content.argument;
    }
    return leave();
}

/* A node stays on the stream of a predecessor that is the last there, and otherwise branches off.
 */
static CUstream stream_for(CUgraphNode node, CUstream launched, size_t *branches)
{
    static CUstream own[4][BRANCHES];
    for (size_t i = 0; i < node->before.count; i++)
        if (node->before.items[i]->queued_on->last == node->before.items[i]->queued)
            return node->before.items[i]->queued_on;
    if ((*branches)++ == 0)
        return launched;
    CUstream *branch = &own[launched->device][*branches % BRANCHES];
    return *branch ? *branch : (*branch = gpu_new_stream((int)launched->device));
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    enter(__func__, NULL, &(cuGraphLaunch_params){hGraphExec, hStream}, NULL);
    CUgraph graph = (CUgraph)hGraphExec;
    if (gpu_attached_tool.on_graph)
        gpu_attached_tool.on_graph(graph, true);
    CUstream launched = stream_of(hStream);
    const work *entry = gpu_queue(launched, (work){0});
    size_t branches = 0;
    for (size_t i = 0; i < graph->count; i++) {
        CUgraphNode node = graph->nodes[i];
        work content = node->content;
        content.correlation = current_correlation();
        content.after = entry;
        node->queued_on = stream_for(node, launched, &branches);
        for (size_t j = 0; j < node->before.count; j++)
            if (node->before.items[j]->queued_on != node->queued_on)
                gpu_queue(node->queued_on, (work){.after = node->before.items[j]->queued});
        node->queued = gpu_queue(node->queued_on, content);
    }
    for (size_t i = 0; i < graph->count; i++)
        if (graph->nodes[i]->queued_on != launched)
            gpu_queue(launched, (work){.after = graph->nodes[i]->queued});
    gpu_queue(launched, (work){.kind = CUPTI_ACTIVITY_KIND_GRAPH_TRACE,
                               .node = graph->id << 32,
                               .correlation = current_correlation(),
                               .entry = entry});
    return leave();
}
