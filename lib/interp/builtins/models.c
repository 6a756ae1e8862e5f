// Running a model: fresh releases, fits, and their repro samples.
#include <math.h>

#include "base/number.h"
#include "interp/builtin.h"
#include "interp/record.h"
#include "interp/simulator.h"
#include "interp/theta.h"
#include "tree/describe.h"

enum {
  MOST_ROWS = 10000000,
  ROWS_SIMULATED_AT_ONCE = 4096,
  SUMMARIES_AT_ONCE = 64, // each row of a summarised draw holds memory
};

enum { CHILD_FIELDS, CHILD_OBSERVED, CHILD_SEEDS, CHILD_COUNT };

static bool argument_model(const Invocation *call) {
  Value value = argument(call, 0);
  if (!builtin_outside_models(call)) return false;
  if (value.kind != VALUE_FUNCTION || !value.function->syntax->is_model)
    return argument_kind(call, 0, VALUE_MODEL, "a model");
  const char *name = value.function->syntax->name->name;
  error_set(call->error, "`%s` is a family of models, and `%s` needs one model", name,
            builtin_name(call));
  error_help(call->error, "call it: `%s()`", name);
  return argument_blame(call, 0);
}

static const double *argument_theta(const Invocation *call, const Model *model) {
  const double *theta = theta_read(call->heap, model, argument(call, 1), false);
  if (!theta) argument_blame(call, 1);
  return theta;
}

static const double *fresh_releases(Interp *interp, const Model *model, const double *theta,
                                    size_t count, size_t *stride) {
  SeedRows rows = {.count = count, .key = stream_split(&interp->stream)};
  Program *program = simulator_plan(model, rows, 0, &interp->control, &interp->error);
  const double *cloud =
      program ? simulator_run_once(interp, model, program, count, theta, stride) : NULL;
  program_free(program);
  return cloud;
}

static Value simulate_table(Interp *interp, const Model *model, const double *theta, size_t reps) {
  Heap *heap = &interp->heap;
  size_t count = model->release_names.count;
  Field *columns = heap_scratch(heap, count, sizeof *columns);
  if (!columns) return FAILED;
  for (size_t j = 0; j < count; j++) {
    columns[j] = (Field){model->release_names.items[j], value_array(heap, shape_vector(reps))};
    if (failed(columns[j].value)) return FAILED;
  }
  size_t at_once = model->summarised.values == model->outputs.values ? ROWS_SIMULATED_AT_ONCE
                                                                     : SUMMARIES_AT_ONCE;
  size_t mark = heap_mark(heap);
  for (size_t done = 0, stride = 0; done < reps; done += at_once) {
    size_t rows = size_min(at_once, reps - done);
    const double *cloud = fresh_releases(interp, model, theta, rows, &stride);
    if (!cloud) return FAILED;
    for (size_t j = 0; j < count; j++)
      for (size_t i = 0; i < rows; i++)
        columns[j].value.array->data[done + i] = cloud[j * stride + i];
    heap_unwind(heap, mark, NONE);
  }
  return table_new(heap, columns, count);
}

static Value run_simulate(const Invocation *call) {
  const Model *model = argument_model(call) ? argument(call, 0).model : NULL;
  const double *theta = model ? argument_theta(call, model) : NULL;
  size_t reps = 0;
  if (!theta || (argument_given(call, 2) && !argument_count(call, 2, 1, &reps))) return FAILED;
  if (reps > 0) return simulate_table(call->interp, model, theta, reps);
  size_t stride = 0;
  const double *cloud = fresh_releases(call->interp, model, theta, 1, &stride);
  return cloud ? members_to_record(call->heap, &model->releases, cloud, stride) : FAILED;
}

static bool check_seed(const Claim *claim, double x, size_t row, size_t column, Error *error) {
  bool nonnegative = claim->law == SEED_UNIFORM || claim->law == SEED_EXPONENTIAL;
  if (isfinite(x) && (!nonnegative || x >= 0) && (claim->law != SEED_UNIFORM || x <= 1))
    return true;
  return error_set(
      error,
      "the seed in row %zu, column %zu is %s, but `%s` needs a standard %s variate there, %s",
      row + 1, column + 1, number_text(x).text, claim->family, seed_law_name(claim->law),
      claim->law == SEED_UNIFORM ? "in [0, 1]"
      : nonnegative              ? "finite and at least 0"
                                 : "which is finite");
}

static bool check_seeds(const Model *model, Value seeds, Error *error) {
  Shape shape = value_shape(seeds);
  if (seeds.kind != VALUE_ARRAY || shape.columns != model->seed_columns || shape.rows == 0) {
    error_set(error, "the model needs a seed matrix with %zu column%s, but this is %s",
              model->seed_columns, text_plural(model->seed_columns), value_describe(seeds).text);
    return error_help(error, "printing the model shows what each column holds");
  }
  for (size_t row = 0; row < shape.rows; row++)
    for (size_t k = 0; k < model->claims.count; k++) {
      const Claim *claim = &model->claims.items[k];
      for (size_t column = claim->first_column; column < claim->first_column + claim->count;
           column++)
        if (!check_seed(claim, seeds.array->data[row * shape.columns + column], row, column, error))
          return false;
    }
  return true;
}

