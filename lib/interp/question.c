#include "interp/question.h"

#include <string.h>

#include "base/number.h"
#include "interp/print.h"
#include "interp/simulator.h"
#include "interp/theta.h"

enum { MOST_DEPTHS = 16 };

static bool read_depth(Question *question, size_t i) {
  const Invocation *call = question->call;
  Value depth = argument(call, i);
  if (depth.kind == VALUE_FUNCTION)
    return simulator_depth(call->interp, argument(call, 0).fit, depth, &question->options.depth) ||
           argument_blame(call, i);
  if (!argument_kind(call, i, VALUE_STRING, "a depth's name, or a function of (s, cloud, theta)"))
    return false;
  const char *names[MOST_DEPTHS];
  size_t count = 0;
  for (; count < MOST_DEPTHS && infer_depth_name(count); count++) {
    question->options.depth.name = names[count] = infer_depth_name(count);
    if (strcmp(names[count], depth.string->text) == 0) return true;
  }
  error_set(call->error, "there is no depth named `%s`", depth.string->text);
  names_suggest(depth.string->text, names, count, "depth", call->error);
  return argument_blame(call, i);
}

static bool read_start(Question *question, size_t i) {
  const Invocation *call = question->call;
  if (!argument_given(call, i)) return true;
  question->options.start = theta_read(call->heap, question->model, argument(call, i), true);
  return question->options.start || argument_blame(call, i);
}

Value question_ask(const Invocation *call, Value (*answer)(Question *question)) {
  if (!builtin_outside_models(call) || !argument_kind(call, 0, VALUE_FIT, "a fit, from `observe`"))
    return FAILED;
  const Fit *fit = argument(call, 0).fit;
  Question question = {.call = call, .model = fit->model};
  bool ok = simulator_problem(call->interp, fit, &question.problem) &&
            read_depth(&question, call->count - 2) && read_start(&question, call->count - 1);
  Value result = ok ? answer(&question) : FAILED;
  arena_free(&question.arena);
  return result;
}

bool question_read_alpha(Question *question, size_t i) {
  const Invocation *call = question->call;
  double *alpha = &question->options.alpha;
  if (!argument_number(call, i, alpha)) return false;
  if (*alpha > 0 && *alpha < 1) return true;
  argument_reject(call, i, "strictly between 0 and 1");
  return error_help(call->error, "for 95%% confidence, alpha is 0.05");
}

Value question_theta(const Question *question, const double *theta) {
  return theta ? members_to_record(question->call->heap, &question->model->parameters, theta, 1)
               : NONE;
}

Value question_result(const Question *question, Role role, const Field *fields, size_t count) {
  Value record = record_new(question->call->heap, fields, count);
  if (!failed(record)) record.record->role = role;
  return record;
}

Value question_limits(const Question *question, const Interval *interval) {
  Heap *heap = question->call->heap;
  const Problem *problem = &question->problem;
  const char **limits = heap_scratch(heap, 2 * problem->parameter_count, sizeof *limits);
  Arena arena = {0};
  size_t count = 0;
  for (size_t i = 0; limits && interval->limited_by && i < problem->parameter_count; i++) {
    const Parameter *parameter = &problem->parameters[i];
    if (interval->limited_by[i].lower)
      limits[count++] = arena_printf(&arena, heap->error, "%s >= %s", parameter->name,
                                     number_text(parameter->lower).text);
    if (interval->limited_by[i].upper)
      limits[count++] = arena_printf(&arena, heap->error, "%s <= %s", parameter->name,
                                     number_text(parameter->upper).text);
  }
  Value list = limits && !arena.failed ? value_strings(heap, limits, count) : FAILED;
  arena_free(&arena);
  return list;
}

static Value joined_limits(const Question *question, const Interval *interval) {
  Value limits = question_limits(question, interval);
  if (failed(limits)) return FAILED;
  Text text = {0};
  print_joined(limits, &text);
  return value_from_text(question->call->heap, &text);
}

Value question_interval_table(const Question *question, const Interval *intervals) {
  enum { NAME, LOWER, UPPER, WIDTH, EMPTY, LIMITED_BY, DEPTH };
  Heap *heap = question->call->heap;
  size_t count = question->problem.parameter_count;
  Shape shape = shape_vector(count);
  Field columns[] = {{"name", value_list(heap, count)},   {"lower", value_array(heap, shape)},
                     {"upper", value_array(heap, shape)}, {"width", value_array(heap, shape)},
                     {"empty", value_array(heap, shape)}, {"limited_by", value_list(heap, count)},
                     {"depth", value_list(heap, count)}};
  columns[EMPTY].value.logical = true;
  Value table = table_new(heap, columns, COUNT_OF(columns));
  for (size_t i = 0; !failed(table) && i < count; i++) {
    const Interval *interval = &intervals[i];
    columns[LOWER].value.array->data[i] = interval->lower;
    columns[UPPER].value.array->data[i] = interval->upper;
    columns[WIDTH].value.array->data[i] = interval_width(interval);
    columns[EMPTY].value.array->data[i] = interval->empty;
    if (!heap_adopt(heap, columns[NAME].value, i,
                    value_string(heap, question->problem.parameters[i].name)) ||
        !heap_adopt(heap, columns[LIMITED_BY].value, i, joined_limits(question, interval)) ||
        !heap_adopt(heap, columns[DEPTH].value, i, value_string(heap, interval->depth)))
      return FAILED;
  }
  return table;
}
