#include "tree/summarise.h"

#include "tree/piecewise.h"

enum { MOST_PIECES = 64 };

// What a first pass learns of a node.
typedef struct Form {
  const Node *draw;      // the seeds that it is a piecewise polynomial of, or NULL
  size_t degree, pieces; // at most
  const Node *partition; // a node with the same breaks; NULL if there are none
  // Of a draw itself.
  bool order_matters;
  size_t highest_moment;
} Form;

typedef struct Rewriter {
  Graph *graph;
  Form *forms;          // by id, as are the rest
  Piecewise *functions; // for the functions of draws that qualify
  const Node **rebuilt; // for all else
} Rewriter;

static bool is_huge_draw(const Node *node) {
  return node->op == OP_SEED && node->length >= SUMMARISE_MIN_LENGTH;
}

static Form form_of(const Node *node, const Form *forms) {
  if (is_huge_draw(node)) return (Form){.draw = node, .degree = 1, .pieces = 1};
  if (op_info(node->op)->kind != KIND_ELEMENTWISE || node->loop) return (Form){0};
  Form form = {.pieces = 1};
  size_t degrees[OP_MAX_ELEMENTWISE_ARGUMENTS] = {0};
  for (size_t k = 0; k < node->argument_count; k++) {
    const Form *part = &forms[node->arguments[k]->id];
    if (node->arguments[k]->length == 1) continue;
    if (!part->draw || (form.draw && form.draw != part->draw)) return (Form){0};
    form.draw = part->draw;
    degrees[k] = part->degree;
    if (!part->partition || part->partition == form.partition) continue;
    form.partition = form.partition ? node : part->partition;
    form.pieces += part->pieces - 1;
  }
  if (piecewise_cuts(node->op) > 0) form.partition = node;
  form.pieces *= 1 + piecewise_cuts(node->op);
  form.degree = piecewise_degree(node->op, degrees, node->argument_count);
  return form.degree <= SORTED_MAX_DEGREE && form.pieces <= MOST_PIECES ? form : (Form){0};
}

// `reader`, or with NULL an output, takes all the elements of a node that is not its own form.
static void note_use(Form *forms, const Node *node, const Node *reader) {
  const Form *used = &forms[node->id];
  if (!used->draw) return;
  Form *draw = &forms[used->draw->id];
  bool is_moment = reader && (reader->op == OP_SUM || reader->op == OP_VARIANCE);
  size_t degree = is_moment && reader->op == OP_VARIANCE ? 2 * used->degree : used->degree;
  draw->order_matters |= !is_moment || degree > SORTED_MAX_DEGREE;
  draw->highest_moment = size_max(draw->highest_moment, degree);
}

static void find_form(Form *forms, const Node *node) {
  forms[node->id] = form_of(node, forms);
  for (size_t k = 0; !forms[node->id].draw && k < node->argument_count; k++)
    note_use(forms, node->arguments[k], node);
}

static const Node *qualifying_draw(const Rewriter *rewriter, const Node *node) {
  const Node *draw = rewriter->forms[node->id].draw;
  return draw && !rewriter->forms[draw->id].order_matters ? draw : NULL;
}

static Piecewise function_of(const Rewriter *rewriter, const Node *node) {
  if (node->op == OP_SEED) return piecewise_identity(rewriter->graph);
  Piecewise parts[OP_MAX_ELEMENTWISE_ARGUMENTS] = {0};
  for (size_t k = 0; k < node->argument_count; k++) {
    size_t id = node->arguments[k]->id;
    parts[k] = node->arguments[k]->length > 1
                   ? rewriter->functions[id]
                   : piecewise_constant(rewriter->graph, rewriter->rebuilt[id]);
  }
  return piecewise_apply(rewriter->graph, node, parts);
}

static const Node *rebuild(const Rewriter *rewriter, const Node *node) {
  Graph *graph = rewriter->graph;
  if (node->op == OP_STATE) return graph_open_loop(graph, node->length);
  if (node->argument_count == 0) return node;
  const Node *first = node->arguments[0];
  if (node->op == OP_LOOP)
    return graph_close_loop(graph, rewriter->rebuilt[first->id],
                            rewriter->rebuilt[node->arguments[2]->id]);
  const Node *draw = qualifying_draw(rewriter, first);
  if (draw)
    return (node->op == OP_SUM ? piecewise_sum : piecewise_variance)(
        graph, &rewriter->functions[first->id], draw, rewriter->forms[draw->id].highest_moment);
  const Node **arguments = memory_raw(node->argument_count, sizeof *arguments, graph->error);
  if (!arguments) return NULL;
  for (size_t k = 0; k < node->argument_count; k++)
    arguments[k] = rewriter->rebuilt[node->arguments[k]->id];
  const Node *copy =
      graph_intern(graph, node->op, arguments, node->argument_count, node->length, node->detail);
  free(arguments);
  return copy;
}

static bool rebuild_all(const Rewriter *rewriter, const bool *needed, size_t count) {
  for (size_t id = 0; id < count; id++) {
    const Node *node = rewriter->graph->nodes.items[id];
    rewriter->graph->span = node->span;
    if (!needed[id]) continue;
    if (qualifying_draw(rewriter, node)) {
      rewriter->functions[id] = function_of(rewriter, node);
    } else {
      rewriter->rebuilt[id] = rebuild(rewriter, node);
      if (!rewriter->rebuilt[id]) return false;
    }
  }
  return true;
}

bool graph_summarise(Graph *graph, Outputs outputs, Outputs *summarised) {
  *summarised = outputs;
  size_t count = graph->nodes.count;
  bool any_huge = false;
  for (size_t id = 0; id < count; id++) any_huge |= is_huge_draw(graph->nodes.items[id]);
  if (!any_huge) return true;
  Arena arena = {0};
  bool *needed = ARENA_NEW(&arena, bool, count, graph->error);
  Rewriter rewriter = {graph, ARENA_NEW(&arena, Form, count, graph->error),
                       ARENA_NEW(&arena, Piecewise, count, graph->error),
                       ARENA_NEW(&arena, const Node *, count, graph->error)};
  bool ok = needed && rewriter.forms && rewriter.functions && rewriter.rebuilt;
  if (ok) {
    needed[outputs.values->id] = true;
    if (outputs.guard) needed[outputs.guard->id] = true;
    graph_mark_needed(graph, needed, NULL);
    for (size_t id = 0; id < count; id++)
      if (needed[id]) find_form(rewriter.forms, graph->nodes.items[id]);
    note_use(rewriter.forms, outputs.values, NULL);
    ok = rebuild_all(&rewriter, needed, count);
  }
  if (ok) summarised->values = rewriter.rebuilt[outputs.values->id];
  if (ok && outputs.guard) summarised->guard = rewriter.rebuilt[outputs.guard->id];
  arena_free(&arena);
  return ok;
}
