// Picking elements out of values. Indices count from 1, and positions from 0.
#pragma once

#include "interp/interp.h"

// The evaluated contents of one pair of brackets. A blank index is none.
typedef struct Subscript {
  Value indices[2];
  Span spans[2];
  size_t count;
} Subscript;

bool subscript_eval(Interp *interp, const Syntax *index, Subscript *subscript);

// The positions that a subscript picks in a sequence or matrix, in the shape of the selection.
Value subscript_positions(Interp *interp, const Subscript *subscript, Value subject);

// Whether it is one valid index into a plain vector, as in most loops; if so, sets its position.
static inline bool subscript_is_simple(const Subscript *subscript, Value subject,
                                       size_t *position) {
  Value index = subscript->indices[0];
  if (subscript->count != 1 || index.kind != VALUE_NUMBER || index.logical ||
      subject.kind != VALUE_ARRAY || subject.array->shape.rank != RANK_VECTOR ||
      !(index.number >= 1 && index.number <= (double)(ptrdiff_t)subject.array->shape.rows))
    return false;
  *position = (size_t)((ptrdiff_t)index.number - 1);
  return (double)(ptrdiff_t)index.number == index.number;
}

Value subscript_read(Interp *interp, const Subscript *subscript, Value subject);

// Whether one index picks from it: a number, a vector, a string or a list of strings.
bool index_is_sequence(Value value);

// Element i of a numeric value or of a list of strings.
Value index_element(Interp *interp, Value x, size_t i);

// The elements of a numeric value or list of strings, or the rows of a table, at valid positions.
Value index_gather(Interp *interp, Value x, Value positions);

// The positions of the true elements of a plain value.
Value index_of_true(Interp *interp, Value mask);
