// Rewrites that make an operation cheaper, applied as each node is built.
#include <math.h>

#include "tree/graph.h"
#include "tree/summarise.h"

// A rule gives the replacement, or sets `applies` to false.
typedef struct Rewrite {
  const Node *node;
  bool applies;
} Rewrite;

static const Rewrite NO_REWRITE = {NULL, false};
static Rewrite rewrite_to(const Node *node) { return (Rewrite){node, true}; }

enum {
  SEARCHED_PARTS = 64,     // a slice looks through a concatenation of at most this many parts
  BINS_BY_COMPARISON = 12, // up to here, a comparison per edge beats finding each element's bin
  BINS_BY_SEED_THRESHOLD = 400, // and up to here, if that also saves computing the elements
};

// Only long products are fused: for one number it gains nothing, and would change exact ties.
static Rewrite rewrite_add(Graph *graph, const Node *x, const Node *y, size_t length) {
  if (node_is_number(x, 0)) return rewrite_to(y);
  if (node_is_number(y, 0)) return rewrite_to(x);
  for (int side = 0; side < 2; side++) {
    const Node *term = side ? x : y;
    const Node *other = side ? y : x;
    if (term->op == OP_MULTIPLY && !node_is_shared(term) && term->length == length && length > 1)
      return rewrite_to(
          graph_ternary(graph, OP_MULTIPLY_ADD, term->arguments[0], term->arguments[1], other));
  }
  return NO_REWRITE;
}

// Adding the negative is the same to the last bit, and other rules know sums.
static Rewrite rewrite_subtract(Graph *graph, const Node *x, const Node *y) {
  if (node_is_number(y, 0)) return rewrite_to(x);
  if (x->length == 1 || y->length > 1) return NO_REWRITE;
  return rewrite_to(graph_binary(graph, OP_ADD, x, graph_unary(graph, OP_NEGATE, y)));
}

static Rewrite rewrite_multiply(Graph *graph, const Node *x, const Node *y) {
  if (node_is_number(x, 1)) return rewrite_to(y);
  if (node_is_number(y, 1)) return rewrite_to(x);
  return x == y ? rewrite_to(graph_unary(graph, OP_SQUARE, x)) : NO_REWRITE;
}

static Rewrite rewrite_power(Graph *graph, const Node *x, const Node *exponent) {
  if (node_is_number(exponent, 1)) return rewrite_to(x);
  if (node_is_number(exponent, 0.5)) return rewrite_to(graph_unary(graph, OP_SQRT, x));
  for (int power = 2; power <= 4; power++) {
    if (!node_is_number(exponent, power)) continue;
    const Node *square = graph_unary(graph, OP_SQUARE, x);
    return rewrite_to(
        power == 2 ? square : graph_binary(graph, OP_MULTIPLY, square, power == 3 ? x : square));
  }
  return NO_REWRITE;
}

// The usual ways to write a logistic loss are log(1 + exp(x)), log(expit(x)) and log(1 - expit(x)).
// As a softplus, neither it nor its derivatives overflow, so `minimize` can follow it anywhere.
static const Node *softplus(Graph *graph, const Node *x) {
  return graph_unary(graph, OP_SOFTPLUS, x);
}

static Rewrite rewrite_log(Graph *graph, const Node *x) {
  if (x->op == OP_EXPIT)
    return rewrite_to(graph_unary(graph, OP_NEGATE,
                                  softplus(graph, graph_unary(graph, OP_NEGATE, x->arguments[0]))));
  if (x->op != OP_ADD && x->op != OP_SUBTRACT) return NO_REWRITE;
  bool one_is_last = x->op == OP_ADD && node_is_number(x->arguments[1], 1);
  const Node *term = x->arguments[!one_is_last];
  if (!node_is_number(x->arguments[one_is_last], 1) ||
      term->op != (x->op == OP_ADD ? OP_EXP : OP_EXPIT))
    return NO_REWRITE;
  const Node *size = softplus(graph, term->arguments[0]);
  return rewrite_to(x->op == OP_ADD ? size : graph_unary(graph, OP_NEGATE, size));
}

