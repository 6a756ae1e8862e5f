// Making nodes: each exists once, and one whose arguments are constants is a constant.
#include "tree/graph.h"

#include <string.h>

// Of a long constant, only this many elements are hashed.
enum { HASHED_ELEMENTS = 16, FIRST_SLOT_COUNT = 128 };

void graph_free(Graph *graph) {
  arena_free(&graph->arena);
  free(graph->nodes.items);
  free(graph->slots);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29);
}

static uint64_t hash_of(const Node *node) {
  uint64_t hash = mix(mix(node->op, node->length), node->detail.offset);
  for (size_t i = 0; i < node->argument_count; i++) hash = mix(hash, node->arguments[i]->id);
  for (size_t i = 0; node->constant && i < node->length; i += 1 + node->length / HASHED_ELEMENTS) {
    uint64_t bits = 0;
    memcpy(&bits, &node->constant[i], sizeof bits);
    hash = mix(hash, bits);
  }
  return hash;
}

static bool same_detail(const Detail *a, const Detail *b) {
  return a->offset == b->offset && a->size == b->size && a->family == b->family &&
         a->upper_tail == b->upper_tail && a->log == b->log &&
         (a->message && b->message ? strcmp(a->message, b->message) == 0
                                   : a->message == b->message);
}

static bool same_bytes(const void *a, const void *b, size_t count, size_t size) {
  return count == 0 || memcmp(a, b, count * size) == 0;
}

// Two draws never match, because they read different seed columns.
static bool are_twins(const Node *a, const Node *b) {
  return a->op == b->op && a->length == b->length && a->argument_count == b->argument_count &&
         same_detail(&a->detail, &b->detail) &&
         same_bytes(a->arguments, b->arguments, a->argument_count, sizeof *a->arguments) &&
         (a->op != OP_CONSTANT || same_bytes(a->constant, b->constant, a->length, sizeof(double)));
}

static const Node **find_slot(const Node **slots, size_t slot_count, const Node *node) {
  size_t at = hash_of(node) % slot_count;
  while (slots[at] && !are_twins(slots[at], node)) at = (at + 1) % slot_count;
  return &slots[at];
}

static bool reserve_slot(Graph *graph) {
  if (2 * graph->nodes.count < graph->slot_count) return true;
  size_t slot_count = size_max(FIRST_SLOT_COUNT, 4 * graph->nodes.count);
  const Node **slots = memory_zeroed(slot_count, sizeof *slots, graph->error);
  if (!slots) return false;
  for (size_t i = 0; i < graph->slot_count; i++)
    if (graph->slots[i]) *find_slot(slots, slot_count, graph->slots[i]) = graph->slots[i];
  free(graph->slots);
  graph->slots = slots;
  graph->slot_count = slot_count;
  return true;
}

static const Node *innermost_loop(const Graph *graph, unsigned depends) {
  for (size_t depth = graph->loop_depth; depth-- > 0;)
    if (depends & ((unsigned)ON_LOOP << depth)) return graph->open_loops[depth];
  return NULL;
}

// Copies the draft, and all that it points at, into the graph.
static Node *append(Graph *graph, const Node *draft) {
  if (graph->nodes.count >= GRAPH_MAX_NODES) {
    error_set(graph->error, "the model is past the limit of %d operations", GRAPH_MAX_NODES);
    error_help(graph->error, "a loop is unrolled; work on whole vectors instead");
    return NULL;
  }
  Arena *arena = &graph->arena;
  Node *node = arena_copy(arena, draft, 1, sizeof *draft, graph->error);
  if (!node) return NULL;
  node->id = graph->nodes.count;
  node->span = graph->span;
  node->loop = innermost_loop(graph, node->depends);
  node->arguments = arena_copy(arena, draft->arguments, draft->argument_count,
                               sizeof *draft->arguments, graph->error);
  if (draft->op == OP_CONSTANT)
    node->constant =
        arena_copy(arena, draft->constant, draft->length, sizeof(double), graph->error);
  const char *message = draft->detail.message;
  if (message) node->detail.message = arena_string(arena, message, strlen(message), graph->error);
  return !arena->failed && LIST_PUSH(&graph->nodes, node, graph->error) ? node : NULL;
}

static const Node *find_or_append(Graph *graph, const Node *draft) {
  if (!reserve_slot(graph)) return NULL;
  const Node **slot = find_slot(graph->slots, graph->slot_count, draft);
  if (!*slot) *slot = append(graph, draft);
  return *slot;
}

const Node *graph_constant(Graph *graph, const double *values, size_t length) {
  return find_or_append(graph, &(Node){.op = OP_CONSTANT, .length = length, .constant = values});
}

