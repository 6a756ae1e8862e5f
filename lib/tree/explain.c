// What it means when an operation gives NaN.
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "random/family.h"
#include "tree/kernels.h"

static bool explain_nan_test(Error *error, const char *what) {
  error_set(error, "cannot %s NaN", what);
  return !error_help(error, "`is_nan(x)` tests for a missing or undefined number");
}

static bool explain_requirement(const Call *call, size_t at, Error *error) {
  if (operand_at(&call->arguments[1], at) == 1) return false;
  const char *message = call->detail->message;
  const char *hole = strstr(message, "{}");
  if (!hole) return !error_set(error, "%s", message);
  return !error_set(error, "%.*s%s%s", (int)(hole - message), message,
                    number_text(operand_at(&call->arguments[0], at)).text, hole + 2);
}

static bool explain_position(const Call *call, size_t at, Error *error) {
  double index = operand_at(&call->arguments[0], at);
  double extent = operand_at(&call->arguments[1], at);
  if (index != floor(index))
    return !error_set(error, "an index must be a whole number, but this is %s",
                      number_text(index).text);
  error_set(error, "index %s is out of range: there %s %.0f element%s", number_text(index).text,
            extent == 1 ? "is" : "are", extent, extent == 1 ? "" : "s");
  if (index == 0) error_help(error, "indices start at 1");
  if (index < 0) error_help(error, "to leave out element i, write `x[(1:length(x)) != i]`");
  return true;
}

static bool explain_family(Op op, const Call *call, size_t at, Error *error) {
  const Family *family = family_get(call->detail->family);
  double parameters[FAMILY_MAX_PARAMETERS];
  call_parameters(call, at, parameters);
  if (!family->valid(parameters)) return !op_reject_parameters(family, parameters, error);
  double x = operand_at(&call->arguments[0], at);
  if (op != OP_QUANTILE || isnan(x)) return false;
  return !error_set(error, "a quantile needs a probability, but this is %s", number_text(x).text);
}

bool op_reject_parameters(const Family *family, const double *parameters, Error *error) {
  NumberText texts[FAMILY_MAX_PARAMETERS] = {0};
  for (size_t i = 0; i < family->parameter_count; i++) texts[i] = number_text(parameters[i]);
  return error_set(error, "`%s` needs %s, but got %s%s%s%s%s", family->name, family->requirement,
                   texts[0].text, family->parameter_count > 1 ? " and " : "", texts[1].text,
                   family->parameter_count > 2 ? " and " : "", texts[2].text);
}

static bool any_argument_has_nan(const Call *call) {
  for (size_t i = 0; i < call->argument_count; i++)
    if (operand_has_nan(&call->arguments[i])) return true;
  return false;
}

bool op_explain(Op op, const Call *call, size_t at, Error *error) {
  if (!(op_info(op)->traits & TRAIT_STRICT)) return false;
  switch (op) {
  case OP_REQUIRE: return explain_requirement(call, at, error);
  case OP_POSITION: return explain_position(call, at, error);
  case OP_SELECT:
    return isnan(operand_at(&call->arguments[0], at)) && explain_nan_test(error, "branch on");
  case OP_AND:
  case OP_OR: return explain_nan_test(error, "branch on");
  case OP_DENSITY:
  case OP_DISTRIBUTION:
  case OP_QUANTILE:
  case OP_DRAW: return explain_family(op, call, at, error);
  case OP_SORT:
  case OP_ORDER:
  case OP_RANK: return explain_nan_test(error, "sort");
  case OP_SOLVE:
    return !any_argument_has_nan(call) && !error_set(error, "cannot solve: the matrix is singular");
  case OP_CHOLESKY:
    return !any_argument_has_nan(call) &&
           !error_set(error, "the matrix is not symmetric and positive definite");
  default: return explain_nan_test(error, "compare");
  }
}
