// Forward differentiation, one coordinate at a time. Shared subtrees and the dropping of zeros make
// the result about what one would write by hand.
#include "tree/derivative.h"

#include <math.h>

// A node's tangent is its rate of change along the coordinate. It may be one number that spreads.
//
// Most of a loss is an element-wise function of one anchor, such as a linear predictor. Its slope
// in that anchor is the same for every coordinate, so it is built once, and scales each tangent.
typedef struct Rates {
  const Node *tangent;
  const Node *anchor, *slope; // NULL if the node does not vary with the variable at all
} Rates;

typedef struct Pass {
  Graph *graph;
  Rates *rates; // by id, for the nodes that existed when the pass began
  const Node *zero;
} Pass;

static const Node *number(const Pass *pass, double x) { return graph_number(pass->graph, x); }

static const Node *unary(const Pass *pass, Op op, const Node *x) {
  return graph_unary(pass->graph, op, x);
}

static const Node *binary(const Pass *pass, Op op, const Node *x, const Node *y) {
  if (op == OP_MULTIPLY && (x == pass->zero || y == pass->zero)) return pass->zero;
  return graph_binary(pass->graph, op, x, y);
}

static const Node *times(const Pass *pass, const Node *x, const Node *y) {
  return binary(pass, OP_MULTIPLY, x, y);
}

static const Node *reciprocal(const Pass *pass, const Node *x) {
  return binary(pass, OP_DIVIDE, number(pass, 1), x);
}

static const Node *tangent(const Pass *pass, const Node *node, size_t k) {
  const Node *known = pass->rates[node->arguments[k]->id].tangent;
  return known ? known : pass->zero;
}

static const Node *slope(const Pass *pass, const Node *node, size_t k) {
  const Node *known = pass->rates[node->arguments[k]->id].slope;
  return known ? known : pass->zero;
}

static const Node *full_tangent(const Pass *pass, const Node *node, size_t k) {
  return graph_spread(pass->graph, tangent(pass, node, k), node->arguments[k]->length);
}

// A step that is small on the scale over which the function bends.
static const Node *difference_step(const Pass *pass, const Node *node, size_t k) {
  const double relative_step = 0x1p-12;
  const double least_scale = 1e-2;
  bool has_scale = (node->op == OP_DENSITY || node->op == OP_DISTRIBUTION) &&
                   node->detail.family <= FAMILY_LAPLACE;
  const Node *scale = has_scale ? node->arguments[2]
                                : binary(pass, OP_ADD, unary(pass, OP_ABS, node->arguments[k]),
                                         number(pass, least_scale));
  return times(pass, scale, number(pass, relative_step));
}

// The five-point central difference, good to about eleven digits, for operations without a rule.
static const Node *numerical_partial(const Pass *pass, const Node *node, size_t k) {
  static const double stencil[][2] = {{-2, 1}, {-1, -8}, {1, 8}, {2, -1}};
  const Node *step = difference_step(pass, node, k);
  const Node *arguments[OP_MAX_ELEMENTWISE_ARGUMENTS];
  for (size_t i = 0; i < node->argument_count; i++) arguments[i] = node->arguments[i];
  const Node *total = pass->zero;
  for (size_t i = 0; i < COUNT_OF(stencil); i++) {
    const Node *shift = times(pass, step, number(pass, stencil[i][0]));
    arguments[k] = binary(pass, OP_ADD, node->arguments[k], shift);
    const Node *f = graph_map(pass->graph, node->op, arguments, node->argument_count, node->detail);
    total = binary(pass, OP_ADD, total, times(pass, f, number(pass, stencil[i][1])));
  }
  return binary(pass, OP_DIVIDE, total, times(pass, step, number(pass, 12)));
}

static const Node *power_partial(const Pass *pass, const Node *node, size_t k) {
  const Node *x = node->arguments[0];
  const Node *y = node->arguments[1];
  if (k == 1) return times(pass, node, unary(pass, OP_LOG, x));
  return times(pass, y, binary(pass, OP_POWER, x, binary(pass, OP_SUBTRACT, y, number(pass, 1))));
}

