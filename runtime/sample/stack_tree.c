#include "runtime/sample/stack_tree.h"

#include "gmonfmt/base/number.h"
#include "gmonfmt/companion/weigh.h"
#include "runtime/base/claim.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"

#include <time.h>

/* Nodes in all trees together, at about 44 bytes each.  Past it only shortened stacks add nodes,
   and the size of the code bounds those.  */
#ifndef STACK_TREE_MOST_NODES
#define STACK_TREE_MOST_NODES (1 << 20)
#endif

#define SKIPPED_STACK UINT32_MAX

static const struct row_shape node_shape = {offsetof(struct companion_node, samples),
                                            sizeof(struct companion_node)};

static _Atomic uint32_t all_nodes;

bool stack_tree_try_claim(struct stack_tree *tree)
{
    return claim_try(&tree->claimed);
}

void stack_tree_claim(struct stack_tree *tree)
{
    claim_wait(&tree->claimed);
}

void stack_tree_release(struct stack_tree *tree)
{
    claim_release(&tree->claimed);
}

static struct companion_node *node_at(const struct stack_tree *tree, uint32_t number)
{
    return (struct companion_node *)tree->nodes.bytes.data + (number - 1);
}

/* A walk from a root toward a leaf.  */
struct walk {
    struct stack_tree *tree;
    bool may_add;
    bool failed;
    uint32_t node;
};

/* Go to the child that is like KEY.  */
static void step_like(struct walk *walk, struct companion_node key)
{
    if (walk->failed)
        return;
    struct hash_table *nodes = &walk->tree->nodes;
    key.parent = walk->node;
    uint32_t before = nodes->count;
    /* The frames of a new stack are added in a row, so the next node is often the one.  */
    const struct companion_node *next =
        walk->node < before ? node_at(walk->tree, walk->node + 1) : NULL;
    if (next && next->parent == key.parent && next->place == key.place && next->kind == key.kind &&
        next->flags == key.flags && next->lock == key.lock) {
        walk->node++;
        return;
    }
    walk->node = hash_table_find(nodes, node_shape, &key, walk->may_add);
    walk->failed = !walk->node;
    if (nodes->count != before)
        all_nodes++;
}

static void step(struct walk *walk, enum companion_node_kind kind, unsigned flags, place_t place)
{
    step_like(walk, (struct companion_node){
                        .kind = (uint8_t)kind, .flags = (uint8_t)flags, .place = place});
}

static void step_to_leaf(struct walk *walk, uintptr_t pc, enum companion_node_kind kind,
                         unsigned flags)
{
    if (state_is_runtime_code(pc))
        step(walk, NODE_OVERHEAD, flags, 0);
    else
        step(walk, kind, flags, objects_place(pc));
}

/* Keep the innermost frame and, if that is outside the executable, the nearest one inside.  */
static uint32_t find_shortened(struct stack_tree *tree, const struct stack *stack,
                               enum companion_node_kind kind, unsigned flags)
{
    struct walk walk = {.tree = tree, .may_add = true};
    step(&walk, NODE_CUT, 0, 0);
    for (size_t i = 0; i < stack->depth; i++) {
        place_t place = objects_place(stack->pcs[i]);
        if (place_object(place) == PLACE_EXECUTABLE && !state_is_runtime_code(stack->pcs[i])) {
            if (i > 0)
                step(&walk, NODE_CODE, 0, place);
            break;
        }
    }
    step_to_leaf(&walk, stack->pcs[0], kind, flags);
    if (walk.node)
        state_lose(LOSS_SHORTENED_STACKS, 1);
    return walk.node;
}

static uint32_t find(struct walk walk, const struct stack *stack, enum companion_node_kind kind,
                     unsigned flags)
{
    if (!stack->whole)
        step(&walk, NODE_CUT, 0, 0);
    place_t place = 0;
    for (size_t i = stack->depth - 1; i > 0; i--) {
        if (!place || stack->pcs[i] != stack->pcs[i + 1])
            place = objects_place(stack->pcs[i]);
        if (!state_is_runtime_code(stack->pcs[i]))
            step(&walk, NODE_CODE, 0, place);
    }
    flags |= (stack->inferred ? NODE_INFERRED : 0u) | (stack->searched ? NODE_SEARCHED : 0u);
    step_to_leaf(&walk, stack->pcs[0], kind, flags);
    return walk.node;
}

uint32_t stack_tree_find(struct stack_tree *tree, const struct stack *stack,
                         enum companion_node_kind kind, unsigned flags)
{
    if (stack->skipped)
        return SKIPPED_STACK;
    struct walk walk = {.tree = tree, .may_add = all_nodes < STACK_TREE_MOST_NODES};
    uint32_t number = find(walk, stack, kind, flags);
    if (!number)
        number = find_shortened(tree, stack, kind, flags);
    if (stack->deep && kind == NODE_CODE)
        tree->deep.node = number;
    return number;
}

uint32_t stack_tree_find_known_wait(struct stack_tree *tree, const struct stack *stack)
{
    return stack->whole ? find((struct walk){.tree = tree}, stack, NODE_WAITING, 0) : 0;
}

uint32_t stack_tree_refine_wait(struct stack_tree *tree, uint32_t number, unsigned flags,
                                uint16_t lock)
{
    struct companion_node key = *node_at(tree, number);
    key.flags |= (uint8_t)flags;
    key.lock = lock;
    struct walk walk = {tree, all_nodes < STACK_TREE_MOST_NODES, false, key.parent};
    step_like(&walk, key);
    if (!walk.node)
        state_lose(LOSS_SHORTENED_STACKS, 1);
    return walk.node ? walk.node : number;
}

