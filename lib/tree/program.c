// Plans a tree for some seed rows, and computes once what depends on the seeds alone.
#include "tree/runner.h"

#if defined(__x86_64__)
InstructionSet program_best_set(void) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return SET_BASELINE;
  bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  return wide ? SET_AVX512 : SET_AVX2;
}
static const Executor *const EXECUTORS[] = {&executor_baseline, &executor_avx2, &executor_avx512};
#else
InstructionSet program_best_set(void) { return SET_BASELINE; }
static const Executor *const EXECUTORS[] = {&executor_baseline};
#endif

// Delivering the parts of a concatenation saves putting them together first.
static bool add_parts(Nodes *roots, const Node *node, size_t depth, Error *error) {
  const size_t deepest = 4;
  if (node->op != OP_CONCAT || depth == deepest) return LIST_PUSH(roots, node, error);
  for (size_t i = 0; i < node->argument_count; i++)
    if (!add_parts(roots, node->arguments[i], depth + 1, error)) return false;
  return true;
}

static bool list_roots(Program *program, Error *error) {
  if (!add_parts(&program->roots, program->outputs.values, 0, error)) return false;
  program->output_parts = program->roots.count;
  return !program->outputs.guard || LIST_PUSH(&program->roots, program->outputs.guard, error);
}

static bool sort_huge_draws(Program *program, const Control *control, Error *error) {
  bool *needed = memory_zeroed(program->graph->nodes.count, sizeof *needed, error);
  if (!needed) return false;
  for (size_t i = 0; i < program->roots.count; i++) needed[program->roots.items[i]->id] = true;
  graph_mark_needed(program->graph, needed, NULL);
  bool ok =
      power_sums_create(&program->sorted, program->graph, needed, &program->rows, control, error);
  free(needed);
  return ok;
}

static bool fill_storage(Program *program, const Control *control, Error *error) {
  const Plan *plan = &program->plan;
  program->stored =
      memory_aligned(program->block_count, plan->sizes[AREA_STORED] * sizeof(double), error);
  if (!program->stored || plan->stored.count == 0) return program->stored != NULL;
  Plan storing = {0};
  bool ok =
      plan_build(&storing, program->graph, &plan->stored, PLAN_INTO_STORAGE, plan->lanes, error) &&
      runner_store(program, &storing, control, error);
  plan_free(&storing);
  return ok;
}

static bool choose_plan(Program *program, size_t memory, Error *error) {
  Plan *plan = &program->plan;
  size_t lanes = program->executor->lanes;
  if (memory > 0) {
    if (!plan_build(plan, program->graph, &program->roots, PLAN_FROM_STORED, lanes, error))
      return false;
    if (plan->sizes[AREA_STORED] <= memory / sizeof(double) / program->block_count) return true;
    plan_free(plan);
  }
  return plan_build(plan, program->graph, &program->roots, PLAN_ALL, lanes, error);
}

Program *program_create(const Graph *graph, Outputs outputs, SeedRows rows, ProgramOptions options,
                        const Control *control, Error *error) {
  Program *program = memory_raw(1, sizeof *program, error);
  if (!program) return NULL;
  const Executor *executor = EXECUTORS[options.set];
  *program = (Program){.graph = graph,
                       .outputs = outputs,
                       .rows = rows,
                       .block_count = size_ceil_div(rows.count, executor->lanes),
                       .executor = executor};
  if (list_roots(program, error) && choose_plan(program, options.memory, error) &&
      sort_huge_draws(program, control, error) && fill_storage(program, control, error))
    return program;
  program_free(program);
  return NULL;
}

void program_free(Program *program) {
  if (!program) return;
  plan_free(&program->plan);
  power_sums_free(&program->sorted);
  free(program->roots.items);
  free(program->stored);
  free(program);
}
