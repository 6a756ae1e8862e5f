#include "tree/piecewise.h"

#include <math.h>

static bool is_comparison(Op op) { return op >= OP_LESS && op <= OP_GREATER_EQUAL; }

size_t piecewise_cuts(Op op) {
  if (op == OP_CLAMP) return 2;
  return is_comparison(op) || op == OP_PMIN || op == OP_PMAX || op == OP_ABS;
}

size_t piecewise_degree(Op op, const size_t *degrees, size_t count) {
  const size_t impossible = SORTED_MAX_DEGREE + 1;
  size_t highest = 0;
  for (size_t k = 0; k < count; k++) highest = size_max(highest, degrees[k]);
  if (piecewise_cuts(op) > 0) return highest > 1 ? impossible : is_comparison(op) ? 0 : highest;
  switch (op) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_NEGATE: return highest;
  case OP_MULTIPLY:
  case OP_MULTIPLY_ADD: return size_max(degrees[0] + degrees[1], highest);
  case OP_SQUARE: return 2 * highest;
  case OP_DIVIDE: return degrees[1] == 0 ? highest : impossible;
  case OP_SELECT: return degrees[0] == 0 ? highest : impossible;
  default: return highest == 0 ? 0 : impossible; // any function of steps is a step
  }
}

static const Node *whole_line(Graph *graph) {
  return graph_constant(graph, (const double[]){-INFINITY, INFINITY}, 2);
}

Piecewise piecewise_identity(Graph *graph) {
  return (Piecewise){whole_line(graph), 1, {graph_number(graph, 0), graph_number(graph, 1)}};
}

Piecewise piecewise_constant(Graph *graph, const Node *value) {
  return (Piecewise){whole_line(graph), 0, {value}};
}

static const Node *lower_ends(Graph *graph, const Node *edges) {
  return edges ? graph_slice(graph, edges, 0, edges->length - 1) : NULL;
}

static const Node *upper_ends(Graph *graph, const Node *edges) {
  return edges ? graph_slice(graph, edges, 1, edges->length - 1) : NULL;
}

static const Node *inner_edges(Graph *graph, const Node *edges) {
  return edges ? graph_slice(graph, edges, 1, edges->length - 2) : NULL;
}

// No standard variate lies further out than this.
static const Node *within_reach(Graph *graph, const Node *z) {
  const double reach = 1e3;
  return graph_ternary(graph, OP_CLAMP, z, graph_number(graph, -reach), graph_number(graph, reach));
}

static const Node *midpoints(Graph *graph, const Node *edges) {
  const Node *ends = within_reach(graph, edges);
  return graph_binary(graph, OP_DIVIDE,
                      graph_binary(graph, OP_ADD, lower_ends(graph, ends), upper_ends(graph, ends)),
                      graph_number(graph, 2));
}

static const Node *with_breaks(Graph *graph, const Node *edges, const Node *breaks) {
  if (!edges || !breaks || breaks->length == 0) return breaks ? edges : NULL;
  return graph_unary(graph, OP_SORT, graph_concat(graph, (const Node *[]){edges, breaks}, 2));
}

// The same function on finer pieces.
static Piecewise refine(Graph *graph, Piecewise f, const Node *edges) {
  if (edges && f.edges && edges != f.edges && f.edges->length > 2) {
    const Node *arguments[] = {midpoints(graph, edges), inner_edges(graph, f.edges)};
    const Node *pieces =
        graph_apply(graph, OP_COUNT_BELOW, arguments, 2, edges->length - 1, (Detail){0});
    for (size_t k = 0; k <= f.degree; k++)
      if (f.coefficients[k] && f.coefficients[k]->length > 1)
        f.coefficients[k] = graph_gather(graph, f.coefficients[k], pieces);
  }
  f.edges = edges;
  return f;
}

static const Node *coefficient(Graph *graph, const Piecewise *f, size_t k) {
  return k <= f->degree ? f->coefficients[k] : graph_number(graph, 0);
}

