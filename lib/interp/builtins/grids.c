// Confidence regions on a grid, and their projections.
#include <math.h>

#include "interp/question.h"
#include "interp/simulator.h"
#include "interp/theta.h"

static bool read_bounds(const Question *question, Value bounds, double *lower, double *upper) {
  Error *error = question->call->error;
  for (size_t field = 0; field < record_count(bounds); field++) {
    const char *name = record_name(bounds, field);
    Selection selection;
    if (!theta_select(question->model, name, false, &selection, error)) return false;
    for (size_t i = 0; i < selection.count; i++) {
      size_t k = selection.member->offset + selection.first + i;
      const Parameter *parameter = &question->problem.parameters[k];
      double range[2];
      if (!theta_read_range(&selection, name, record_value(bounds, field), i, range, error))
        return false;
      if (!isfinite(range[1] - range[0]) || range[0] == range[1])
        return error_set(error, "a grid needs finite bounds for `%s`, with lower < upper",
                         parameter->name);
      if (range[0] > parameter->upper || range[1] < parameter->lower)
        return error_set(error, "the grid's bounds for `%s` lie outside the parameter's own",
                         parameter->name);
      lower[k] = range[0];
      upper[k] = range[1];
    }
  }
  return true;
}

static bool read_request(Question *question, GridRequest *request) {
  const Invocation *call = question->call;
  size_t count = question->problem.parameter_count;
  double *lower = heap_scratch(call->heap, 2 * count, sizeof *lower);
  if (!lower || !question_read_alpha(question, 1) ||
      !argument_count(call, 2, 1, &request->resolution))
    return false;
  if (count == 0) return error_set(call->error, "a grid needs a model with parameters");
  for (size_t i = 0; i < 2 * count; i++) lower[i] = NAN;
  request->lower = lower;
  request->upper = lower + count;
  return !argument_given(call, 3) ||
         (argument_kind(call, 3, VALUE_RECORD, "a record of [lower, upper]") &&
          (read_bounds(question, argument(call, 3), lower, lower + count) ||
           argument_blame(call, 3)));
}

enum { CELLS, WITNESS, BOUNDS };

// Something with a field for each parameter: one of the grid's two tables, or its bounds.
static Value by_parameter(const Question *question, const Grid *grid, int part) {
  Heap *heap = question->call->heap;
  size_t count = question->problem.parameter_count;
  Field *fields = heap_scratch(heap, count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t k = 0; k < count; k++) {
    Value value = part == BOUNDS ? value_numbers(heap, shape_vector(2),
                                                 (double[]){grid->lower[k], grid->upper[k]})
                                 : value_array(heap, shape_vector(grid->cell_count));
    for (size_t i = 0; part != BOUNDS && !failed(value) && i < grid->cell_count; i++)
      value.array->data[i] =
          part == CELLS ? (double)(grid->cells[i * count + k] + 1) : grid->witnesses[i * count + k];
    fields[k] = (Field){question->problem.parameters[k].name, value};
  }
  return part == BOUNDS ? record_new(heap, fields, count) : table_new(heap, fields, count);
}

static Value integer_flags(const Question *question) {
  size_t count = question->problem.parameter_count;
  Field *fields = heap_scratch(question->call->heap, count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t k = 0; k < count; k++) {
    const Parameter *parameter = &question->problem.parameters[k];
    fields[k] = (Field){parameter->name, value_logical(parameter->integer)};
  }
  return record_new(question->call->heap, fields, count);
}

static Value answer_grid(Question *question) {
  GridRequest request = {0};
  Grid grid;
  if (!read_request(question, &request) ||
      !infer_grid(&question->problem, &request, &question->options, &question->arena, &grid,
                  question->call->error))
    return FAILED;
  const Field fields[] = {{"cells", by_parameter(question, &grid, CELLS)},
                          {"witness", by_parameter(question, &grid, WITNESS)},
                          {"intervals", question_interval_table(question, grid.intervals)},
                          {"bounds", by_parameter(question, &grid, BOUNDS)},
                          {"integer", integer_flags(question)},
                          {"resolution", value_number((double)request.resolution)},
                          {"alpha", value_number(question->options.alpha)},
                          {"evaluations", value_number((double)grid.evaluations)},
                          {"depth", value_string(question->call->heap, grid.depth)}};
  return question_result(question, ROLE_GRID, fields, COUNT_OF(fields));
}

static Value run_grid(const Invocation *call) { return question_ask(call, answer_grid); }

// The library does the projecting. Only C can give the result a grid's way of printing.
static Value run_projection(const Invocation *call) {
  Value grid = argument(call, 0);
  Value names;
  if (((grid.kind != VALUE_RECORD || grid.record->role != ROLE_GRID) &&
       !argument_reject(call, 0, "a grid, from `confidence_grid`")) ||
      !argument_strings(call, 1, &names))
    return FAILED;
  Value projected = interp_call_library(call->interp, "_project_grid",
                                        (Argument[]){{.value = grid}, {.value = names}}, 2);
  if (!failed(projected)) projected.record->role = ROLE_GRID;
  return projected;
}

const Builtin BUILTINS_GRIDS[] = {
    {"confidence_grid(fit, alpha = 0.05, resolution = 20, bounds = none, depth = \"auto\", start = "
     "none)",
     run_grid,
     "The joint confidence region on a grid, as {cells, witness, intervals, bounds, integer, "
     "resolution, "
     "alpha,\n"
     "evaluations, depth}. `cells` has a row of indices for each cell that holds an accepted "
     "point, and\n"
     "`witness` has such a point for each. `bounds` is a record of [lower, upper], by default just "
     "around\n"
     "the region.\n"
     "Example: " EXAMPLE_MODEL "confidence_grid(observe(m(), 7), resolution = 5)",
     0},
    {"grid_projection(grid, parameters)", run_projection,
     "The grid seen along the other parameters: a cell is in if any cell behind it is. Each "
     "witness stays a\n"
     "whole point.\n"
     "Example: " EXAMPLE_MODEL "grid_projection(confidence_grid(observe(m(), 7)), [\"p\"])",
     0},
    {0},
};