/* A node has one such twin at most, so these need no limit of their own.  */
static uint32_t find_ready(struct stack_tree *tree, uint32_t number)
{
    if (number && node_at(tree, number)->kind == NODE_OVERHEAD)
        number = node_at(tree, number)->parent;
    struct companion_node key = number ? *node_at(tree, number) : (struct companion_node){0};
    key.kind = NODE_WAITING;
    key.flags = (key.flags & (NODE_INFERRED | NODE_SEARCHED)) | NODE_READY;
    struct walk walk = {.tree = tree, .may_add = true, .node = key.place ? key.parent : 0};
    step_like(&walk, key);
    return walk.node;
}

void stack_tree_take_back(struct stack_tree *tree, uint32_t number, uint64_t ns)
{
    node_at(tree, number)->ns -= least(node_at(tree, number)->ns, ns);
    timeline_take_back(&tree->timeline, number, ns);
}

static void charge(struct stack_tree *tree, uint32_t number, uint64_t samples, uint64_t ns)
{
    if (!number) {
        state_lose(LOSS_SAMPLES, samples);
        return;
    }
    node_at(tree, number)->samples += samples;
    node_at(tree, number)->ns += ns;
}

void stack_tree_charge(struct stack_tree *tree, uint32_t number, uint64_t ns)
{
    /* A short thread is weighed by its number of samples, so the first few skipped ones count.  */
    uint32_t samples = number != SKIPPED_STACK || tree->deep.skipped <= SHORT_THREAD_PERIODS;
    number = number == SKIPPED_STACK ? tree->deep.node : number;
    charge(tree, number, samples, ns);
    if (number && node_at(tree, number)->kind != NODE_WAITING)
        tree->last_running = number;
    if (number)
        timeline_add(&tree->timeline, companion_track_of(node_at(tree, number)), number, samples,
                     ns, sys_clock_ns(CLOCK_MONOTONIC));
}

void stack_tree_charge_wait(struct stack_tree *tree, uint32_t number, uint32_t samples, uint64_t ns,
                            uint64_t end_ns)
{
    charge(tree, number, samples, ns);
    timeline_add(&tree->timeline, TRACK_WAITING, number, samples, ns, end_ns);
}

void stack_tree_charge_ready(struct stack_tree *tree, uint32_t number, uint64_t ns)
{
    number = find_ready(tree, number);
    if (!number)
        return;
    charge(tree, number, 0, ns);
    timeline_add(&tree->timeline, TRACK_READY, number, 0, ns, sys_clock_ns(CLOCK_MONOTONIC));
}

/* NODE's twin in INTO, given the twin PARENT of its parent; 0 if there is no room for it.  */
static uint32_t merge_node(struct stack_tree *into, const struct companion_node *node,
                           uint32_t parent)
{
    struct walk walk = {into, all_nodes < STACK_TREE_MOST_NODES, node->parent && !parent, parent};
    step_like(&walk, *node);
    return walk.node;
}

static uint32_t merge_alone(struct stack_tree *into, const struct companion_node *node)
{
    struct walk walk = {.tree = into, .may_add = true};
    step(&walk, NODE_CUT, 0, 0);
    step(&walk, node->kind, node->flags, node->place);
    state_lose(LOSS_SHORTENED_STACKS, node->samples);
    return walk.node;
}

void stack_tree_merge(struct stack_tree *into, struct stack_tree *from)
{
    struct buffer space = {0};
    uint32_t count = from->nodes.count;
    uint32_t *twins = count ? buffer_extend(&space, 2 * (count + 1) * sizeof *twins) : NULL;
    uint32_t *heirs = twins ? twins + count + 1 : NULL; /* the nodes that took the samples */
    for (uint32_t number = 1; number <= count; number++) {
        const struct companion_node *node = node_at(from, number);
        uint32_t twin = twins ? merge_node(into, node, twins[node->parent]) : 0;
        bool has_cost = node->samples || node->ns;
        uint32_t heir = twin || !has_cost ? twin : merge_alone(into, node);
        if (has_cost)
            charge(into, heir, node->samples, node->ns);
        if (twins) {
            twins[number] = twin;
            heirs[number] = heir;
        }
    }
    if (heirs)
        timeline_merge(&into->timeline, &from->timeline, heirs);
    const struct companion_blame *blames = holds_blames(&from->holds);
    for (uint32_t i = 0; i < from->holds.blames.count; i++)
        holds_blame(&into->holds, twins ? twins[blames[i].node] : 0, blames[i].lock, blames[i].ns,
                    blames[i].samples);
    into->handler_ns += from->handler_ns;
    buffer_fini(&space);
}

void stack_tree_clear(struct stack_tree *tree)
{
    all_nodes -= tree->nodes.count;
    hash_table_clear(&tree->nodes);
    timeline_clear(&tree->timeline);
    holds_fini(&tree->holds);
    tree->last_running = 0;
    tree->handler_ns = 0;
    tree->deep = (struct deep_stacks){0};
}

void stack_tree_fini(struct stack_tree *tree)
{
    stack_tree_clear(tree);
    hash_table_fini(&tree->nodes);
}

void stack_tree_after_fork(void)
{
    all_nodes = 0;
    timeline_store_after_fork();
}
