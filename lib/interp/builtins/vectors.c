// The functions on vectors that need C: the operations that have a signature, and a few that check
// or arrange their arguments first. The rest are in stdlib/core.repro.
#include <math.h>

#include "interp/builtin.h"
#include "interp/index.h"
#include "interp/numeric.h"

static Value concat_numbers(const Invocation *call) {
  const Value *parts = arguments_numeric(call, call->count);
  if (!parts) return FAILED;
  size_t length = 0;
  for (size_t i = 0; i < call->count; i++) length += value_length(parts[i]);
  return numeric_concat(call->interp, parts, call->count, shape_vector(length));
}

static Value run_concat(const Invocation *call) {
  size_t length = 0;
  bool any_text = false;
  for (size_t i = 0; i < call->count; i++) {
    length += value_length(argument(call, i));
    any_text |= value_is_text(argument(call, i));
  }
  if (!any_text) return concat_numbers(call);
  Value list = value_list(call->heap, length);
  for (size_t i = 0, filled = 0; !failed(list) && i < call->count; i++) {
    Value part;
    if (!argument_strings(call, i, &part)) return FAILED;
    for (size_t k = 0; k < value_length(part); k++)
      heap_adopt(call->heap, list, filled++, value_text_at(part, k));
  }
  return list;
}

// `ifelse` on strings picks from the list of both.
static Value select_text(const Invocation *call) {
  Interp *interp = call->interp;
  Value both = interp_call_library(
      interp, "concat", (Argument[]){{.value = argument(call, 1)}, {.value = argument(call, 2)}},
      2);
  if (failed(both) || !argument_numeric(call, 0)) return FAILED;
  size_t yes = value_length(argument(call, 1));
  size_t no = value_length(argument(call, 2));
  return index_gather(
      interp, both,
      numeric_select(interp, argument(call, 0),
                     yes == 1 ? value_number(0) : numeric_sequence(interp, 0, 1, yes),
                     no == 1 ? value_number((double)yes)
                             : numeric_sequence(interp, (double)yes, 1, no)));
}

// Applies an operation on two values to any number of them, from the left.
static Value fold_arguments(const Invocation *call, Op op) {
  if (call->count == 0)
    return interp_fail(call->interp, "`%s` needs at least one argument", builtin_name(call));
  const Value *values = arguments_numeric(call, call->count);
  Value result = values ? values[0] : FAILED;
  for (size_t i = 1; values && i < call->count; i++)
    result = numeric_binary(call->interp, op, result, values[i]);
  return result;
}

static Value run_operation(const Invocation *call) {
  Op op = (Op)call->function->builtin->variant;
  OpKind kind = op_info(op)->kind;
  if (op == OP_SELECT && value_is_text(argument(call, 1))) return select_text(call);
  if (kind == KIND_ELEMENTWISE && call->function->is_variadic) return fold_arguments(call, op);
  if (kind == KIND_ELEMENTWISE) {
    Value values[OP_MAX_ELEMENTWISE_ARGUMENTS];
    for (size_t i = 0; i < call->count; i++) {
      if (!argument_numeric(call, i)) return FAILED;
      values[i] = argument(call, i);
    }
    return numeric_map(call->interp, op, values, call->count, (Detail){0});
  }
  Value x = call->count != 1            ? concat_numbers(call)
            : argument_numeric(call, 0) ? argument(call, 0)
                                        : FAILED;
  if (!failed(x) && kind == KIND_WHOLE && value_shape(x).rank == RANK_MATRIX &&
      !argument_reject(call, 0, "a vector"))
    return FAILED;
  return numeric_apply(call->interp, op, &x, 1,
                       kind == KIND_REDUCTION ? shape_number() : value_shape(x), (Detail){0});
}

bool builtins_from_operations(Builtins *builtins, Arena *arena, Error *error) {
  (void)arena;
  for (int op = 0; op < OP_COUNT; op++) {
    const OpInfo *info = op_info((Op)op);
    if (info->signature &&
        !LIST_PUSH(builtins, ((Builtin){info->signature, run_operation, info->help, op}), error))
      return false;
  }
  return true;
}

