// Operators, ranges and vector literals.
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "interp/eval.h"
#include "interp/numeric.h"
#include "interp/trace.h"

// `not x` is `x == 0`.
static const Op OPS[] = {
    [OPERATOR_ADD] = OP_ADD,
    [OPERATOR_SUBTRACT] = OP_SUBTRACT,
    [OPERATOR_MULTIPLY] = OP_MULTIPLY,
    [OPERATOR_DIVIDE] = OP_DIVIDE,
    [OPERATOR_POWER] = OP_POWER,
    [OPERATOR_MODULO] = OP_MODULO,
    [OPERATOR_LESS] = OP_LESS,
    [OPERATOR_LESS_EQUAL] = OP_LESS_EQUAL,
    [OPERATOR_GREATER] = OP_GREATER,
    [OPERATOR_GREATER_EQUAL] = OP_GREATER_EQUAL,
    [OPERATOR_EQUAL] = OP_EQUAL,
    [OPERATOR_NOT_EQUAL] = OP_NOT_EQUAL,
    [OPERATOR_AND] = OP_AND,
    [OPERATOR_OR] = OP_OR,
    [OPERATOR_MATRIX_PRODUCT] = OP_MATRIX_PRODUCT,
    [OPERATOR_NEGATE] = OP_NEGATE,
    [OPERATOR_NOT] = OP_EQUAL,
};

static bool check_operand(Interp *interp, Operator kind, const Syntax *operand, Value value) {
  if (value_is_numeric(value)) return true;
  Error *error = &interp->error;
  error_at(error, eval_place(interp, operand->span), "`%s` needs numbers, but this is %s",
           syntax_operator_name(kind), value_describe(value).text);
  if (value_is_text(value) && kind == OPERATOR_ADD) error_help(error, "join strings with `paste`");
  if (value.kind == VALUE_NONE)
    error_help(
        error,
        "a block that ends with an assignment or a loop, or an `if` without `else`, gives none");
  return false;
}

bool eval_range_ends(Interp *interp, const Syntax *range, Value ends[2]) {
  const Syntax *operands[] = {range->operation.left, range->operation.right};
  for (size_t i = 0; i < 2; i++) {
    ends[i] = eval(interp, operands[i]);
    if (failed(ends[i]) || !check_operand(interp, OPERATOR_RANGE, operands[i], ends[i]))
      return false;
    if (value_length(ends[i]) != 1)
      return error_at(&interp->error, eval_place(interp, operands[i]->span),
                      "an end of a range must be one number, but this is %s",
                      value_describe(ends[i]).text);
    ends[i] = numeric_reshape(interp, ends[i], shape_number());
    if (failed(ends[i])) return false;
  }
  return true;
}

// As in R, an end that rounding has left just short still counts.
bool range_count(double first, double last, double *count, Error *error) {
  const double rounding = 1e-10;
  if (!isfinite(first) || !isfinite(last))
    return error_set(error, "a range needs finite ends, but this is %s:%s", number_text(first).text,
                     number_text(last).text);
  *count = fmax(0, floor(last - first + rounding) + 1);
  return true;
}

static Value eval_range(Interp *interp, const Syntax *range) {
  Value ends[2];
  double count = 0;
  if (!eval_range_ends(interp, range, ends)) return FAILED;
  if (ends[0].kind == VALUE_SYMBOLIC || ends[1].kind == VALUE_SYMBOLIC)
    return trace_reject_length(interp, "this range");
  if (!range_count(ends[0].number, ends[1].number, &count, &interp->error) ||
      !value_check_length(count, &interp->error))
    return FAILED;
  return numeric_sequence(interp, ends[0].number, 1, (size_t)count);
}

