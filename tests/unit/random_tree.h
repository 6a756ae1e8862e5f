// Random models, for property tests of the tree.
#pragma once

#include "tree/program.h"

enum { RANDOM_TREE_INPUTS = 3 };

// The same seed gives the same model, whether it is built with rewrites or `verbatim`. Its values
// are finite for inputs in [0.5, 2].
Outputs random_tree(Graph *graph, uint64_t seed, size_t length, bool verbatim);
