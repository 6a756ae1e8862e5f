#include "tree/plain.h"

#include <math.h>
#include <string.h>

#include "tree/power_sums.h"

typedef struct Builder {
  Plain *plain;
  const Graph *graph;
  const bool *needed;
  Error *error;
} Builder;

static bool add_steps(const Builder *builder, const Node *loop, PlainStep **link);

static bool prepare_call(const Builder *builder, PlainStep *step) {
  Plain *plain = builder->plain;
  const Node *node = step->node;
  Operand *operands = ARENA_NEW(&plain->arena, Operand, node->argument_count, builder->error);
  if (!operands) return false;
  size_t total = node->length;
  for (size_t i = 0; i < node->argument_count; i++) {
    operands[i] = (Operand){plain->values[node->arguments[i]->id], node->arguments[i]->length};
    total += operands[i].length;
  }
  size_t room = node->length + op_scratch(node->op, total);
  double *out = ARENA_NEW(&plain->arena, double, room, builder->error);
  if (!out) return false;
  step->call = (Call){operands,     node->argument_count, &node->detail, out,
                      node->length, out + node->length,   plain->control};
  plain->values[node->id] = out;
  return true;
}

static PlainStep *new_step(const Builder *builder, const Node *node) {
  Plain *plain = builder->plain;
  PlainStep *step = ARENA_NEW(&plain->arena, PlainStep, 1, builder->error);
  if (!step) return NULL;
  *step = (PlainStep){.node = node, .kernel = op_info(node->op)->kernel};
  plain->step_of[node->id] = step;
  if (!prepare_call(builder, step)) return NULL;
  if (node->op != OP_LOOP) return step;
  // A loop's result is its state, once it has stopped.
  plain->values[node->arguments[1]->id] = step->call.out;
  plain->step_of[node->arguments[1]->id] = step;
  return add_steps(builder, node, &step->body) ? step : NULL;
}

static bool add_steps(const Builder *builder, const Node *loop, PlainStep **link) {
  const double **values = builder->plain->values;
  Nodes region = {0};
  bool ok = graph_region(builder->graph, builder->needed, loop, &region, builder->error);
  for (size_t i = 0; ok && i < region.count; i++) {
    const Node *node = region.items[i];
    if (node->op == OP_CONSTANT) {
      values[node->id] = node->constant;
    } else if (op_info(node->op)->kind == KIND_VIEW) {
      values[node->id] = values[node->arguments[0]->id] + node->detail.offset;
    } else {
      *link = new_step(builder, node);
      ok = *link != NULL;
      if (ok) link = &(*link)->next;
    }
  }
  free(region.items);
  return ok;
}

bool plain_start(Plain *plain, const Graph *graph, const Node *const *roots, size_t count,
                 const Control *control, Error *error) {
  *plain = (Plain){.control = control};
  bool *needed = ARENA_NEW(&plain->arena, bool, graph->nodes.count, error);
  plain->values = ARENA_NEW(&plain->arena, const double *, graph->nodes.count, error);
  plain->step_of = ARENA_NEW(&plain->arena, PlainStep *, graph->nodes.count, error);
  if (!needed || !plain->values || !plain->step_of) return false;
  for (size_t i = 0; i < count; i++)
    if (roots[i]) needed[roots[i]->id] = true;
  graph_mark_needed(graph, needed, NULL);
  return add_steps(&(Builder){plain, graph, needed, error}, NULL, &plain->first);
}

void plain_finish(Plain *plain) { arena_free(&plain->arena); }

static bool run_loop(Plain *plain, const PlainStep *step, Error *error) {
  double *state = step->call.out;
  size_t bytes = step->call.length * sizeof *state;
  memcpy(state, plain->values[step->node->arguments[0]->id], bytes);
  for (size_t i = 0; i < LOOP_MAX_ITERATIONS && state[0] != 0 && !isnan(state[0]); i++) {
    if (!plain_run_body(plain, step, error)) return false;
    memmove(state, plain->values[step->node->arguments[2]->id], bytes);
  }
  bool unfinished = state[0] != 0;
  for (size_t i = 0; unfinished && i < step->call.length; i++) state[i] = NAN;
  return true;
}

static bool run_special(Plain *plain, const PlainStep *step, Error *error) {
  const Node *node = step->node;
  if (node->op == OP_LOOP) return run_loop(plain, step, error);
  if (node->op == OP_POWER_SUMS)
    return power_sums_run_alone(node, plain->rows, plain->row, &step->call, error);
  if (node->op == OP_INPUT)
    memcpy(step->call.out, plain->inputs + node->detail.offset, node->length * sizeof(double));
  else
    seed_rows_read(plain->rows, (SeedLaw)node->detail.family,
                   (SeedBlock){plain->row, 1, node->detail.offset, node->length}, step->call.out);
  return true;
}

static bool run_steps(Plain *plain, const PlainStep *step, Error *error) {
  for (; step; step = step->next) {
    if (step->kernel)
      step->kernel(&step->call);
    else if (!run_special(plain, step, error))
      return false;
  }
  return control_continue(plain->control, error);
}

bool plain_run_body(Plain *plain, const PlainStep *loop, Error *error) {
  return run_steps(plain, loop->body, error);
}

bool plain_run(Plain *plain, const double *inputs, const SeedRows *rows, size_t row, Error *error) {
  plain->inputs = inputs;
  plain->rows = rows;
  plain->row = row;
  return run_steps(plain, plain->first, error);
}
