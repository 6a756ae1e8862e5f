// Sorts the needed nodes into steps, and gives a place to each that outlives its step.
#include "tree/plan.h"

// Rough times in nanoseconds for one element in all lanes. They only size batches and teams.
static const double COST_CHEAP = 0.25;
static const double COST_USUAL = 8;
static const double COST_EXPENSIVE = 2000;
static const double COST_OF_STARTING = 10; // a pass or a step
static const double USUAL_ITERATIONS = 6;

// A step can run once all steps of lower levels have.
typedef struct Scheduled {
  const Node *node;
  size_t level;
  size_t extent; // 0 if it is not part of a sweep
} Scheduled;

typedef struct Planner {
  Plan *plan;
  const Graph *graph;
  PlanMode mode;
  Arena arena;
  bool *computed;       // by id, as are the rest
  Scheduled *scheduled; // set for computed nodes
  bool *escapes;        // whether it is read outside its own sweep
  size_t *index_of;
  Error *error;
} Planner;

static bool is_view(const Node *node) { return op_info(node->op)->kind == KIND_VIEW; }

static bool is_stored_or_shared(const Node *node) {
  return node_is_shared(node) || (node->depends == ON_SEEDS && !is_view(node));
}

static bool joins_sweep(const Node *node) {
  OpKind kind = op_info(node->op)->kind;
  return kind == KIND_ELEMENTWISE || kind == KIND_REDUCTION;
}

static bool in_same_step(const Scheduled *a, const Scheduled *b) {
  return a->extent > 0 && a->extent == b->extent && a->level == b->level &&
         a->node->loop == b->node->loop;
}

static void allocate(Plan *plan, const Node *node, Area area) {
  plan->places[node->id] = (Place){area, plan->sizes[area]};
  plan->sizes[area] += node->length * plan->lanes;
}

// Splits the needed nodes into those that the plan computes and those that it is given.
static bool classify(Planner *planner, const Nodes *roots) {
  Plan *plan = planner->plan;
  bool (*is_given)(const Node *) =
      planner->mode == PLAN_FROM_STORED ? is_stored_or_shared : node_is_shared;
  for (size_t i = 0; i < roots->count; i++) {
    planner->computed[roots->items[i]->id] = planner->escapes[roots->items[i]->id] = true;
    if (planner->mode == PLAN_INTO_STORAGE) allocate(plan, roots->items[i], AREA_STORED);
  }
  graph_mark_needed(planner->graph, planner->computed, is_given);
  for (size_t id = 0; id < planner->graph->nodes.count; id++) {
    const Node *node = planner->graph->nodes.items[id];
    if (!planner->computed[id] || !is_given(node)) continue;
    planner->computed[id] = false;
    if (!LIST_PUSH(node_is_shared(node) ? &plan->shared : &plan->stored, node, planner->error))
      return false;
    if (!node_is_shared(node)) allocate(plan, node, AREA_STORED);
  }
  return true;
}

static size_t level_of(const Planner *planner, const Node *node, size_t highest) {
  if (node->op == OP_LOOP) return highest + 1; // its body may read any node before it
  size_t level = 0;
  for (size_t i = 0; i < node->argument_count; i++) {
    const Node *argument = node->arguments[i];
    if (!planner->computed[argument->id] || argument->loop != node->loop) continue;
    bool fuses = joins_sweep(node) && op_info(argument->op)->kind == KIND_ELEMENTWISE &&
                 argument->length == node_extent(node);
    level = size_max(level, planner->scheduled[argument->id].level + !(fuses || is_view(node)));
  }
  return level;
}

static void assign_levels(Planner *planner) {
  size_t highest = 0;
  for (size_t id = 0; id < planner->graph->nodes.count; id++) {
    const Node *node = planner->graph->nodes.items[id];
    if (!planner->computed[id]) continue;
    Scheduled *entry = &planner->scheduled[id];
    *entry = (Scheduled){node, level_of(planner, node, highest),
                         joins_sweep(node) ? node_extent(node) : 0};
    highest = size_max(highest, entry->level);
    for (size_t i = 0; i < node->argument_count; i++) {
      const Node *argument = node->arguments[i];
      bool needs_lanes = joins_sweep(node) || node->op == OP_LOOP;
      if (planner->computed[argument->id] ? !in_same_step(entry, &planner->scheduled[argument->id])
                                          : needs_lanes)
        planner->escapes[argument->id] = true;
    }
  }
}

static bool assign_places(Planner *planner) {
  Plan *plan = planner->plan;
  for (size_t id = 0; id < planner->graph->nodes.count; id++) {
    const Node *node = planner->graph->nodes.items[id];
    Place *place = &plan->places[id];
    if (!planner->escapes[id] || place->area != AREA_NONE) continue;
    if (node_is_shared(node)) {
      allocate(plan, node, AREA_SHARED);
      if (!LIST_PUSH(&plan->broadcast, node, planner->error)) return false;
    } else if (is_view(node)) {
      *place = plan->places[node->arguments[0]->id];
      place->offset += node->detail.offset * plan->lanes;
    } else {
      allocate(plan, node, AREA_SCRATCH);
    }
  }
  return true;
}

