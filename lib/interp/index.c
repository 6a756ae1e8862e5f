#include "interp/index.h"

#include <math.h>

#include "interp/eval.h"
#include "interp/numeric.h"
#include "interp/record.h"
#include "interp/trace.h"

bool index_is_sequence(Value value) {
  return value_is_text(value) ||
         (value_is_numeric(value) && value_shape(value).rank != RANK_MATRIX);
}

Value index_element(Interp *interp, Value x, size_t i) {
  if (value_is_text(x)) return heap_hold(&interp->heap, value_text_at(x, i));
  Value element =
      x.kind == VALUE_SYMBOLIC ? trace_element(interp, x, i) : value_number(value_data(&x)[i]);
  element.logical = x.logical;
  return element;
}

static Value gather_text(Interp *interp, Value x, Value positions) {
  Value list = value_list(&interp->heap, value_length(positions));
  for (size_t i = 0; !failed(list) && i < value_length(positions); i++)
    heap_adopt(&interp->heap, list, i, value_text_at(x, (size_t)value_data(&positions)[i]));
  return list;
}

static Value gather_rows(Interp *interp, Value table, Value positions) {
  Field *columns = record_fields(&interp->heap, table);
  if (!columns) return FAILED;
  for (size_t i = 0; i < record_count(table); i++)
    columns[i].value = index_gather(interp, columns[i].value, positions);
  // One row, picked by a number, is a record.
  return positions.kind == VALUE_NUMBER ? record_new(&interp->heap, columns, record_count(table))
                                        : table_new(&interp->heap, columns, record_count(table));
}

Value index_gather(Interp *interp, Value x, Value positions) {
  if (failed(x) || failed(positions)) return FAILED;
  if (!value_is_numeric(x) && positions.kind == VALUE_SYMBOLIC)
    return interp_fail(
        interp, "an index that depends on parameters or draws can only pick numbers, not from %s",
        value_describe(x).text);
  if (x.kind == VALUE_TABLE) return gather_rows(interp, x, positions);
  if (positions.kind == VALUE_NUMBER) return index_element(interp, x, (size_t)positions.number);
  if (value_is_text(x)) return gather_text(interp, x, positions);
  Value result = numeric_apply(interp, OP_GATHER, (Value[]){x, positions}, 2,
                               value_shape(positions), (Detail){0});
  result.logical = x.logical;
  return result;
}

Value index_of_true(Interp *interp, Value mask) {
  if (mask.kind == VALUE_SYMBOLIC) return trace_reject_length(interp, "this selection");
  mask = numeric_binary(interp, OP_NOT_EQUAL, mask, value_number(0));
  if (failed(mask)) return FAILED;
  const double *flags = value_data(&mask);
  size_t length = value_length(mask);
  size_t count = 0;
  for (size_t i = 0; i < length; i++) count += flags[i] != 0;
  Value positions = value_array(&interp->heap, shape_vector(count));
  for (size_t i = 0, found = 0; !failed(positions) && found < count; i++) {
    positions.array->data[found] = (double)(ptrdiff_t)i;
    found += flags[i] != 0;
  }
  return positions;
}

static Value positions_of(Interp *interp, Value index, size_t extent) {
  if (index.kind == VALUE_NONE) return numeric_sequence(interp, 0, 1, extent);
  if (!value_is_numeric(index))
    return interp_fail(interp, "an index must be a number, but this is %s",
                       value_describe(index).text);
  if (index.logical && value_length(index) != extent)
    return interp_fail(
        interp, "a mask needs one true or false for each of the %zu elements, but this has %zu",
        extent, value_length(index));
  if (index.logical) return index_of_true(interp, index);
  index.fresh = false;
  if (index.kind == VALUE_NUMBER) {
    double position = op_on_numbers(OP_POSITION, index.number, (double)extent, 0);
    if (!isnan(position)) return value_number(position);
  }
  return numeric_binary(interp, OP_POSITION, index, value_number((double)extent));
}

static Value positions_along(Interp *interp, const Subscript *subscript, size_t k, size_t extent) {
  eval_stand_at(interp, subscript->spans[k]);
  Value positions = positions_of(interp, subscript->indices[k], extent);
  if (failed(positions)) error_locate(&interp->error, eval_place(interp, subscript->spans[k]));
  return positions;
}

// Each of a block's cells takes the position of its row, or else of its column.
static Value spread_over_block(Interp *interp, Value positions, Shape block, bool of_rows) {
  if (value_length(positions) == 1 || value_length(positions) == shape_length(block))
    return numeric_reshape(interp, positions,
                           value_length(positions) == 1 ? shape_number()
                                                        : shape_vector(shape_length(block)));
  if (!value_check_length((double)block.rows * (double)block.columns, &interp->error))
    return FAILED;
  Value picks = value_array(&interp->heap, shape_vector(shape_length(block)));
  for (size_t i = 0; !failed(picks) && i < block.rows; i++)
    for (size_t j = 0; j < block.columns; j++)
      picks.array->data[i * block.columns + j] = (double)(of_rows ? i : j);
  return index_gather(interp, positions, picks);
}

