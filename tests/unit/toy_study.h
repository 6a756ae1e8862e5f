// A small experiment for the tests of lib/study, whose right answer is known without running it.
#pragma once

#include "study/experiment.h"

// Its settings are n = 10, 20, 30, and its record is {u, big: u > 0.5, pair: [n, n * u], sign}.
typedef struct Toy {
  Experiment experiment;
  Control control;
  atomic_bool interrupted;
  atomic_size_t runs;     // replicates that were started
  size_t interrupt_after; // this many runs; 0 for never
  double fail_below;      // a replicate fails if its u is below this
  double print_below;     // and prints its u if it is below this
  // If set, it runs in place of the usual replicate.
  bool (*replace)(const Control *control, size_t setting, double u, Outcome *outcome, Error *error);
  Text printed;
  Arena arena;
  Table table;
  Error error;
} Toy;

enum { TOY_SETTINGS = 3 };

void toy_start(Toy *toy, size_t reps, int threads);
bool toy_run(Toy *toy);
void toy_finish(Toy *toy);

// The uniform that a replicate draws.
double toy_draw(const Toy *toy, size_t setting, size_t replicate);

// Each asserts that the table and the printed text, or the error, are what a plain loop gives.
void toy_check_success(const Toy *toy);
void toy_check_failure(const Toy *toy);
