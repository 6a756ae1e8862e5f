// Piecewise polynomials of a standard variate z. The breaks and coefficients are nodes, so they
// follow theta. A coefficient is one number, or a vector with an element per piece.
#pragma once

#include "random/sorted.h"
#include "tree/graph.h"

// Piece j runs from edges[j] to edges[j + 1]; the first edge is -inf, and the last is inf.
typedef struct Piecewise {
  const Node *edges;
  size_t degree;
  const Node *coefficients[SORTED_MAX_DEGREE + 1];
} Piecewise;

Piecewise piecewise_identity(Graph *graph);
Piecewise piecewise_constant(Graph *graph, const Node *value);

// The degree of an element-wise operation's result, given its arguments'. It is above
// SORTED_MAX_DEGREE if the result is not a piecewise polynomial that can be handled.
size_t piecewise_degree(Op op, const size_t *degrees, size_t count);

// The number of breaks that the operation can add to each piece.
size_t piecewise_cuts(Op op);

// Applies an element-wise node's operation to functions, which it may overwrite.
Piecewise piecewise_apply(Graph *graph, const Node *node, Piecewise *parts);

// The sum or the variance of f over the elements of `draw`. All moments of a draw should name the
// same `degree`, the highest that any needs, so that they can share their searches.
const Node *piecewise_sum(Graph *graph, const Piecewise *f, const Node *draw, size_t degree);
const Node *piecewise_variance(Graph *graph, const Piecewise *f, const Node *draw, size_t degree);
