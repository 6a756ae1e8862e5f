// A tree, planned for a set of seed rows, and the runners that evaluate it with rows in lanes.
#pragma once

#include "tree/graph.h"
#include "tree/rows.h"

typedef enum InstructionSet { SET_BASELINE, SET_AVX2, SET_AVX512 } InstructionSet;

// The widest set that this processor has. It also has all narrower ones.
InstructionSet program_best_set(void);

typedef struct Outputs {
  const Node *values;
  const Node *guard;   // a number that is NaN where the model raised an error; may be NULL
  bool allow_infinite; // NaN is always a fault
} Outputs;

// The default for `ProgramOptions.memory`.
#define PROGRAM_SEED_MEMORY ((size_t)512 << 20)

typedef struct ProgramOptions {
  InstructionSet set;
  // What depends on seeds alone is computed once if it fits in this many bytes. Otherwise every
  // evaluation makes its seeds again, with the same result.
  size_t memory;
} ProgramOptions;

typedef struct Program Program;
typedef struct Runner Runner;

// Which value was not a number. The error says why, and where in the source.
typedef struct Fault {
  bool found;
  bool in_guard;
  size_t output, row;
  double value;
} Fault;

// The graph and any seed matrix must outlive the program, which threads may share.
Program *program_create(const Graph *graph, Outputs outputs, SeedRows rows, ProgramOptions options,
                        const Control *control, Error *error);
void program_free(Program *program);

// A runner holds all the memory that evaluations need. It uses the control's threads when an
// evaluation is heavy enough to gain from them.
Runner *runner_create(const Program *program, const Control *control, Error *error);
void runner_free(Runner *runner);

// Writes output j of row i to `out[j * stride + i]`. The stride is a multiple of 8.
bool runner_run(Runner *runner, const double *inputs, double *out, size_t stride, Fault *fault,
                Error *error);
