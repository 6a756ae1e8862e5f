// Operations on numeric values. On plain values they happen at once, and on symbolic ones they add
// a node, so each built-in is written once. FAILED arguments pass through.
#pragma once

#include <math.h>

#include "interp/interp.h"
#include "tree/op.h"

// The caller has checked that the arguments are numeric and fit the operation.
Value numeric_apply(Interp *interp, Op op, const Value *arguments, size_t count, Shape shape,
                    Detail detail);

// The shape of an element-wise result: one number spreads, and all else must match.
bool numeric_common_shape(const Value *arguments, size_t count, Shape *shape, Error *error);

// Most of a script's arithmetic is on single numbers, and needs no closer look unless it gives NaN.
// Anything else gives FAILED, without an error. `b` is ignored by an operation of one argument.
static inline Value numeric_quickly(Op op, Value a, Value b) {
  if (a.kind != VALUE_NUMBER || b.kind != VALUE_NUMBER) return FAILED;
  double x = op_on_numbers(op, a.number, b.number, 0);
  bool logical = (x == 0 || x == 1) && op_info(op)->traits & TRAIT_LOGICAL;
  return isnan(x) ? FAILED : (Value){VALUE_NUMBER, logical, a.fresh || b.fresh, .number = x};
}

// For element-wise operations.
Value numeric_map(Interp *interp, Op op, const Value *arguments, size_t count, Detail detail);
Value numeric_unary(Interp *interp, Op op, Value x);
Value numeric_binary(Interp *interp, Op op, Value x, Value y);
Value numeric_select(Interp *interp, Value test, Value yes, Value no);

// `x`, but an error with this message wherever `holds` is false. "{}" in it stands for x.
Value numeric_require(Interp *interp, Value x, Value holds, const char *message);

// The same elements, in another shape of the same length.
Value numeric_reshape(Interp *interp, Value x, Shape shape);

// The elements of all the parts, one after another.
Value numeric_concat(Interp *interp, const Value *parts, size_t count, Shape shape);

// The plain vector of `count` values first, first + step, and so on.
Value numeric_sequence(Interp *interp, double first, double step, size_t count);

Value numeric_matrix_product(Interp *interp, Value left, Value right);

// Fails because a draw that has no name would be spread over `length` elements.
Value numeric_reject_shared_draw(Interp *interp, size_t length);
