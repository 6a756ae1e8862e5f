// The functions on matrices that need C. The rest are in stdlib/matrices.repro.
#include "interp/builtin.h"
#include "interp/index.h"
#include "interp/numeric.h"

static Value transpose(Interp *interp, Value x) {
  if (failed(x)) return FAILED;
  Shape shape = value_shape(x);
  Shape turned = shape_matrix(shape.columns, shape.rows);
  if (shape.rows == 1 || shape.columns == 1) return numeric_reshape(interp, x, turned);
  Value positions = value_array(&interp->heap, turned);
  for (size_t i = 0; !failed(positions) && i < turned.rows; i++)
    for (size_t j = 0; j < turned.columns; j++)
      positions.array->data[i * turned.columns + j] = (double)(j * shape.columns + i);
  return index_gather(interp, x, positions);
}

static Value run_transpose(const Invocation *call) {
  return argument_numeric(call, 0) ? transpose(call->interp, argument(call, 0)) : FAILED;
}

static Value run_reshape(const Invocation *call) {
  Shape shape = shape_matrix(0, 0);
  if (!argument_numeric(call, 0) || !argument_count(call, 1, 0, &shape.rows) ||
      !argument_count(call, 2, 0, &shape.columns))
    return FAILED;
  if (value_length(argument(call, 0)) != shape_length(shape))
    return interp_fail(call->interp, "%s does not fill a %zu by %zu matrix",
                       value_describe(argument(call, 0)).text, shape.rows, shape.columns);
  return numeric_reshape(call->interp, argument(call, 0), shape);
}

enum { BY_ROWS, BY_COLUMNS };

// Columns are bound as the rows of the transposes. A single number fills its row or column.
static Value run_bind(const Invocation *call) {
  Interp *interp = call->interp;
  bool by_columns = call->function->builtin->variant == BY_COLUMNS;
  Value *parts = arguments_numeric(call, call->count);
  if (!parts) return FAILED;
  Shape shape = shape_matrix(0, 1);
  for (size_t i = 0; i < call->count; i++) {
    bool turns = by_columns || value_shape(parts[i]).rank == RANK_VECTOR;
    if (turns && value_shape(parts[i]).rank != RANK_NUMBER) parts[i] = transpose(interp, parts[i]);
    if (failed(parts[i])) return FAILED;
    if (value_shape(parts[i]).rank == RANK_MATRIX && shape.columns == 1)
      shape.columns = value_shape(parts[i]).columns;
  }
  for (size_t i = 0; i < call->count; i++) {
    Shape part = value_shape(parts[i]);
    if (part.rank == RANK_NUMBER) {
      parts[i] = index_gather(interp, parts[i], numeric_sequence(interp, 0, 0, shape.columns));
    } else if (part.columns != shape.columns) {
      error_set(call->error,
                "`%s` needs parts with the same number of %s, but this has %zu and another has %zu",
                builtin_name(call), by_columns ? "rows" : "columns", part.columns, shape.columns);
      argument_blame(call, i);
      return FAILED;
    }
    shape.rows += part.rows;
  }
  Value bound = numeric_concat(interp, parts, call->count, shape);
  return by_columns ? transpose(interp, bound) : bound;
}

static bool argument_square(const Invocation *call, size_t i, Detail *detail) {
  Shape shape = value_shape(argument(call, i));
  *detail = (Detail){.size = shape.rows};
  return (value_is_numeric(argument(call, i)) && shape.rows == shape.columns && shape.rows > 0) ||
         argument_reject(call, i, "a square matrix");
}

static Value run_solve(const Invocation *call) {
  Detail detail;
  if (!argument_square(call, 0, &detail)) return FAILED;
  Value sides =
      argument_given(call, 1)
          ? argument(call, 1)
          : interp_call_library(call->interp, "diag",
                                &(Argument){.value = value_number((double)detail.size)}, 1);
  if (failed(sides) || ((!value_is_numeric(sides) || value_shape(sides).rows != detail.size) &&
                        !argument_reject(call, 1, "a vector or matrix with as many rows as `a`")))
    return FAILED;
  return numeric_apply(call->interp, OP_SOLVE, (Value[]){argument(call, 0), sides}, 2,
                       value_shape(sides), detail);
}

static Value run_on_square(const Invocation *call) {
  Op op = (Op)call->function->builtin->variant;
  Value x = argument(call, 0);
  Detail detail;
  if (!argument_square(call, 0, &detail)) return FAILED;
  return numeric_apply(call->interp, op, &x, 1,
                       op == OP_DETERMINANT ? shape_number() : value_shape(x), detail);
}

static Value run_descent(const Invocation *call) {
  Detail detail;
  const Value *values = arguments_numeric(call, 2);
  if (!values || !argument_square(call, 0, &detail) ||
      (value_length(values[1]) != detail.size &&
       !argument_reject(call, 1, "as long as a row of `hessian`")))
    return FAILED;
  return numeric_apply(call->interp, OP_DESCENT, values, 2, value_shape(values[1]), detail);
}

const Builtin BUILTINS_MATRICES[] = {
    {"t(x)", run_transpose,
     "The transpose. A vector becomes a matrix of one row.\nExample: t([[1, 2], [3, 4]])", 0},
    {"rbind(...)", run_bind, "Stacks vectors and matrices as rows.\nExample: rbind([1, 2], [3, 4])",
     BY_ROWS},
    {"cbind(...)", run_bind,
     "Puts vectors and matrices side by side, as columns. A single number fills a "
     "column.\nExample: cbind(1, [5, 6, 7])",
     BY_COLUMNS},
    {"solve(a, b = none)", run_solve,
     "The x for which `a @ x` is b; without b, the inverse of a.\nExample: solve([[2, 0], [0, 4]], "
     "[1, 1])",
     0},
    {"det(x)", run_on_square, "The determinant.\nExample: det([[2, 1], [1, 3]])", OP_DETERMINANT},
    {"chol(x)", run_on_square,
     "The upper triangular u for which `t(u) @ u` is x, which must be positive definite.\nExample: "
     "chol([[4, 2], [2, 2]])",
     OP_CHOLESKY},
    {"_reshape(x, nrow, ncol)", run_reshape, "The elements of x as a matrix, filled by rows.", 0},
    {"_descent(hessian, gradient)", run_descent,
     "Newton's step, changed where need be to point downhill.", 0},
    {0},
};
