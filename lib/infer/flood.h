// Finds the cells of a grid that hold an accepted point, by spreading from those known to.
#pragma once

#include "infer/region.h"

typedef struct Lattice {
  const Problem *problem;
  size_t resolution;
  size_t cell_count; // in all
  const double *lower, *upper;
} Lattice;

// Fills the grid's cells and witnesses, and adds to its evaluations. The flood starts from the
// points that the search has accepted.
bool flood_run(const Lattice *lattice, Search *search, const Depth *depth, Arena *arena,
               Grid *grid);