static bool is_bound(const Node *node) {
  return node->op == OP_CONSTANT && node->length == 1 && !isnan(node->constant[0]);
}

// A constant bound cannot be NaN, so a clamp, which is cheaper, can apply it, and absorb another.
static Rewrite rewrite_extreme(Graph *graph, Op op, const Node *x, const Node *y) {
  if (!is_bound(y)) return is_bound(x) ? rewrite_extreme(graph, op, y, x) : NO_REWRITE;
  double lower = -INFINITY;
  double upper = INFINITY;
  if (x->op == OP_CLAMP) {
    lower = x->arguments[1]->constant[0];
    upper = x->arguments[2]->constant[0];
    x = x->arguments[0];
  }
  lower = op_on_numbers(op, lower, y->constant[0], 0);
  upper = op_on_numbers(op, upper, y->constant[0], 0);
  return rewrite_to(
      graph_ternary(graph, OP_CLAMP, x, graph_number(graph, lower), graph_number(graph, upper)));
}

bool node_is_draw_of_one_law(const Node *node) {
  if (node->op != OP_DRAW) return false;
  for (size_t i = 1; i < node->argument_count; i++)
    if (!node_is_shared(node->arguments[i]) || node->arguments[i]->length != 1) return false;
  return true;
}

Op op_mirrored(Op op) {
  switch (op) {
  case OP_LESS: return OP_GREATER;
  case OP_LESS_EQUAL: return OP_GREATER_EQUAL;
  case OP_GREATER: return OP_LESS;
  case OP_GREATER_EQUAL: return OP_LESS_EQUAL;
  default: return op_info(op)->traits & TRAIT_COMMUTES ? op : OP_COUNT;
  }
}

// A clamp either settles a comparison with a constant or has no part in it. Comparing with an
// infinity gives the settled answer, and still passes NaN on.
static Rewrite rewrite_clamped_comparison(Graph *graph, Op op, const Node *clamp, double limit) {
  double lower = clamp->arguments[1]->constant[0];
  double upper = clamp->arguments[2]->constant[0];
  bool below = op == OP_LESS || op == OP_LESS_EQUAL;
  bool open = op == OP_LESS || op == OP_GREATER_EQUAL; // the limit counts as above
  if (open ? limit <= lower : limit < lower) {
    op = below ? OP_LESS : OP_GREATER_EQUAL;
    limit = -INFINITY;
  } else if (open ? limit > upper : limit >= upper) {
    op = below ? OP_LESS_EQUAL : OP_GREATER;
    limit = INFINITY;
  }
  return rewrite_to(graph_binary(graph, op, clamp->arguments[0], graph_number(graph, limit)));
}

// A quantile Q(u) is at most c exactly when u is at most F(c), so the quantile is never needed.
static Rewrite rewrite_comparison(Graph *graph, Op op, const Node *x, const Node *limit) {
  if (x->op == OP_CLAMP && is_bound(x->arguments[1]) && is_bound(x->arguments[2]) &&
      is_bound(limit))
    return rewrite_clamped_comparison(graph, op, x, limit->constant[0]);
  if (!node_is_draw_of_one_law(x) || !node_is_shared(limit) || limit->length != 1)
    return node_is_draw_of_one_law(limit) && node_is_shared(x)
               ? rewrite_comparison(graph, op_mirrored(op), limit, x)
               : NO_REWRITE;
  if ((op == OP_LESS || op == OP_GREATER_EQUAL) && family_get(x->detail.family)->discrete) {
    limit = graph_binary(graph, OP_SUBTRACT, graph_unary(graph, OP_CEILING, limit),
                         graph_number(graph, 1));
    op = op == OP_LESS ? OP_LESS_EQUAL : OP_GREATER;
  } else if (family_get(x->detail.family)->discrete) {
    limit = graph_unary(graph, OP_FLOOR, limit);
  }
  const Node *arguments[OP_MAX_ELEMENTWISE_ARGUMENTS] = {limit};
  for (size_t i = 1; i < x->argument_count; i++) arguments[i] = x->arguments[i];
  const Node *share = graph_map(graph, OP_DISTRIBUTION, arguments, x->argument_count, x->detail);
  return rewrite_to(graph_binary(graph, op, x->arguments[0], share));
}