static Value run_clamp(const Invocation *call) {
  Interp *interp = call->interp;
  const Value *values = arguments_numeric(call, 3);
  if (!values) return FAILED;
  Value lower = values[1];
  Value upper = values[2];
  if (lower.kind == VALUE_NUMBER && upper.kind == VALUE_NUMBER && lower.number <= upper.number)
    return numeric_map(interp, OP_CLAMP, values, 3, (Detail){0});
  upper = numeric_require(interp, upper, numeric_binary(interp, OP_LESS_EQUAL, lower, upper),
                          "`clamp` needs lower <= upper, but upper is only {}");
  return numeric_binary(interp, OP_PMIN, numeric_binary(interp, OP_PMAX, values[0], lower), upper);
}

static Value run_log(const Invocation *call) {
  Interp *interp = call->interp;
  const Value *values = arguments_numeric(call, argument_given(call, 1) ? 2 : 1);
  Value natural = values ? numeric_unary(interp, OP_LOG, values[0]) : FAILED;
  if (!values || !argument_given(call, 1)) return natural;
  if (values[1].kind == VALUE_NUMBER && (values[1].number == 2 || values[1].number == 10))
    return numeric_unary(interp, values[1].number == 2 ? OP_LOG2 : OP_LOG10, values[0]);
  return numeric_binary(interp, OP_DIVIDE, natural, numeric_unary(interp, OP_LOG, values[1]));
}

static Value run_var(const Invocation *call) {
  Value x = argument(call, 0);
  if (!argument_numeric(call, 0)) return FAILED;
  if (argument_given(call, 1)) return interp_call_library(call->interp, "cov", call->arguments, 2);
  if (value_shape(x).rank == RANK_MATRIX)
    return interp_call_library(call->interp, "cov", &(Argument){.value = x}, 1);
  return numeric_apply(call->interp, OP_VARIANCE, &x, 1, shape_number(), (Detail){0});
}

static Value run_sort(const Invocation *call) {
  Interp *interp = call->interp;
  bool decreasing = false;
  if (!argument_numeric(call, 0) || !argument_flag(call, 1, &decreasing)) return FAILED;
  size_t length = value_length(argument(call, 0));
  Value sorted = numeric_apply(interp, OP_SORT, &call->arguments[0].value, 1, shape_vector(length),
                               (Detail){0});
  sorted.logical = argument(call, 0).logical;
  return decreasing ? index_gather(interp, sorted,
                                   numeric_sequence(interp, (double)length - 1, -1, length))
                    : sorted;
}

// `counts` has one number of copies for all elements, or one for each.
static Value repeated_positions(const Invocation *call, size_t length, Operand counts,
                                size_t rounds) {
  double total = 0;
  for (size_t i = 0; i < counts.length; i++) {
    if (!(counts.data[i] >= 0) || counts.data[i] != floor(counts.data[i])) {
      argument_reject(call, 1, "whole numbers of at least 0");
      return FAILED;
    }
    total += counts.data[i] * (double)rounds * (double)(counts.length == 1 ? length : 1);
  }
  Value positions = value_check_length(total, call->error)
                        ? value_array(call->heap, shape_vector((size_t)total))
                        : FAILED;
  for (size_t i = 0, filled = 0; !failed(positions) && filled < (size_t)total;
       i = i + 1 < length ? i + 1 : 0)
    for (size_t copies = (size_t)operand_at(&counts, i); copies > 0; copies--)
      positions.array->data[filled++] = (double)i;
  return positions;
}

static Value run_rep(const Invocation *call) {
  Value x = argument(call, 0);
  Value times = argument(call, 1);
  bool by_element = times.kind == VALUE_ARRAY && value_length(times) == value_length(x);
  size_t rounds = 1;
  size_t each = 1;
  if ((!value_is_text(x) && !argument_numeric(call, 0)) ||
      (!by_element && !argument_count(call, 1, 0, &rounds)) || !argument_count(call, 2, 0, &each) ||
      (by_element && each != 1 && !argument_reject(call, 2, "1 when `times` is a vector")))
    return FAILED;
  Operand counts = by_element ? (Operand){times.array->data, value_length(times)}
                              : (Operand){&(double){(double)each}, 1};
  return index_gather(call->interp, x, repeated_positions(call, value_length(x), counts, rounds));
}