static int compare_scheduled(const void *first, const void *second) {
  const Scheduled *a = first;
  const Scheduled *b = second;
  if (a->level != b->level) return a->level < b->level ? -1 : 1;
  if (a->extent != b->extent) return a->extent < b->extent ? -1 : 1;
  return a->node->id < b->node->id ? -1 : 1;
}

// The nodes of a loop's body, or of the top level, in the order in which they run.
static bool schedule(Planner *planner, const Node *loop, Nodes *order) {
  if (!graph_region(planner->graph, planner->computed, loop, order, planner->error)) return false;
  Scheduled *entries = ARENA_NEW(&planner->arena, Scheduled, order->count, planner->error);
  if (!entries) return false;
  for (size_t i = 0; i < order->count; i++) entries[i] = planner->scheduled[order->items[i]->id];
  qsort(entries, order->count, sizeof *entries, compare_scheduled);
  for (size_t i = 0; i < order->count; i++) order->items[i] = entries[i].node;
  return true;
}

static double cost_of(const Node *node) {
  unsigned traits = op_info(node->op)->traits;
  if (node->op == OP_POWER_SUMS) return COST_EXPENSIVE * (double)node->length;
  if (node->op == OP_CONCAT || traits & TRAIT_CHEAP) return COST_CHEAP * (double)node_extent(node);
  if (traits & TRAIT_EXPENSIVE && !node_is_draw_of_one_law(node))
    return COST_EXPENSIVE * (double)node->length;
  size_t touched =
      joins_sweep(node) ? node->length : size_max(node->length, node->arguments[0]->length);
  return COST_USUAL * (double)touched;
}

static void reserve_lane_room(Plan *plan, const Node *node) {
  size_t total = node->length;
  for (size_t i = 0; i < node->argument_count; i++) total += node->arguments[i]->length;
  plan->lane_room = size_max(plan->lane_room, total + op_scratch(node->op, total));
  plan->lane_arity = size_max(plan->lane_arity, node->argument_count);
}

static bool add_steps(Planner *planner, const Node *loop, double repeats, const Step **link);

static bool fill_step(Planner *planner, const Node *const *nodes, size_t count, double repeats,
                      Step *step) {
  Plan *plan = planner->plan;
  step->node = joins_sweep(nodes[0]) ? NULL : nodes[0];
  if (nodes[0]->op == OP_LOOP)
    return add_steps(planner, nodes[0], repeats * USUAL_ITERATIONS, &step->body);
  for (size_t i = 0; i < count; i++) plan->cost += repeats * cost_of(nodes[i]);
  if (node_extent(nodes[0]) == 1) plan->batch_cost += repeats * COST_OF_STARTING * (double)count;
  if (!step->node)
    return plan_fuse(plan, nodes, count, planner->index_of, &step->sweep, planner->error);
  reserve_lane_room(plan, step->node);
  return true;
}

static bool add_steps(Planner *planner, const Node *loop, double repeats, const Step **link) {
  Nodes order = {0};
  bool ok = schedule(planner, loop, &order);
  for (size_t first = 0, end = 0; ok && first < order.count; first = end) {
    const Scheduled *head = &planner->scheduled[order.items[first]->id];
    for (end = first + 1; end < order.count; end++)
      if (!in_same_step(head, &planner->scheduled[order.items[end]->id])) break;
    if (is_view(head->node)) continue;
    Step *step = ARENA_NEW(&planner->plan->arena, Step, 1, planner->error);
    ok = step && fill_step(planner, order.items + first, end - first, repeats, step);
    *link = step;
    if (ok) link = &step->next;
  }
  free(order.items);
  return ok;
}

bool plan_build(Plan *plan, const Graph *graph, const Nodes *roots, PlanMode mode, size_t lanes,
                Error *error) {
  size_t count = graph->nodes.count;
  plan->lanes = lanes;
  plan->places = ARENA_NEW(&plan->arena, Place, count, error);
  Planner planner = {.plan = plan, .graph = graph, .mode = mode, .error = error};
  planner.computed = ARENA_NEW(&planner.arena, bool, count, error);
  planner.escapes = ARENA_NEW(&planner.arena, bool, count, error);
  planner.scheduled = ARENA_NEW(&planner.arena, Scheduled, count, error);
  planner.index_of = ARENA_NEW(&planner.arena, size_t, count, error);
  bool ok = plan->places && !planner.arena.failed && classify(&planner, roots);
  if (ok) assign_levels(&planner);
  ok = ok && assign_places(&planner) && add_steps(&planner, NULL, 1, &plan->first);
  arena_free(&planner.arena);
  return ok;
}

void plan_free(Plan *plan) {
  arena_free(&plan->arena);
  free(plan->shared.items);
  free(plan->broadcast.items);
  free(plan->stored.items);
  free(plan->inverted.items);
  *plan = (Plan){0};
}