// The derivative of an element-wise node in its argument k.
static const Node *partial(const Pass *pass, const Node *node, size_t k) {
  const Node *x = node->arguments[0];
  const Node *y = node->arguments[node->argument_count > 1];
  const Node *one = number(pass, 1);
  switch (node->op) {
  case OP_ADD: return one;
  case OP_SUBTRACT: return k == 0 ? one : number(pass, -1);
  case OP_NEGATE: return number(pass, -1);
  case OP_MULTIPLY:
  case OP_MULTIPLY_ADD: return k == 2 ? one : node->arguments[1 - k];
  case OP_DIVIDE:
    return times(pass, reciprocal(pass, y), k == 0 ? one : unary(pass, OP_NEGATE, node));
  case OP_SQUARE: return times(pass, number(pass, 2), x);
  case OP_POWER: return power_partial(pass, node, k);
  case OP_MODULO:
    return k == 0 ? one
                  : unary(pass, OP_NEGATE, unary(pass, OP_FLOOR, binary(pass, OP_DIVIDE, x, y)));
  case OP_REQUIRE: return k == 0 ? one : pass->zero;
  case OP_CLAMP: return binary(pass, OP_EQUAL, node, x);
  case OP_PMIN:
  case OP_PMAX: return binary(pass, k == 0 ? OP_EQUAL : OP_NOT_EQUAL, node, x);
  case OP_ABS: return unary(pass, OP_SIGN, x);
  case OP_SQRT: return binary(pass, OP_DIVIDE, number(pass, 0.5), node);
  case OP_EXP: return node;
  case OP_EXPM1: return unary(pass, OP_EXP, x);
  case OP_LOG: return reciprocal(pass, x);
  case OP_LOG1P: return reciprocal(pass, binary(pass, OP_ADD, one, x));
  case OP_EXPIT: return times(pass, node, binary(pass, OP_SUBTRACT, one, node));
  case OP_SOFTPLUS: return unary(pass, OP_EXP, binary(pass, OP_SUBTRACT, x, node)); // expit(x)
  case OP_SIN: return unary(pass, OP_COS, x);
  case OP_COS: return unary(pass, OP_NEGATE, unary(pass, OP_SIN, x));
  case OP_SINH: return unary(pass, OP_COSH, x);
  case OP_COSH: return unary(pass, OP_SINH, x);
  case OP_TANH: return binary(pass, OP_SUBTRACT, one, unary(pass, OP_SQUARE, node));
  case OP_ATAN: return reciprocal(pass, binary(pass, OP_ADD, one, unary(pass, OP_SQUARE, x)));
  case OP_LGAMMA: return unary(pass, OP_DIGAMMA, x);
  default: return numerical_partial(pass, node, k);
  }
}

// The node's tangent from its arguments' tangents, or its slope from their slopes.
static const Node *chain_rule(const Pass *pass, const Node *node,
                              const Node *(*rate)(const Pass *, const Node *, size_t)) {
  if (node->op == OP_SELECT)
    return graph_ternary(pass->graph, OP_SELECT, node->arguments[0], rate(pass, node, 1),
                         rate(pass, node, 2));
  const Node *total = pass->zero;
  for (size_t k = 0; k < node->argument_count; k++)
    if (rate(pass, node, k) != pass->zero)
      total = binary(pass, OP_ADD, total, times(pass, partial(pass, node, k), rate(pass, node, k)));
  return total;
}

// The node's own operation on other arguments.
static const Node *again(const Pass *pass, const Node *node, const Node *x, const Node *y,
                         const Node *z) {
  return graph_apply(pass->graph, node->op, (const Node *[]){x, y, z}, node->argument_count,
                     node->length, node->detail);
}

static const Node *concat_tangent(const Pass *pass, const Node *node) {
  const Node **parts = memory_raw(node->argument_count, sizeof *parts, pass->graph->error);
  if (!parts) return NULL;
  for (size_t k = 0; k < node->argument_count; k++) parts[k] = full_tangent(pass, node, k);
  const Node *result = graph_concat(pass->graph, parts, node->argument_count);
  free(parts);
  return result;
}