static Piecewise by_coefficient(Graph *graph, Op op, const Piecewise *f, const Piecewise *g) {
  Piecewise result = {f->edges, size_max(f->degree, g->degree), {0}};
  for (size_t k = 0; k <= result.degree; k++)
    result.coefficients[k] = graph_binary(graph, op, coefficient(graph, f, k),
                                          coefficient(graph, g, op == OP_DIVIDE ? 0 : k));
  return result;
}

static Piecewise product(Graph *graph, const Piecewise *f, const Piecewise *g) {
  Piecewise result = {f->edges, f->degree + g->degree, {0}};
  for (size_t k = 0; k <= result.degree; k++) result.coefficients[k] = graph_number(graph, 0);
  for (size_t i = 0; i <= f->degree; i++)
    for (size_t j = 0; j <= g->degree; j++)
      result.coefficients[i + j] =
          graph_binary(graph, OP_ADD, result.coefficients[i + j],
                       graph_binary(graph, OP_MULTIPLY, f->coefficients[i], g->coefficients[j]));
  return result;
}

static Piecewise choose(Graph *graph, const Node *test, const Piecewise *yes, const Piecewise *no) {
  Piecewise result = {yes->edges, size_max(yes->degree, no->degree), {0}};
  for (size_t k = 0; k <= result.degree; k++)
    result.coefficients[k] = graph_ternary(graph, OP_SELECT, test, coefficient(graph, yes, k),
                                           coefficient(graph, no, k));
  return result;
}

static const Node *linear_at(Graph *graph, const Piecewise *f, const Node *z) {
  return graph_binary(graph, OP_ADD, f->coefficients[0],
                      graph_binary(graph, OP_MULTIPLY, coefficient(graph, f, 1), z));
}

// Breaks the pieces of two linear functions where they cross. A piece in which they do not gets a
// break at its lower end, which changes nothing and costs no search.
static const Node *cut_at_crossings(Graph *graph, const Node *edges, const Piecewise *f,
                                    const Piecewise *g) {
  Piecewise gap = by_coefficient(graph, OP_SUBTRACT, g, f);
  if (gap.degree == 0) return edges;
  const Node *root = graph_unary(
      graph, OP_NEGATE, graph_binary(graph, OP_DIVIDE, gap.coefficients[0], gap.coefficients[1]));
  const Node *lower = lower_ends(graph, f->edges);
  root = graph_ternary(graph, OP_SELECT, graph_unary(graph, OP_IS_NAN, root), lower, root);
  root = graph_binary(graph, OP_PMAX,
                      graph_binary(graph, OP_PMIN, root, upper_ends(graph, f->edges)), lower);
  return with_breaks(graph, edges, root);
}

// f if `f test g` holds, else g, for functions that do not cross within a piece.
static Piecewise extreme(Graph *graph, Op test, const Piecewise *f, const Piecewise *g) {
  const Node *z = midpoints(graph, f->edges);
  return choose(graph, graph_binary(graph, test, linear_at(graph, f, z), linear_at(graph, g, z)), f,
                g);
}

static Piecewise apply_with_cuts(Graph *graph, Op op, Piecewise *parts, size_t count) {
  const Node *edges = parts[0].edges;
  for (size_t k = 1; k < count; k++) edges = cut_at_crossings(graph, edges, &parts[0], &parts[k]);
  for (size_t k = 0; k < count; k++) parts[k] = refine(graph, parts[k], edges);
  if (is_comparison(op)) {
    const Node *z = midpoints(graph, edges);
    return (Piecewise){
        edges,
        0,
        {graph_binary(graph, op, linear_at(graph, &parts[0], z), linear_at(graph, &parts[1], z))}};
  }
  Piecewise result = extreme(graph, op == OP_PMIN ? OP_LESS : OP_GREATER, &parts[0], &parts[1]);
  return op == OP_CLAMP ? extreme(graph, OP_LESS, &result, &parts[2]) : result;
}

