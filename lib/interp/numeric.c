#include "interp/numeric.h"

#include <math.h>

#include "interp/trace.h"

// Long element-wise work is done in pieces, so that an interrupt is seen between them.
enum { PIECE_LENGTH = 1 << 18 };

static Value apply_symbolic(Interp *interp, Op op, const Value *arguments, size_t count,
                            Shape shape, Detail detail) {
  const Node **nodes = heap_scratch(&interp->heap, count, sizeof *nodes);
  if (!nodes || !value_check_length((double)shape.rows * (double)shape.columns, &interp->error))
    return FAILED;
  for (size_t i = 0; i < count; i++) nodes[i] = trace_node(interp, arguments[i]);
  Graph *graph = interp->trace->graph;
  const Node *node = op == OP_CONCAT
                         ? graph_concat(graph, nodes, count)
                         : graph_apply(graph, op, nodes, count, shape_length(shape), detail);
  return trace_value(interp, node, shape);
}

// In a script, a NaN that is a mistake is reported at once.
static bool run_kernel(Interp *interp, Op op, const Call *call) {
  const OpInfo *info = op_info(op);
  info->kernel(call);
  if (!control_continue(&interp->control, &interp->error)) return false;
  if (!(info->traits & TRAIT_STRICT) || !operand_has_nan(&(Operand){call->out, call->length}))
    return true;
  for (size_t i = 0; i < (info->kind == KIND_ELEMENTWISE ? call->length : SIZE_MAX); i++) {
    if (!isnan(call->out[i])) continue;
    interp->raised = op_explain(op, call, i, &interp->error);
    if (interp->raised) return false;
    if (info->kind != KIND_ELEMENTWISE) break;
  }
  return true;
}

static bool run_in_pieces(Interp *interp, Op op, const Call *whole) {
  Operand operands[OP_MAX_ELEMENTWISE_ARGUMENTS];
  Call piece = *whole;
  piece.arguments = operands;
  for (size_t first = 0; first < whole->length; first += PIECE_LENGTH) {
    piece.out = whole->out + first;
    piece.length = size_min(PIECE_LENGTH, whole->length - first);
    for (size_t k = 0; k < whole->argument_count; k++) {
      Operand all = whole->arguments[k];
      operands[k] = all.length == 1 ? all : (Operand){all.data + first, piece.length};
    }
    if (!run_kernel(interp, op, &piece)) return false;
  }
  return true;
}

static Value apply_plain(Interp *interp, Op op, const Value *arguments, size_t count, Shape shape,
                         Detail detail) {
  Heap *heap = &interp->heap;
  Value result = shape.rank == RANK_NUMBER ? value_number(0) : value_array(heap, shape);
  if (failed(result) || shape_length(shape) == 0) return result;
  Operand few[OP_MAX_ELEMENTWISE_ARGUMENTS];
  Operand *operands = count <= COUNT_OF(few) ? few : heap_scratch(heap, count, sizeof *operands);
  if (!operands) return FAILED;
  size_t total = shape_length(shape);
  for (size_t i = 0; i < count; i++) {
    operands[i] = (Operand){value_data(&arguments[i]), value_length(arguments[i])};
    total += operands[i].length;
  }
  if (op == OP_SORT) total = 2 * operands[0].length; // also if only a part is asked for
  size_t room = op_scratch(op, total);
  double *scratch = room > 0 ? memory_raw(room, sizeof *scratch, &interp->error) : NULL;
  Call call = {
      operands, count,           &detail, (double *)value_data(&result), shape_length(shape),
      scratch,  &interp->control};
  bool ok = (scratch || room == 0) &&
            (op_info(op)->kind == KIND_ELEMENTWISE ? run_in_pieces : run_kernel)(interp, op, &call);
  free(scratch);
  return ok ? result : FAILED;
}

Value numeric_apply(Interp *interp, Op op, const Value *arguments, size_t count, Shape shape,
                    Detail detail) {
  bool symbolic = false;
  for (size_t i = 0; i < count; i++) {
    if (failed(arguments[i])) return FAILED;
    symbolic |= arguments[i].kind == VALUE_SYMBOLIC;
  }
  Value result =
      (symbolic ? apply_symbolic : apply_plain)(interp, op, arguments, count, shape, detail);
  result.logical = op_info(op)->traits & TRAIT_LOGICAL;
  return result;
}