const Node *graph_number(Graph *graph, double value) { return graph_constant(graph, &value, 1); }

const Node *graph_input(Graph *graph, size_t offset, size_t length) {
  Node draft = {.op = OP_INPUT, .depends = ON_INPUTS, .length = length, .detail.offset = offset};
  return find_or_append(graph, &draft);
}

const Node *graph_seed(Graph *graph, SeedLaw law, size_t first_column, size_t length) {
  Detail detail = {.offset = first_column, .family = (uint16_t)law};
  return graph_intern(graph, OP_SEED, NULL, 0, length, detail);
}

static bool can_fold(const Node *draft) {
  for (size_t i = 0; i < draft->argument_count; i++)
    if (draft->arguments[i]->op != OP_CONSTANT) return false;
  return op_info(draft->op)->kernel != NULL;
}

// A NaN is left unfolded, so that its cause can still be found if it reaches a release.
static const Node *fold(Graph *graph, const Node *draft) {
  Arena arena = {0};
  size_t total = draft->length;
  Operand *operands = ARENA_NEW(&arena, Operand, draft->argument_count, graph->error);
  for (size_t i = 0; operands && i < draft->argument_count; i++) {
    operands[i] = (Operand){draft->arguments[i]->constant, draft->arguments[i]->length};
    total += operands[i].length;
  }
  double *out =
      ARENA_NEW(&arena, double, draft->length + op_scratch(draft->op, total), graph->error);
  const Node *node = NULL;
  if (operands && out) {
    op_info(draft->op)->kernel(&(Call){operands, draft->argument_count, &draft->detail, out,
                                       draft->length, out + draft->length, NULL});
    node = operand_has_nan(&(Operand){out, draft->length})
               ? find_or_append(graph, draft)
               : graph_constant(graph, out, draft->length);
  }
  arena_free(&arena);
  return node;
}

const Node *graph_intern(Graph *graph, Op op, const Node *const *arguments, size_t count,
                         size_t length, Detail detail) {
  Node draft = {op, .length = length, .arguments = arguments, .argument_count = count,
                .detail = detail};
  if (op == OP_SEED || op == OP_POWER_SUMS) draft.depends = ON_SEEDS;
  for (size_t i = 0; i < count; i++) {
    if (!arguments[i]) return NULL;
    draft.depends |= arguments[i]->depends;
  }
  if (length == 0) return graph_constant(graph, NULL, 0);
  if (op == OP_VARIABLE) return append(graph, &draft);
  return can_fold(&draft) ? fold(graph, &draft) : find_or_append(graph, &draft);
}

const Node *graph_open_loop(Graph *graph, size_t length) {
  if (graph->loop_depth == GRAPH_MAX_LOOP_DEPTH) {
    error_set(graph->error, "loops on symbolic values are nested past the limit of %d",
              GRAPH_MAX_LOOP_DEPTH);
    return NULL;
  }
  unsigned depends = (unsigned)ON_LOOP << graph->loop_depth;
  Node *state = append(graph, &(Node){.op = OP_STATE, .depends = depends, .length = length});
  if (!state) return NULL;
  state->loop = state;
  graph->open_loops[graph->loop_depth++] = state;
  return state;
}

const Node *graph_close_loop(Graph *graph, const Node *initial, const Node *next) {
  const Node *state = graph->open_loops[--graph->loop_depth];
  if (!initial || !next) return NULL;
  const Node *arguments[] = {initial, state, next};
  return append(graph, &(Node){.op = OP_LOOP,
                               .depends = (initial->depends | next->depends) & ~state->depends,
                               .length = state->length,
                               .arguments = arguments,
                               .argument_count = COUNT_OF(arguments)});
}

void graph_mark_needed(const Graph *graph, bool *needed, bool (*is_given)(const Node *)) {
  for (size_t id = graph->nodes.count; id-- > 0;) {
    const Node *node = graph->nodes.items[id];
    if (!needed[id] || (is_given && is_given(node))) continue;
    for (size_t i = 0; i < node->argument_count; i++) needed[node->arguments[i]->id] = true;
  }
}

bool graph_region(const Graph *graph, const bool *needed, const Node *loop, Nodes *region,
                  Error *error) {
  const Node *state = loop ? loop->arguments[1] : NULL;
  size_t end = loop ? loop->id : graph->nodes.count;
  for (size_t id = state ? state->id + 1 : 0; id < end; id++) {
    const Node *node = graph->nodes.items[id];
    if (needed[id] && node->loop == state && !LIST_PUSH(region, node, error)) return false;
  }
  return true;
}