// The functions have the same pieces.
static Piecewise apply_aligned(Graph *graph, const Node *node, Piecewise *parts) {
  const Piecewise zero = {parts[0].edges, 0, {graph_number(graph, 0)}};
  if (node->op == OP_ABS) parts[1] = by_coefficient(graph, OP_SUBTRACT, &zero, &parts[0]);
  if (piecewise_cuts(node->op) > 0)
    return apply_with_cuts(graph, node->op, parts, 1 + piecewise_cuts(node->op));
  const Node *steps[OP_MAX_ELEMENTWISE_ARGUMENTS];
  switch (node->op) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_DIVIDE: return by_coefficient(graph, node->op, &parts[0], &parts[1]);
  case OP_NEGATE: return by_coefficient(graph, OP_SUBTRACT, &zero, &parts[0]);
  case OP_SQUARE: return product(graph, &parts[0], &parts[0]);
  case OP_MULTIPLY: return product(graph, &parts[0], &parts[1]);
  case OP_MULTIPLY_ADD:
    parts[0] = product(graph, &parts[0], &parts[1]);
    return by_coefficient(graph, OP_ADD, &parts[0], &parts[2]);
  case OP_SELECT: return choose(graph, parts[0].coefficients[0], &parts[1], &parts[2]);
  default:
    for (size_t k = 0; k < node->argument_count; k++) steps[k] = parts[k].coefficients[0];
    return (Piecewise){
        zero.edges, 0, {graph_map(graph, node->op, steps, node->argument_count, node->detail)}};
  }
}

Piecewise piecewise_apply(Graph *graph, const Node *node, Piecewise *parts) {
  const Node *edges = parts[0].edges;
  for (size_t k = 1; edges && k < node->argument_count; k++)
    if (parts[k].edges != edges)
      edges = edges->length == 2 ? parts[k].edges
                                 : with_breaks(graph, edges, inner_edges(graph, parts[k].edges));
  for (size_t k = 0; k < node->argument_count; k++) parts[k] = refine(graph, parts[k], edges);
  return apply_aligned(graph, node, parts);
}

// An empty piece counts for nothing, even if the function is undefined there.
const Node *piecewise_sum(Graph *graph, const Piecewise *f, const Node *draw, size_t degree) {
  if (!f->edges) return NULL;
  size_t count = f->edges->length;
  Detail detail = {
      .offset = draw->detail.offset, .size = draw->length, .family = draw->detail.family};
  const Node *sums = graph_intern(graph, OP_POWER_SUMS, &f->edges, 1, count * (degree + 1), detail);
  const Node *zero = graph_number(graph, 0);
  const Node *by_piece = zero;
  const Node *occupied = NULL;
  for (size_t k = 0; k <= f->degree; k++) {
    const Node *below = graph_slice(graph, sums, k * count, count);
    const Node *within =
        graph_binary(graph, OP_SUBTRACT, upper_ends(graph, below), lower_ends(graph, below));
    if (k == 0) occupied = within;
    by_piece = graph_binary(graph, OP_ADD, by_piece,
                            graph_binary(graph, OP_MULTIPLY, f->coefficients[k], within));
  }
  return graph_unary(graph, OP_SUM, graph_ternary(graph, OP_SELECT, occupied, by_piece, zero));
}

const Node *piecewise_variance(Graph *graph, const Piecewise *f, const Node *draw, size_t degree) {
  double n = (double)draw->length;
  const Node *sum = piecewise_sum(graph, f, draw, degree);
  Piecewise mean = {f->edges, 0, {graph_binary(graph, OP_DIVIDE, sum, graph_number(graph, n))}};
  Piecewise gap = by_coefficient(graph, OP_SUBTRACT, f, &mean);
  Piecewise square = product(graph, &gap, &gap);
  const Node *variance = graph_binary(graph, OP_DIVIDE, piecewise_sum(graph, &square, draw, degree),
                                      graph_number(graph, n - 1));
  return graph_binary(graph, OP_PMAX, variance, graph_number(graph, 0));
}