bool numeric_common_shape(const Value *arguments, size_t count, Shape *shape, Error *error) {
  const Value *widest = arguments;
  *shape = value_shape(*widest);
  for (const Value *next = arguments + 1; next < arguments + count; next++) {
    Shape other = value_shape(*next);
    if (shape_length(*shape) == 1 && (shape_length(other) != 1 || other.rank > shape->rank)) {
      widest = next;
      *shape = other;
    } else if (shape_length(other) != 1 && !shapes_match(other, *shape)) {
      return error_set(error, "%s and %s do not match element by element",
                       value_describe(*widest).text, value_describe(*next).text);
    }
  }
  return true;
}

Value numeric_reject_shared_draw(Interp *interp, size_t length) {
  error_set(&interp->error,
            "this spreads one draw over %zu elements, so they would all get the same noise",
            length);
  return interp_help(interp, "for independent noise, pass the vector to the draw, as in "
                             "`laplace(counts, b)`; to share one draw, name it first");
}

Value numeric_map(Interp *interp, Op op, const Value *arguments, size_t count, Detail detail) {
  Value result = count <= 2 ? numeric_quickly(op, arguments[0], arguments[count - 1]) : FAILED;
  if (!failed(result)) return result;
  bool fresh = false;
  for (size_t i = 0; i < count; i++) {
    if (failed(arguments[i])) return FAILED;
    fresh |= arguments[i].fresh;
  }
  Shape shape;
  if (!numeric_common_shape(arguments, count, &shape, &interp->error)) return FAILED;
  if (fresh && shape_length(shape) > 1)
    return numeric_reject_shared_draw(interp, shape_length(shape));
  result = numeric_apply(interp, op, arguments, count, shape, detail);
  result.fresh = fresh;
  if (op == OP_SELECT) result.logical = arguments[1].logical && arguments[2].logical;
  return result;
}

Value numeric_unary(Interp *interp, Op op, Value x) {
  return numeric_map(interp, op, &x, 1, (Detail){0});
}

Value numeric_binary(Interp *interp, Op op, Value x, Value y) {
  return numeric_map(interp, op, (Value[]){x, y}, 2, (Detail){0});
}

Value numeric_select(Interp *interp, Value test, Value yes, Value no) {
  return numeric_map(interp, OP_SELECT, (Value[]){test, yes, no}, 3, (Detail){0});
}

Value numeric_require(Interp *interp, Value x, Value holds, const char *message) {
  return numeric_map(interp, OP_REQUIRE, (Value[]){x, holds}, 2, (Detail){.message = message});
}

Value numeric_reshape(Interp *interp, Value x, Shape shape) {
  if (failed(x)) return FAILED;
  Shape old = value_shape(x);
  if (old.rank == shape.rank && shapes_match(old, shape)) return x;
  Value result = value_is_plain(x) ? value_numbers(&interp->heap, shape, value_data(&x))
                                   : trace_value(interp, trace_node(interp, x), shape);
  result.logical = x.logical;
  return result;
}

Value numeric_concat(Interp *interp, const Value *parts, size_t count, Shape shape) {
  Value result = numeric_apply(interp, OP_CONCAT, parts, count, shape, (Detail){0});
  result.logical = shape_length(shape) > 0;
  for (size_t i = 0; !failed(result) && i < count; i++)
    result.logical &= parts[i].logical || value_length(parts[i]) == 0;
  return result;
}

Value numeric_sequence(Interp *interp, double first, double step, size_t count) {
  Value sequence = value_array(&interp->heap, shape_vector(count));
  for (size_t i = 0; !failed(sequence) && i < count; i++)
    sequence.array->data[i] = first + step * (double)(ptrdiff_t)i;
  return sequence;
}

// A vector is a row on the left and a column on the right, and leaves no dimension in the result.
Value numeric_matrix_product(Interp *interp, Value left, Value right) {
  Shape a = value_shape(left);
  Shape b = value_shape(right);
  size_t inner = a.rank == RANK_MATRIX ? a.columns : a.rows;
  if (inner != b.rows)
    return interp_fail(interp, "cannot multiply %s by %s", value_describe(left).text,
                       value_describe(right).text);
  Shape shape = shape_number();
  if (a.rank == RANK_MATRIX)
    shape = b.rank == RANK_MATRIX ? shape_matrix(a.rows, b.columns) : shape_vector(a.rows);
  else if (b.rank == RANK_MATRIX)
    shape = shape_vector(b.columns);
  return numeric_apply(interp, OP_MATRIX_PRODUCT, (Value[]){left, right}, 2, shape,
                       (Detail){.size = inner});
}
