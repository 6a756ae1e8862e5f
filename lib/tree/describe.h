// A tree as people read it.
#pragma once

#include "base/text.h"
#include "tree/program.h"

// One line per node that the outputs need, grouped by how often it is computed. `input_names` has a
// name for each input number.
bool graph_describe(const Graph *graph, Outputs outputs, const char *const *input_names, Text *out,
                    Error *error);
