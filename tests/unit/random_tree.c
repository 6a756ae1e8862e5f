#include "random_tree.h"

#include <math.h>

enum { STEPS = 30, POOL_SIZE = 200, LONGEST = 64 };

typedef struct Maker {
  Graph *graph;
  Stream stream;
  size_t length, columns;
  bool verbatim;
  const Node *pool[POOL_SIZE];
  size_t count;
} Maker;

static size_t below(Maker *maker, size_t limit) {
  return (size_t)(stream_uniform(&maker->stream) * (double)limit);
}

static const Node *whole(Maker *maker, Op op, const Node *const *arguments, size_t count,
                         size_t length, Detail detail) {
  return (maker->verbatim ? graph_intern : graph_apply)(maker->graph, op, arguments, count, length,
                                                        detail);
}

static const Node *map(Maker *maker, Op op, const Node *x, const Node *y, const Node *z) {
  const Node *arguments[] = {x, y, z};
  size_t count = z ? 3 : y ? 2 : 1;
  size_t length = 1;
  for (size_t i = 0; op_info(op)->kind != KIND_REDUCTION && i < COUNT_OF(arguments); i++)
    if (arguments[i]) length = size_max(length, arguments[i]->length);
  return whole(maker, op, arguments, count, length, (Detail){0});
}

static const Node *number(Maker *maker, double x) { return graph_number(maker->graph, x); }

static const Node *seeds(Maker *maker, SeedLaw law, size_t length) {
  maker->columns += length;
  return graph_seed(maker->graph, law, maker->columns - length, length);
}

// Recent nodes are the likeliest, which makes for long chains.
static const Node *pick(Maker *maker) {
  return maker->pool[maker->count - 1 - below(maker, below(maker, maker->count) + 1)];
}

static const Node *pick_long(Maker *maker) {
  return graph_spread(maker->graph, pick(maker), maker->length);
}

// Steps are taken of values with fresh noise in them, so that rounding never decides one.
static const Node *noisy(Maker *maker, const Node *x) {
  return map(maker, OP_ADD, x, seeds(maker, SEED_NORMAL, x->length), NULL);
}

static const Node *tame(Maker *maker, const Node *x) {
  return map(maker, OP_PMIN, map(maker, OP_PMAX, x, number(maker, -3), NULL), number(maker, 3),
             NULL);
}

static const Node *positive(Maker *maker, const Node *x) {
  return map(maker, OP_ADD, map(maker, OP_ABS, x, NULL, NULL), number(maker, 0.5), NULL);
}

static const Node *arithmetic(Maker *maker) {
  static const Op binary[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_PMIN, OP_PMAX};
  static const Op unary[] = {OP_NEGATE, OP_SQUARE, OP_EXP,  OP_EXPM1, OP_EXPIT, OP_SOFTPLUS,
                             OP_SIN,    OP_COS,    OP_ATAN, OP_TANH,  OP_COSH};
  static const Op on_positives[] = {OP_SQRT, OP_LOG, OP_LOG1P, OP_LGAMMA};
  const Node *x = pick(maker);
  const Node *y = pick(maker);
  const Node *z = pick(maker);
  switch (below(maker, 7)) {
  case 0: return map(maker, unary[below(maker, COUNT_OF(unary))], x, NULL, NULL);
  case 1:
    return map(maker, on_positives[below(maker, COUNT_OF(on_positives))], positive(maker, x), NULL,
               NULL);
  case 2: return map(maker, OP_DIVIDE, x, positive(maker, y), NULL);
  case 3:
    return map(maker, OP_POWER, positive(maker, x), number(maker, 0.5 * (double)below(maker, 9)),
               NULL);
  case 4: return map(maker, OP_ADD, z, map(maker, OP_MULTIPLY, x, y, NULL), NULL);
  default: return map(maker, binary[below(maker, COUNT_OF(binary))], x, y, NULL);
  }
}

static const Node *steps(Maker *maker) {
  static const Op rounding[] = {OP_FLOOR, OP_CEILING, OP_SIGN};
  const Node *x = noisy(maker, pick(maker));
  const Node *y = pick(maker);
  const Node *z = pick(maker);
  Op comparison = (Op)(OP_LESS + below(maker, OP_NOT_EQUAL - OP_LESS + 1));
  const Node *test =
      below(maker, 2) ? map(maker, comparison, x, y, NULL) : map(maker, comparison, y, x, NULL);
  switch (below(maker, 4)) {
  case 0: return map(maker, rounding[below(maker, COUNT_OF(rounding))], x, NULL, NULL);
  case 1: return map(maker, OP_SELECT, test, y, z);
  case 2:
    return map(maker, below(maker, 2) ? OP_AND : OP_OR, test, map(maker, OP_LESS, x, z, NULL),
               NULL);
  default: return test;
  }
}

