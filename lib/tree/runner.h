// The inside of a program, which program.c fills in and runner.c evaluates.
#pragma once

#include "tree/batch.h"
#include "tree/program.h"

struct Program {
  const Graph *graph;
  Outputs outputs;
  Nodes roots;         // the parts of the outputs' values, then any guard
  size_t output_parts; // how many of them are values
  SeedRows rows;
  size_t block_count;
  const Executor *executor;
  Plan plan;
  double *stored;
  SortedDraws sorted;
};

// Runs a plan that fills the program's AREA_STORED.
bool runner_store(const Program *program, const Plan *plan, const Control *control, Error *error);