static const Node *product_with_tangent(const Pass *pass, const Node *node, const Node *right) {
  if (tangent(pass, node, 0) == pass->zero) return pass->zero;
  return graph_apply(pass->graph, OP_MATRIX_PRODUCT,
                     (const Node *[]){full_tangent(pass, node, 0), right}, 2, node->length,
                     node->detail);
}

// d det(A) = det(A) trace(A^-1 dA), by Jacobi's formula.
static const Node *determinant_tangent(const Pass *pass, const Node *node) {
  size_t size = node->detail.size;
  const Node *arguments[] = {node->arguments[0], full_tangent(pass, node, 0)};
  const Node *ratio = graph_apply(pass->graph, OP_SOLVE, arguments, 2, size * size, node->detail);
  const Node *trace = pass->zero;
  for (size_t i = 0; i < size; i++)
    trace = binary(pass, OP_ADD, trace, graph_slice(pass->graph, ratio, i * size + i, 1));
  return times(pass, node, trace);
}

static const Node *reduction_tangent(const Pass *pass, const Node *node) {
  const Node *x = node->arguments[0];
  const Node *dx = full_tangent(pass, node, 0);
  if (node->op == OP_SUM) return unary(pass, OP_SUM, dx);
  if (node->op == OP_PRODUCT)
    return times(pass, node, unary(pass, OP_SUM, binary(pass, OP_DIVIDE, dx, x)));
  if (node->op == OP_VARIANCE) {
    const Node *mean =
        binary(pass, OP_DIVIDE, unary(pass, OP_SUM, x), number(pass, (double)x->length));
    const Node *moment = unary(pass, OP_SUM, times(pass, binary(pass, OP_SUBTRACT, x, mean), dx));
    return times(pass, moment, number(pass, 2 / ((double)x->length - 1)));
  }
  const Node *is_extreme = binary(pass, OP_EQUAL, x, node);
  return binary(pass, OP_DIVIDE, unary(pass, OP_SUM, times(pass, is_extreme, dx)),
                unary(pass, OP_SUM, is_extreme));
}

static const Node *whole_tangent(const Pass *pass, const Node *node) {
  const Node *x = node->arguments[0];
  const Node *y = node->arguments[node->argument_count > 1];
  switch (node->op) {
  case OP_CONCAT: return concat_tangent(pass, node);
  case OP_VARIABLE: return tangent(pass, node, 0);
  case OP_SLICE:
  case OP_GATHER:
  case OP_CUMSUM: return again(pass, node, full_tangent(pass, node, 0), y, NULL);
  case OP_SCATTER: return again(pass, node, full_tangent(pass, node, 0), y, tangent(pass, node, 2));
  case OP_CUMPROD:
    return times(pass, node,
                 unary(pass, OP_CUMSUM, binary(pass, OP_DIVIDE, tangent(pass, node, 0), x)));
  case OP_SORT:
    return graph_gather(pass->graph, full_tangent(pass, node, 0),
                        binary(pass, OP_SUBTRACT, unary(pass, OP_ORDER, x), number(pass, 1)));
  case OP_MATRIX_PRODUCT:
    return binary(pass, OP_ADD, product_with_tangent(pass, node, y),
                  again(pass, node, x, full_tangent(pass, node, 1), NULL));
  case OP_SOLVE:
    return again(pass, node, x,
                 binary(pass, OP_SUBTRACT, full_tangent(pass, node, 1),
                        product_with_tangent(pass, node, node)),
                 NULL);
  case OP_DETERMINANT: return determinant_tangent(pass, node);
  default:
    error_at(pass->graph->error, node->span, "cannot differentiate through %s",
             node->op == OP_LOOP ? "a loop whose length depends on the variable" : "this");
    return NULL;
  }
}