// Known numbers are put in order only from the least of the indices to the greatest.
static Value run_sorted_at(const Invocation *call) {
  Interp *interp = call->interp;
  if (!argument_numeric(call, 0) || !argument_numeric(call, 1)) return FAILED;
  Value x = argument(call, 0);
  Value positions =
      numeric_binary(interp, OP_POSITION, argument(call, 1), value_number(value_length(x)));
  double first = 0;
  double last = (double)value_length(x) - 1;
  if (value_is_plain(x) && value_is_plain(positions) && value_length(positions) > 0) {
    first = numeric_apply(interp, OP_MIN, &positions, 1, shape_number(), (Detail){0}).number;
    last = numeric_apply(interp, OP_MAX, &positions, 1, shape_number(), (Detail){0}).number;
    positions = numeric_binary(interp, OP_SUBTRACT, positions, value_number(first));
  }
  if (failed(positions)) return FAILED;
  Value run = numeric_apply(interp, OP_SORT, &x, 1, shape_vector((size_t)(last - first + 1)),
                            (Detail){.offset = (size_t)first});
  return index_gather(interp, run, positions);
}

static Value run_which(const Invocation *call) {
  if (!argument_numeric(call, 0)) return FAILED;
  return numeric_binary(call->interp, OP_ADD, index_of_true(call->interp, argument(call, 0)),
                        value_number(1));
}

static Value run_histogram(const Invocation *call) {
  Interp *interp = call->interp;
  size_t bins = 0;
  if (!argument_numeric(call, 0) || !argument_count(call, 1, 1, &bins)) return FAILED;
  for (size_t i = 2; i <= 3; i++)
    if (!value_is_numeric(argument(call, i)) || value_length(argument(call, i)) != 1) {
      argument_reject(call, i, "a number");
      return FAILED;
    }
  Value width = numeric_binary(interp, OP_SUBTRACT, argument(call, 3), argument(call, 2));
  Value spans = numeric_binary(interp, OP_AND, numeric_unary(interp, OP_IS_FINITE, width),
                               numeric_binary(interp, OP_GREATER, width, value_number(0)));
  Value upper =
      numeric_require(interp, argument(call, 3), spans,
                      "`histogram` needs finite ends with lower < upper, but upper is {}");
  return numeric_apply(interp, OP_HISTOGRAM, (Value[]){argument(call, 0), argument(call, 2), upper},
                       3, shape_vector(bins), (Detail){0});
}

static Value run_count_below(const Invocation *call) {
  const Value *values = arguments_numeric(call, 2);
  if (!values) return FAILED;
  Value counts =
      numeric_apply(call->interp, OP_COUNT_BELOW, values, 2, value_shape(values[0]), (Detail){0});
  counts.fresh = values[0].fresh;
  return counts;
}

const Builtin BUILTINS_VECTORS[] = {
    {"concat(...)", run_concat,
     "Joins numbers and vectors, or strings and lists, end to end. A matrix gives its rows in "
     "turn.\nExample: concat([1, 2], 3)",
     0},
    {"clamp(x, lower, upper)", run_clamp,
     "Moves each element that is outside the bounds to the nearer one.\nExample: clamp([-5, 1, 5], "
     "-3, 3)",
     0},
    {"log(x, base = none)", run_log,
     "The logarithm; by default, the natural one.\nExample: log(8, 2)", 0},
    {"var(x, y = none)", run_var,
     "The sample variance, with divisor n - 1; of a matrix, or with y, the same as `cov`.\n"
     "Example: var([1, 2, 4])",
     0},
    {"sort(x, decreasing = false)", run_sort, "The elements in order.\nExample: sort([3, 1, 2])",
     0},
    {"rep(x, times = 1, each = 1)", run_rep,
     "Repeats each element `each` times, and the whole `times` times. With a count for each "
     "element in\n"
     "`times`, repeats each that often.\nExample: rep([1, 2], 2)",
     0},
    {"_sorted_at(x, indices)", run_sorted_at, "The same as `sort(x)[indices]`, but sooner.", 0},
    {"which(x)", run_which, "The indices of the true elements.\nExample: which([5, 1, 7] > 2)", 0},
    {"histogram(x, bins, lower, upper)", run_histogram,
     "The counts in bins of equal width, each closed on the left and the last on both sides. "
     "Elements\n"
     "outside the range are not counted.\nExample: histogram([0.1, 0.5, 1], 2, 0, 1)",
     0},
    {"_count_below(x, breaks)", run_count_below, "How many of the sorted breaks are below each x.",
     0},
    {0},
};