static const Node *draw(Maker *maker) {
  FamilyId family = below(maker, 2) ? FAMILY_GAMMA : FAMILY_BINOMIAL;
  const Node *input = graph_input(maker->graph, below(maker, RANDOM_TREE_INPUTS), 1);
  const Node *arguments[] = {seeds(maker, SEED_UNIFORM, maker->length), number(maker, 3),
                             map(maker, OP_DIVIDE, input, number(maker, 2.5), NULL)};
  const Node *x = whole(maker, OP_DRAW, arguments, 3, maker->length, (Detail){.family = family});
  if (below(maker, 2)) return x;
  return map(maker, (Op)(OP_LESS + below(maker, 4)), x, number(maker, 2), NULL);
}

static const Node *rearrangement(Maker *maker) {
  static const Op ops[] = {OP_SORT, OP_RANK, OP_ORDER, OP_CUMSUM, OP_CUMMAX};
  size_t n = maker->length;
  const Node *x = noisy(maker, pick_long(maker));
  const Node *y = pick_long(maker);
  const Node *shuffle =
      map(maker, OP_SUBTRACT, map(maker, OP_ORDER, x, NULL, NULL), number(maker, 1), NULL);
  size_t cut = below(maker, n);
  switch (below(maker, 6)) {
  case 0: return whole(maker, OP_GATHER, (const Node *[]){y, shuffle}, 2, n, (Detail){0});
  case 1: return whole(maker, OP_SCATTER, (const Node *[]){x, shuffle, y}, 3, n, (Detail){0});
  case 2: return whole(maker, OP_MATRIX_PRODUCT, (const Node *[]){x, y}, 2, 1, (Detail){.size = n});
  case 3:
    return whole(maker, OP_HISTOGRAM, (const Node *[]){x, number(maker, -2), number(maker, 2)}, 3,
                 n, (Detail){0});
  case 4:
    return graph_concat(maker->graph,
                        (const Node *[]){graph_slice(maker->graph, x, cut, n - cut),
                                         graph_slice(maker->graph, y, 0, cut)},
                        2);
  default: return map(maker, ops[below(maker, COUNT_OF(ops))], x, NULL, NULL);
  }
}

static const Node *reduction(Maker *maker) {
  static const Op ops[] = {OP_SUM, OP_MIN, OP_MAX, OP_PRODUCT, OP_VARIANCE};
  return map(maker, ops[below(maker, COUNT_OF(ops) - (maker->length == 1))], pick_long(maker), NULL,
             NULL);
}

static void add_nodes(Maker *maker, size_t count, size_t depth);

// Counts down from a number that differs between rows, and may read anything made before it.
static const Node *loop(Maker *maker, size_t depth) {
  Graph *graph = maker->graph;
  const Node *fuel = map(maker, OP_MULTIPLY, seeds(maker, SEED_UNIFORM, 1), number(maker, 4), NULL);
  const Node *one = number(maker, 1);
  const Node *start[] = {map(maker, OP_GREATER, fuel, one, NULL), fuel, pick_long(maker)};
  const Node *initial = graph_concat(graph, start, 3);
  size_t outer_count = maker->count;
  const Node *state = graph_open_loop(graph, initial->length);
  maker->pool[maker->count++] = graph_slice(graph, state, 2, maker->length);
  add_nodes(maker, 3, depth + 1);
  fuel = map(maker, OP_SUBTRACT, graph_slice(graph, state, 1, 1), one, NULL);
  const Node *next[] = {map(maker, OP_GREATER, fuel, one, NULL), fuel, pick_long(maker)};
  maker->count = outer_count;
  return graph_slice(graph, graph_close_loop(graph, initial, graph_concat(graph, next, 3)), 2,
                     maker->length);
}

static void add_nodes(Maker *maker, size_t count, size_t depth) {
  for (size_t i = 0; i < count; i++) {
    size_t choice = below(maker, 16);
    const Node *node = choice < 7                  ? arithmetic(maker)
                       : choice < 9                ? steps(maker)
                       : choice < 12               ? reduction(maker)
                       : choice < 14               ? rearrangement(maker)
                       : choice < 15 || depth == 2 ? draw(maker)
                                                   : loop(maker, depth);
    maker->pool[maker->count++] = tame(maker, node);
  }
}

Outputs random_tree(Graph *graph, uint64_t seed, size_t length, bool verbatim) {
  Maker maker = {.graph = graph, .length = length, .verbatim = verbatim};
  stream_start(&maker.stream, stream_key(seed));
  double covariate[LONGEST];
  for (size_t i = 0; i < length; i++) covariate[i] = sin((double)i);
  maker.pool[maker.count++] = graph_constant(graph, covariate, length);
  maker.pool[maker.count++] = seeds(&maker, SEED_LAPLACE, 1);
  for (size_t i = 0; i < RANDOM_TREE_INPUTS; i++)
    maker.pool[maker.count++] = graph_input(graph, i, 1);
  maker.pool[maker.count++] = tame(&maker, seeds(&maker, SEED_NORMAL, length));
  add_nodes(&maker, STEPS, 0);
  const Node *released[8];
  for (size_t i = 0; i < COUNT_OF(released); i++) released[i] = pick(&maker);
  return (Outputs){graph_concat(graph, released, COUNT_OF(released)), NULL, false};
}