static const Node *tangent_of(const Pass *pass, const Node *node) {
  bool moves = false;
  for (size_t k = 0; k < node->argument_count; k++) moves |= tangent(pass, node, k) != pass->zero;
  OpKind kind = op_info(node->op)->kind;
  if (!moves) return pass->zero;
  if (kind == KIND_ELEMENTWISE) return chain_rule(pass, node, tangent);
  return kind == KIND_REDUCTION ? reduction_tangent(pass, node) : whole_tangent(pass, node);
}

// The one anchor through which all of a node's dependence passes, else the node itself; or NULL.
static const Node *anchor_of(const Pass *pass, const Node *node) {
  const Node *anchor = NULL;
  for (size_t k = 0; k < node->argument_count; k++) {
    const Node *other = pass->rates[node->arguments[k]->id].anchor;
    if (other) anchor = !anchor || anchor == other ? other : node;
  }
  const OpInfo *info = op_info(node->op);
  if (!anchor || info->traits & TRAIT_STEP) return NULL;
  return info->kind == KIND_ELEMENTWISE ? anchor : node;
}

static Rates rates_of(const Pass *pass, const Node *node) {
  const Node *anchor = anchor_of(pass, node);
  if (!anchor) return (Rates){.tangent = pass->zero};
  if (anchor == node) return (Rates){tangent_of(pass, node), node, number(pass, 1)};
  const Node *own_slope = chain_rule(pass, node, slope);
  return (Rates){own_slope ? times(pass, own_slope, pass->rates[anchor->id].tangent) : NULL, anchor,
                 own_slope};
}

static const Node *unit_vector(Graph *graph, size_t length, size_t coordinate) {
  double *values = memory_zeroed(length, sizeof *values, graph->error);
  if (!values) return NULL;
  values[coordinate] = 1;
  const Node *node = graph_constant(graph, values, length);
  free(values);
  return node;
}

// The derivatives of some single numbers along one coordinate of the variable.
static bool differentiate(Graph *graph, const Node *const *roots, size_t count,
                          const Node *variable, size_t coordinate, const Node **results) {
  Arena arena = {0};
  size_t existing = graph->nodes.count;
  bool *needed = ARENA_NEW(&arena, bool, existing, graph->error);
  Pass pass = {graph, ARENA_NEW(&arena, Rates, existing, graph->error), NULL};
  bool ok = needed && pass.rates;
  if (ok) {
    for (size_t i = 0; i < count; i++) needed[roots[i]->id] = true;
    graph_mark_needed(graph, needed, NULL);
    pass.zero = graph_number(graph, 0);
    Rates own = {unit_vector(graph, variable->length, coordinate), variable, number(&pass, 1)};
    pass.rates[variable->id] = own;
    ok = pass.zero && own.tangent && own.slope;
  }
  for (size_t id = variable->id + 1; ok && id < existing; id++) {
    if (!needed[id]) continue;
    Rates rates = pass.rates[id] = rates_of(&pass, graph->nodes.items[id]);
    ok = rates.tangent && (rates.slope || !rates.anchor);
  }
  for (size_t i = 0; ok && i < count; i++)
    results[i] = pass.rates[roots[i]->id].tangent ? pass.rates[roots[i]->id].tangent : pass.zero;
  arena_free(&arena);
  return ok;
}

bool graph_differentiate(Graph *graph, const Node *f, const Node *variable, Derivatives *result) {
  size_t n = variable->length;
  const Node **gradient = memory_zeroed(n + n * n, sizeof *gradient, graph->error);
  if (!gradient) return false;
  const Node **hessian = gradient + n;
  bool ok = true;
  for (size_t i = 0; ok && i < n; i++) {
    ok = differentiate(graph, &f, 1, variable, i, &gradient[i]) &&
         differentiate(graph, gradient, i + 1, variable, i, &hessian[i * n]);
    for (size_t j = 0; j < i; j++) hessian[j * n + i] = hessian[i * n + j];
  }
  if (ok)
    *result = (Derivatives){graph_concat(graph, gradient, n), graph_concat(graph, hessian, n * n)};
  free(gradient);
  return ok && result->gradient && result->hessian;
}