static Value compare_text(Interp *interp, bool equal, Value left, Value right) {
  Shape shape;
  if (!numeric_common_shape((Value[]){left, right}, 2, &shape, &interp->error)) return FAILED;
  double *same = heap_scratch(&interp->heap, shape.rows, sizeof *same);
  if (!same) return FAILED;
  for (size_t i = 0; i < shape.rows; i++) {
    const String *a = value_text_at(left, value_length(left) == 1 ? 0 : i).string;
    const String *b = value_text_at(right, value_length(right) == 1 ? 0 : i).string;
    same[i] = (strcmp(a->text, b->text) == 0) == equal;
  }
  Value result = value_numbers(&interp->heap, shape, same);
  result.logical = true;
  return result;
}

static Value apply_operator(Interp *interp, const Syntax *syntax, Value left, Value right) {
  Operator kind = syntax->operation.kind;
  if (value_is_text(left) && value_is_text(right) &&
      (kind == OPERATOR_EQUAL || kind == OPERATOR_NOT_EQUAL))
    return compare_text(interp, kind == OPERATOR_EQUAL, left, right);
  if (!check_operand(interp, kind, syntax->operation.left, left) ||
      !check_operand(interp, kind, syntax->operation.right, right))
    return FAILED;
  eval_stand_at(interp, syntax->span);
  if (kind == OPERATOR_MATRIX_PRODUCT) return numeric_matrix_product(interp, left, right);
  if (kind == OPERATOR_NEGATE) return numeric_unary(interp, OP_NEGATE, left);
  return numeric_binary(interp, OPS[kind], left, right);
}

Value eval_operation(Interp *interp, const Syntax *operation) {
  Operator kind = operation->operation.kind;
  if (kind == OPERATOR_RANGE) return eval_range(interp, operation);
  Value left = eval(interp, operation->operation.left);
  if (failed(left)) return FAILED;
  Value right =
      operation->kind == SYNTAX_UNARY ? value_number(0) : eval(interp, operation->operation.right);
  if (failed(right)) return FAILED;
  Value result = numeric_quickly(OPS[kind], left, right);
  return failed(result) ? apply_operator(interp, operation, left, right) : result;
}

// Whether an element is of the first one's sort: a string, a number, or a row of the same length.
static bool check_element(Interp *interp, const Item *item, Value first, Value element) {
  bool fits = first.kind == VALUE_STRING
                  ? element.kind == VALUE_STRING
                  : value_is_numeric(element) && value_shape(element).rank != RANK_MATRIX &&
                        value_length(element) == value_length(first);
  if (fits) return true;
  Error *error = &interp->error;
  Span place = eval_place(interp, item->span);
  if (element.kind != VALUE_STRING &&
      (!value_is_numeric(element) || value_shape(element).rank == RANK_MATRIX))
    return error_at(error, place,
                    "brackets hold numbers, rows of a matrix, or strings, but this is %s",
                    value_describe(element).text);
  error_at(error, place, "this is %s, but the first element is %s", value_describe(element).text,
           value_describe(first).text);
  return value_is_numeric(first) && value_is_numeric(element) &&
         error_help(error, "to join vectors end to end, write `concat(a, b)`");
}

Value eval_vector(Interp *interp, const Syntax *vector) {
  const Items *items = &vector->list;
  Value *elements = heap_scratch(&interp->heap, items->count, sizeof *elements);
  if (!elements) return FAILED;
  bool all_rows = items->count > 0;
  for (size_t i = 0; i < items->count; i++) {
    elements[i] = eval(interp, items->items[i].value);
    if (failed(elements[i]) || !check_element(interp, &items->items[i], elements[0], elements[i]))
      return FAILED;
    all_rows &= value_shape(elements[i]).rank == RANK_VECTOR;
  }
  eval_stand_at(interp, vector->span);
  if (items->count == 0 || elements[0].kind != VALUE_STRING)
    return numeric_concat(interp, elements, items->count,
                          all_rows ? shape_matrix(items->count, value_length(elements[0]))
                                   : shape_vector(items->count));
  Value list = value_list(&interp->heap, items->count);
  for (size_t i = 0; !failed(list) && i < items->count; i++)
    heap_adopt(&interp->heap, list, i, elements[i]);
  return list;
}
