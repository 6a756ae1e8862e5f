// Evaluates nodes one at a time, for one row, with the plain kernels. It does the work that all
// rows share, and it is the reference that the planned evaluation must agree with.
#pragma once

#include "tree/graph.h"
#include "tree/rows.h"

typedef struct PlainStep {
  const Node *node;
  Kernel *kernel;
  Call call;
  struct PlainStep *body, *next;
} PlainStep;

typedef struct Plain {
  Arena arena;
  const double **values; // by node id; the addresses never change
  PlainStep **step_of;   // by node id; a loop's state has the loop's step
  PlainStep *first;
  const Control *control;
  // Of the current run.
  const double *inputs;
  const SeedRows *rows;
  size_t row;
} Plain;

// Sets aside room for the roots, which may be NULL, and all that they need. Free it even on
// failure.
bool plain_start(Plain *plain, const Graph *graph, const Node *const *roots, size_t count,
                 const Control *control, Error *error);
void plain_finish(Plain *plain);

// `rows` may be NULL if no root depends on seeds.
bool plain_run(Plain *plain, const double *inputs, const SeedRows *rows, size_t row, Error *error);

// Runs one iteration of a loop's body from its current state.
bool plain_run_body(Plain *plain, const PlainStep *loop, Error *error);

// After a run in which this element is NaN or infinite: fails with where and why it became so.
// Spoils the values.
bool plain_diagnose(Plain *plain, const Node *node, size_t at, Error *error);