static Rewrite rewrite_histogram(Graph *graph, const Node *const *arguments, size_t bins) {
  const Node *x = arguments[0];
  const Node *unclamped = x->op == OP_CLAMP ? x->arguments[0] : x;
  bool saves_elements = node_is_draw_of_one_law(unclamped) || x->length >= SUMMARISE_MIN_LENGTH;
  if (node_is_shared(x) || !is_bound(arguments[1]) || !is_bound(arguments[2]) ||
      bins > (saves_elements ? BINS_BY_SEED_THRESHOLD : BINS_BY_COMPARISON))
    return NO_REWRITE;
  const Node *below[BINS_BY_SEED_THRESHOLD + 1];
  for (size_t k = 0; k <= bins; k++) {
    double edge = histogram_edge(arguments[1]->constant[0], arguments[2]->constant[0], k, bins);
    Op test = k < bins ? OP_LESS : OP_LESS_EQUAL;
    below[k] = graph_unary(graph, OP_SUM, graph_binary(graph, test, x, graph_number(graph, edge)));
  }
  return rewrite_to(graph_binary(graph, OP_SUBTRACT, graph_concat(graph, below + 1, bins),
                                 graph_concat(graph, below, bins)));
}

// x as scale * z + shift, where only z is a vector. A missing scale or shift is NULL.
typedef struct Affine {
  const Node *scale, *z, *shift;
} Affine;

static Affine affine_parts(const Node *x) {
  Affine parts = {0};
  if (x->op != OP_ADD && x->op != OP_MULTIPLY && x->op != OP_MULTIPLY_ADD) return parts;
  for (size_t k = 0; k < x->argument_count; k++) {
    const Node *argument = x->arguments[k];
    if (argument->length == 1)
      *(x->op == OP_ADD || k == 2 ? &parts.shift : &parts.scale) = argument;
    else if (parts.z || k == 2)
      return (Affine){0};
    else
      parts.z = argument;
  }
  return parts;
}

// The moments of an affine function of seeds follow from those of the seeds, which are stored.
static Rewrite rewrite_moment(Graph *graph, Op op, const Node *x) {
  const size_t deepest = 4;
  const Node *base = x;
  for (size_t depth = 0; base && base->depends != ON_SEEDS; depth++)
    base = depth < deepest ? affine_parts(base).z : NULL;
  if (!base || base == x) return NO_REWRITE;
  Affine parts = affine_parts(x);
  const Node *moment = graph_unary(graph, op, parts.z);
  if (parts.scale)
    moment = graph_binary(graph, OP_MULTIPLY,
                          op == OP_SUM ? parts.scale : graph_unary(graph, OP_SQUARE, parts.scale),
                          moment);
  if (!parts.shift) return rewrite_to(moment);
  // A variance keeps 0 times the shift, so that it is NaN when that is not finite.
  const Node *weight = graph_number(graph, op == OP_SUM ? (double)x->length : 0);
  return rewrite_to(
      graph_binary(graph, OP_ADD, moment, graph_binary(graph, OP_MULTIPLY, weight, parts.shift)));
}

static Rewrite rewrite_slice(Graph *graph, const Node *x, size_t offset, size_t length) {
  if (length == x->length) return rewrite_to(x);
  if (x->op == OP_CONSTANT) return rewrite_to(graph_constant(graph, x->constant + offset, length));
  if (x->op == OP_SLICE)
    return rewrite_to(graph_slice(graph, x->arguments[0], x->detail.offset + offset, length));
  if (x->op != OP_CONCAT) return NO_REWRITE;
  if (x->argument_count == x->length && length == 1) return rewrite_to(x->arguments[offset]);
  for (size_t i = 0; i < size_min(x->argument_count, SEARCHED_PARTS); i++) {
    const Node *part = x->arguments[i];
    if (offset + length <= part->length)
      return rewrite_to(graph_slice(graph, part, offset, length));
    if (offset < part->length) break;
    offset -= part->length;
  }
  return NO_REWRITE;
}

