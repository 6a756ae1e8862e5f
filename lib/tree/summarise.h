// Where a huge draw feeds only sums of piecewise polynomials of it, as in clamped moments,
// thresholds and histograms, the order of its elements is irrelevant. Such sums can be read off the
// sorted sample's running sums of powers, in a time that does not grow with its size.
#pragma once

#include "tree/program.h"

// Below this, going through the elements is faster.
enum { SUMMARISE_MIN_LENGTH = 8192 };

// Outputs with the same law, in which each draw that qualifies is replaced by OP_POWER_SUMS.
bool graph_summarise(Graph *graph, Outputs outputs, Outputs *summarised);