static bool read_rows(const Invocation *call, const Model *model, SeedRows *rows) {
  if (!argument_count(call, 2, 1, &rows->count)) return false;
  if (rows->count > MOST_ROWS) {
    error_set(call->error, "`R` is past the limit of %d seed rows", MOST_ROWS);
    error_help(call->error, "a few thousand rows are as good as any more");
    return argument_blame(call, 2);
  }
  if (!argument_given(call, 3)) {
    rows->key = stream_split(&call->interp->stream);
    return true;
  }
  Value seeds = argument(call, 3);
  if (!check_seeds(model, seeds, call->error)) return argument_blame(call, 3);
  Shape shape = value_shape(seeds);
  if (call->arguments[2].span.source && rows->count != shape.rows) {
    error_set(call->error, "`R` is %zu, but the seed matrix has %zu rows", rows->count, shape.rows);
    return argument_blame(call, 2);
  }
  *rows = (SeedRows){.count = shape.rows,
                     .matrix = seeds.array->data,
                     .row_stride = shape.columns,
                     .column_stride = 1};
  return true;
}

static void finalize_fit(Object *object) { program_free(((Fit *)object)->program); }

static Value run_observe(const Invocation *call) {
  Heap *heap = call->heap;
  if (!argument_model(call)) return FAILED;
  const Model *model = argument(call, 0).model;
  Value observed = theta_read_observed(heap, model, argument(call, 1));
  SeedRows rows = {0};
  if (failed(observed) ? !argument_blame(call, 1) : !read_rows(call, model, &rows)) return FAILED;
  const Field fields[] = {
      {"model", argument(call, 0)},
      {"observed", members_to_record(heap, &model->releases, observed.array->data, 1)},
      {"R", value_number((double)rows.count)}};
  Value fit = heap_new(heap, VALUE_FIT, sizeof(Fit), sizeof(Fit), CHILD_COUNT);
  if (failed(fit) ||
      !heap_adopt(heap, fit, CHILD_FIELDS, record_new(heap, fields, COUNT_OF(fields))) ||
      !heap_adopt(heap, fit, CHILD_OBSERVED, observed) ||
      !heap_adopt(heap, fit, CHILD_SEEDS, argument(call, 3)))
    return FAILED;
  fit.object->finalize = finalize_fit;
  fit.fit->model = model;
  fit.fit->observed = observed.array->data;
  fit.fit->rows = rows;
  fit.fit->program =
      simulator_plan(model, rows, PROGRAM_SEED_MEMORY, &call->interp->control, call->error);
  return fit.fit->program ? fit : FAILED;
}

static Value run_repro_samples(const Invocation *call) {
  if (!builtin_outside_models(call) || !argument_kind(call, 0, VALUE_FIT, "a fit, from `observe`"))
    return FAILED;
  const Fit *fit = argument(call, 0).fit;
  Shape shape = shape_matrix(fit->rows.count, fit->model->release_names.count);
  size_t stride = 0;
  const double *theta = argument_theta(call, fit->model);
  const double *cloud =
      theta ? simulator_run_once(call->interp, fit->model, fit->program, shape.rows, theta, &stride)
            : NULL;
  Value samples = cloud ? value_array(call->heap, shape) : FAILED;
  for (size_t i = 0; !failed(samples) && i < shape.rows; i++)
    for (size_t j = 0; j < shape.columns; j++)
      samples.array->data[i * shape.columns + j] = cloud[j * stride + i];
  return samples;
}

static Value run_evaluation_tree(const Invocation *call) {
  if (!argument_model(call)) return FAILED;
  const Model *model = argument(call, 0).model;
  const char **names = heap_scratch(call->heap, model->theta.count, sizeof *names);
  for (size_t i = 0; names && i < model->theta.count; i++) names[i] = model->theta.items[i].name;
  Text text = {0};
  if (names && graph_describe(&model->graph, model->summarised, names, &text, call->error))
    return value_from_text(call->heap, &text);
  text_free(&text);
  return FAILED;
}

const Builtin BUILTINS_MODELS[] = {
    {"simulate(model, theta, reps = none)", run_simulate,
     "One fresh release at these parameter values, as a record. With `reps`, a table of that "
     "many.\n"
     "Example: " EXAMPLE_MODEL "simulate(m(), {p: 0.3})",
     0},
    {"observe(model, observed, R = 999, seeds = none)", run_observe,
     "A fit: the model, its observed release (a record, or a vector in release order) and R seed "
     "rows,\n"
     "drawn once. `seeds` brings your own matrix of rows.\n"
     "Example: " EXAMPLE_MODEL "observe(m(), {yes: 7})",
     0},
    {"repro_samples(fit, theta)", run_repro_samples,
     "The matrix of repro samples at these parameter values: a row per seed row, a column per "
     "release.\n"
     "Example: " EXAMPLE_MODEL "repro_samples(observe(m(), 7, R = 3), {p: 0.3})",
     0},
    {"evaluation_tree(model)", run_evaluation_tree,
     "The operations that a model was compiled to, grouped by how often each is computed.\n"
     "Example: " EXAMPLE_MODEL "evaluation_tree(m())",
     0},
    {0},
};