// Appending in a loop would copy the whole vector each round. Parts of equal length are joined
// first, as digits carry in a binary counter, so that n elements cost n log n.
static Rewrite rewrite_append(Graph *graph, const Node *x, const Node *last) {
  if (x->op != OP_CONCAT || x->argument_count != 2 || x->arguments[1]->length > last->length)
    return NO_REWRITE;
  const Node *tail[] = {x->arguments[1], last};
  const Node *parts[] = {
      x->arguments[0],
      graph_intern(graph, OP_CONCAT, tail, 2, tail[0]->length + last->length, (Detail){0})};
  return rewrite_to(graph_concat(graph, parts, 2));
}

static Rewrite rewrite_gather(Graph *graph, const Node *x, const Node *positions) {
  if (positions->op != OP_CONSTANT || isnan(positions->constant[0])) return NO_REWRITE;
  for (size_t i = 1; i < positions->length; i++)
    if (positions->constant[i] != positions->constant[0] + (double)i) return NO_REWRITE;
  return rewrite_to(graph_slice(graph, x, (size_t)positions->constant[0], positions->length));
}

static Rewrite rewrite(Graph *graph, Op op, const Node *const *arguments, size_t count,
                       size_t length, Detail detail) {
  const Node *x = arguments[0];
  const Node *y = arguments[count > 1];
  switch (op) {
  case OP_ADD: return rewrite_add(graph, x, y, length);
  case OP_SUBTRACT: return rewrite_subtract(graph, x, y);
  case OP_MULTIPLY: return rewrite_multiply(graph, x, y);
  case OP_DIVIDE:
  case OP_REQUIRE: return node_is_number(y, 1) ? rewrite_to(x) : NO_REWRITE;
  case OP_POWER: return rewrite_power(graph, x, y);
  case OP_LOG: return rewrite_log(graph, x);
  case OP_LOG1P: return x->op == OP_EXP ? rewrite_to(softplus(graph, x->arguments[0])) : NO_REWRITE;
  case OP_PMIN:
  case OP_PMAX: return rewrite_extreme(graph, op, x, y);
  case OP_LESS:
  case OP_LESS_EQUAL:
  case OP_GREATER:
  case OP_GREATER_EQUAL: return rewrite_comparison(graph, op, x, y);
  case OP_NOT_EQUAL:
    return op_info(x->op)->traits & TRAIT_LOGICAL && node_is_number(y, 0) ? rewrite_to(x)
                                                                          : NO_REWRITE;
  case OP_SUM: return x->length == 1 ? rewrite_to(x) : rewrite_moment(graph, op, x);
  case OP_VARIANCE: return rewrite_moment(graph, op, x);
  case OP_PRODUCT:
  case OP_MIN:
  case OP_MAX: return x->length == 1 ? rewrite_to(x) : NO_REWRITE;
  case OP_CONCAT:
    return count == 1 ? rewrite_to(x) : count == 2 ? rewrite_append(graph, x, y) : NO_REWRITE;
  case OP_HISTOGRAM: return rewrite_histogram(graph, arguments, length);
  case OP_SLICE: return rewrite_slice(graph, x, detail.offset, length);
  case OP_GATHER: return rewrite_gather(graph, x, y);
  default: return NO_REWRITE;
  }
}

const Node *graph_apply(Graph *graph, Op op, const Node *const *arguments, size_t count,
                        size_t length, Detail detail) {
  for (size_t i = 0; i < count; i++)
    if (!arguments[i]) return NULL;
  Rewrite rule =
      count > 0 && length > 0 ? rewrite(graph, op, arguments, count, length, detail) : NO_REWRITE;
  return rule.applies ? rule.node : graph_intern(graph, op, arguments, count, length, detail);
}