static Value matrix_positions(Interp *interp, const Subscript *subscript, Shape matrix) {
  Value rows = positions_along(interp, subscript, 0, matrix.rows);
  Value columns = failed(rows) ? FAILED : positions_along(interp, subscript, 1, matrix.columns);
  if (failed(columns)) return FAILED;
  if (rows.kind == VALUE_NUMBER && columns.kind == VALUE_NUMBER)
    return value_number(rows.number * (double)matrix.columns + columns.number);
  Shape block = shape_matrix(value_length(rows), value_length(columns));
  Value starts = numeric_binary(interp, OP_MULTIPLY, rows, value_number((double)matrix.columns));
  if (failed(starts)) return FAILED;
  Value cells = numeric_binary(interp, OP_ADD, spread_over_block(interp, starts, block, true),
                               spread_over_block(interp, columns, block, false));
  int kept = (value_shape(rows).rank != RANK_NUMBER) + (value_shape(columns).rank != RANK_NUMBER);
  return numeric_reshape(interp, cells,
                         kept == 2 ? block
                         : kept    ? shape_vector(shape_length(block))
                                   : shape_number());
}

Value subscript_positions(Interp *interp, const Subscript *subscript, Value subject) {
  bool is_matrix = value_is_numeric(subject) && value_shape(subject).rank == RANK_MATRIX;
  if (!is_matrix && !index_is_sequence(subject))
    return interp_fail(interp, "cannot index %s in this way", value_describe(subject).text);
  if (is_matrix && subscript->count == 2)
    return matrix_positions(interp, subscript, value_shape(subject));
  if (subscript->count == 1 && (!is_matrix || subscript->indices[0].logical))
    return positions_along(interp, subscript, 0, value_length(subject));
  if (!is_matrix) return interp_fail(interp, "%s takes one index", value_describe(subject).text);
  error_set(&interp->error, "a matrix takes two indices");
  return interp_help(interp, "`m[i, ]` is a row, and `m[, j]` is a column");
}

// One column for a name or a number; else a table of those picked.
static Value pick_columns(Interp *interp, const Subscript *subscript, Value table) {
  Value wanted = subscript->indices[1];
  if (!value_is_text(wanted)) {
    Value names = value_strings(&interp->heap, table.record->names, record_count(table));
    wanted =
        index_gather(interp, names, positions_along(interp, subscript, 1, record_count(table)));
  }
  Field *columns =
      failed(wanted) ? NULL : heap_scratch(&interp->heap, value_length(wanted), sizeof *columns);
  if (!columns) return FAILED;
  for (size_t i = 0; i < value_length(wanted); i++) {
    const char *name = value_text_at(wanted, i).string->text;
    columns[i] = (Field){name, record_get(table, name, &interp->error)};
  }
  return wanted.kind == VALUE_STRING ? columns[0].value
                                     : table_new(&interp->heap, columns, value_length(wanted));
}

Value subscript_read(Interp *interp, const Subscript *subscript, Value subject) {
  Value first = subscript->indices[0];
  if (subscript->count == 1 && first.kind == VALUE_STRING && subject.kind >= VALUE_RECORD)
    return heap_hold(&interp->heap, record_get(subject, first.string->text, &interp->error));
  if (subject.kind != VALUE_TABLE)
    return index_gather(interp, subject, subscript_positions(interp, subscript, subject));
  if (subscript->count == 1) {
    error_set(&interp->error, "a table takes two indices, or a column's name");
    return interp_help(interp, "`t[i, ]` picks rows, and `t.name` is a column");
  }
  Value rows = positions_along(interp, subscript, 0, value_shape(subject).rows);
  return failed(rows) ? FAILED
                      : index_gather(interp, pick_columns(interp, subscript, subject), rows);
}

bool subscript_eval(Interp *interp, const Syntax *index, Subscript *subscript) {
  const Items *items = &index->apply.arguments;
  if (items->count < 1 || items->count > 2)
    return error_at(&interp->error, eval_place(interp, index->span),
                    "brackets take one index or two, but here are %zu", items->count);
  subscript->count = items->count;
  for (size_t i = 0; i < items->count; i++) {
    const Item *item = &items->items[i];
    subscript->spans[i] = item->value ? item->value->span : index->span;
    subscript->indices[i] = item->value ? eval(interp, item->value) : NONE;
    if (failed(subscript->indices[i])) return false;
    if (item->value && subscript->indices[i].kind == VALUE_NONE)
      return error_at(&interp->error, eval_place(interp, subscript->spans[i]),
                      "an index must be a number, but this is none");
  }
  return true;
}

Value eval_index(Interp *interp, const Syntax *index) {
  Subscript subscript;
  Value subject = eval(interp, index->apply.subject);
  if (failed(subject) || !subscript_eval(interp, index, &subscript)) return FAILED;
  size_t position = 0;
  return subscript_is_simple(&subscript, subject, &position)
             ? index_element(interp, subject, position)
             : subscript_read(interp, &subscript, subject);
}
