// Shorthands for building nodes.
#include "tree/graph.h"

const Node *graph_map(Graph *graph, Op op, const Node *const *arguments, size_t count,
                      Detail detail) {
  size_t length = 1;
  for (size_t i = 0; i < count; i++)
    if (arguments[i] && arguments[i]->length != 1) length = arguments[i]->length;
  if (op_info(op)->kind == KIND_REDUCTION) length = 1;
  return graph_apply(graph, op, arguments, count, length, detail);
}

const Node *graph_unary(Graph *graph, Op op, const Node *x) {
  return graph_map(graph, op, &x, 1, (Detail){0});
}

const Node *graph_binary(Graph *graph, Op op, const Node *x, const Node *y) {
  return graph_map(graph, op, (const Node *[]){x, y}, 2, (Detail){0});
}

const Node *graph_ternary(Graph *graph, Op op, const Node *x, const Node *y, const Node *z) {
  return graph_map(graph, op, (const Node *[]){x, y, z}, 3, (Detail){0});
}

const Node *graph_slice(Graph *graph, const Node *x, size_t offset, size_t length) {
  return graph_apply(graph, OP_SLICE, &x, 1, length, (Detail){.offset = offset});
}

const Node *graph_concat(Graph *graph, const Node *const *parts, size_t count) {
  Nodes kept = {0};
  size_t length = 0;
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    ok = parts[i] && (parts[i]->length == 0 || LIST_PUSH(&kept, parts[i], graph->error));
    length += ok ? parts[i]->length : 0;
  }
  const Node *node =
      ok ? graph_apply(graph, OP_CONCAT, kept.items, kept.count, length, (Detail){0}) : NULL;
  free(kept.items);
  return node;
}

const Node *graph_gather(Graph *graph, const Node *x, const Node *positions) {
  if (!positions) return NULL;
  return graph_apply(graph, OP_GATHER, (const Node *[]){x, positions}, 2, positions->length,
                     (Detail){0});
}

const Node *graph_spread(Graph *graph, const Node *x, size_t length) {
  if (!x || x->length == length) return x;
  double *zeros = memory_zeroed(length, sizeof *zeros, graph->error);
  const Node *spread = zeros ? graph_gather(graph, x, graph_constant(graph, zeros, length)) : NULL;
  free(zeros);
  return spread;
}
