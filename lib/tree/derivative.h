// Derivatives of a tree, as more nodes of the same tree.
#pragma once

#include "tree/graph.h"

typedef struct Derivatives {
  const Node *gradient;
  const Node *hessian; // by rows
} Derivatives;

// Of the single number `f`, with respect to an OP_VARIABLE that was made before it.
bool graph_differentiate(Graph *graph, const Node *f, const Node *variable, Derivatives *result);
