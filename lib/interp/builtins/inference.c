// P-values and confidence intervals.
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "interp/question.h"
#include "interp/simulator.h"
#include "interp/theta.h"

typedef LIST(Constraint) Constraints;

static bool make_quantity(Question *question, const Selection *selection, const char *name,
                          size_t i, Quantity *quantity) {
  size_t element = selection->first + i;
  *quantity = (Quantity){.name = name};
  if (!selection->is_parameter)
    return simulator_quantity(question->call->interp, question->model, selection->member->node,
                              element, quantity);
  quantity->parameter = selection->member->offset + element;
  quantity->name = question->problem.parameters[quantity->parameter].name;
  return true;
}

// A range may reach past a bound, as [0, inf] does, but must keep some value within them.
static bool keep_within_bounds(const Parameter *parameter, Constraint *constraint, Error *error) {
  NumberText from = number_text(constraint->lower);
  NumberText to = number_text(constraint->upper);
  bool is_point = constraint->lower == constraint->upper;
  constraint->lower = fmax(constraint->lower, parameter->lower);
  constraint->upper = fmin(constraint->upper, parameter->upper);
  bool inside = constraint->lower <= constraint->upper;
  if (parameter->integer) {
    constraint->lower = ceil(constraint->lower);
    constraint->upper = floor(constraint->upper);
  }
  if (constraint->lower <= constraint->upper) return true;
  char asked[ERROR_TEXT_SIZE / 4];
  snprintf(asked, sizeof asked, is_point ? "at %s" : "in [%s, %s]", from.text, to.text);
  if (inside)
    return error_set(error, "the null puts `%s` %s, but it is an integer", parameter->name, asked);
  return error_set(error, "the null puts `%s` %s, outside its bounds [%s, %s]", parameter->name,
                   asked, number_text(parameter->lower).text, number_text(parameter->upper).text);
}

static bool add_constraints(Question *question, const char *name, Value given, Constraints *null) {
  Error *error = question->call->error;
  Selection selection;
  if (!theta_select(question->model, name, true, &selection, error)) return false;
  for (size_t i = 0; i < selection.count; i++) {
    Constraint constraint;
    double range[2];
    if (!theta_read_range(&selection, name, given, i, range, error) ||
        !make_quantity(question, &selection, name, i, &constraint.quantity))
      return false;
    constraint.lower = range[0];
    constraint.upper = range[1];
    if ((selection.is_parameter &&
         !keep_within_bounds(&question->problem.parameters[constraint.quantity.parameter],
                             &constraint, error)) ||
        !LIST_PUSH(null, constraint, error))
      return false;
  }
  return true;
}

static Value answer_test(Question *question) {
  const Invocation *call = question->call;
  Value given = argument(call, 1);
  Constraints null = {0};
  TestResult result;
  bool ok = argument_kind(call, 1, VALUE_RECORD, "a record, such as {mu: 0} or {mu: [0, 1]}");
  for (size_t i = 0; ok && i < record_count(given); i++)
    ok = add_constraints(question, record_name(given, i), record_value(given, i), &null) ||
         argument_blame(call, 1);
  ok = ok && infer_test(&question->problem, null.items, null.count, &question->options,
                        &question->arena, &result, call->error);
  free(null.items);
  if (!ok) return FAILED;
  const Field fields[] = {{"p", value_number(result.p)},
                          {"theta", question_theta(question, result.theta)},
                          {"evaluations", value_number((double)result.evaluations)},
                          {"null", given},
                          {"depth", value_string(call->heap, result.depth)}};
  return question_result(question, ROLE_TEST, fields, COUNT_OF(fields));
}

static bool read_quantity(Question *question, size_t i, Quantity *quantity) {
  const Invocation *call = question->call;
  const char *name = NULL;
  Selection selection;
  if (!argument_string(call, i, &name) ||
      !theta_select(question->model, name, true, &selection, call->error))
    return argument_blame(call, i);
  if (selection.count == 1) return make_quantity(question, &selection, name, 0, quantity);
  error_set(call->error, "`%s` has %zu elements, and an interval is for one", name,
            selection.count);
  error_help(call->error,
             "name an element, as in \"%s[1]\", or leave the name out for simultaneous intervals",
             name);
  return argument_blame(call, i);
}

static bool read_tolerance(Question *question, size_t i) {
  double *tolerance = &question->options.tolerance;
  return !argument_given(question->call, i) ||
         (argument_number(question->call, i, tolerance) &&
          ((*tolerance > 0 && isfinite(*tolerance)) ||
           argument_reject(question->call, i, "positive and finite")));
}

static Value answer_simultaneous(Question *question) {
  Error *error = question->call->error;
  Interval *intervals =
      ARENA_NEW(&question->arena, Interval, question->problem.parameter_count, error);
  if (!intervals || !infer_simultaneous(&question->problem, &question->options, &question->arena,
                                        intervals, error))
    return FAILED;
  return question_interval_table(question, intervals);
}

static Value answer_interval(Question *question) {
  const Invocation *call = question->call;
  if (!question_read_alpha(question, 2) || !read_tolerance(question, 3)) return FAILED;
  if (!argument_given(call, 1)) return answer_simultaneous(question);
  Quantity quantity;
  Interval interval;
  if (!read_quantity(question, 1, &quantity) ||
      !infer_interval(&question->problem, &quantity, &question->options, &question->arena,
                      &interval, call->error))
    return FAILED;
  const Field fields[] = {{"lower", value_number(interval.lower)},
                          {"upper", value_number(interval.upper)},
                          {"width", value_number(interval_width(&interval))},
                          {"empty", value_logical(interval.empty)},
                          {"limited_by", question_limits(question, &interval)},
                          {"theta_lower", question_theta(question, interval.theta_lower)},
                          {"theta_upper", question_theta(question, interval.theta_upper)},
                          {"evaluations", value_number((double)interval.evaluations)},
                          {"name", value_string(call->heap, quantity.name)},
                          {"alpha", value_number(question->options.alpha)},
                          {"depth", value_string(call->heap, interval.depth)}};
  return question_result(question, ROLE_INTERVAL, fields, COUNT_OF(fields));
}

static Value run_p_value(const Invocation *call) { return question_ask(call, answer_test); }
static Value run_interval(const Invocation *call) { return question_ask(call, answer_interval); }

const Builtin BUILTINS_INFERENCE[] = {
    {"p_value(fit, null, depth = \"auto\", start = none)", run_p_value,
     "The largest p-value over a null hypothesis, as {p, theta, evaluations, null, depth}. Each "
     "field of\n"
     "`null` names a parameter or a derived quantity, and is a value or [lower, upper]. The other\n"
     "parameters range over their bounds. `theta` is a point that reaches p.\n"
     "Example: " EXAMPLE_MODEL "p_value(observe(m(), 7), {p: [0.5, 1]})",
     0},
    {"confidence_interval(fit, name = none, alpha = 0.05, tol = none, depth = \"auto\", start = "
     "none)",
     run_interval,
     "The confidence interval of a parameter or a derived quantity, as {lower, upper, width, "
     "empty,\n"
     "limited_by, theta_lower, theta_upper, evaluations, name, alpha, depth}. The ends are rounded "
     "outward\n"
     "by at most `tol`. `limited_by` lists the declared bounds that hold an end back. Without a "
     "name, a\n"
     "table of simultaneous intervals for all parameters.\n"
     "Example: " EXAMPLE_MODEL "confidence_interval(observe(m(), 7), \"p\")",
     0},
    {0},
};
