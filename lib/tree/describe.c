#include "tree/describe.h"

#include <ctype.h>

#include "base/number.h"

enum { SHOWN_ARGUMENTS = 8 };

typedef struct Describer {
  const Graph *graph;
  const bool *needed;
  size_t *labels; // by id, from 1; 0 for a node that is written out where it is used
  size_t label_count;
  const char *const *input_names;
  Text *out;
  Error *error;
} Describer;

static bool is_inline(const Node *node) {
  return node->length == 1 && (node->op == OP_CONSTANT || node->op == OP_INPUT);
}

static void write_reference(Describer *describer, const Node *node) {
  if (is_inline(node)) {
    text_append(describer->out, node->op == OP_INPUT ? describer->input_names[node->detail.offset]
                                                     : number_text(node->constant[0]).text);
    return;
  }
  if (!describer->labels[node->id]) describer->labels[node->id] = ++describer->label_count;
  text_printf(describer->out, "t%zu", describer->labels[node->id]);
}

static void write_detail(Describer *describer, const Node *node) {
  size_t first = node->detail.offset;
  if (node->op == OP_INPUT)
    text_printf(describer->out, " from %s on", describer->input_names[first]);
  if (node->op == OP_SLICE) text_printf(describer->out, " from element %zu on", first + 1);
  if (node->op == OP_SEED || node->op == OP_POWER_SUMS)
    text_printf(describer->out, " from column %zu on", first + 1);
  if (node->op >= OP_DENSITY && node->op <= OP_SEED)
    text_printf(describer->out, ", %s",
                node->op == OP_SEED ? seed_law_name((SeedLaw)node->detail.family)
                                    : family_get(node->detail.family)->name);
}

static void write_node(Describer *describer, const Node *node, size_t indent) {
  Text *out = describer->out;
  text_repeat(out, ' ', indent);
  write_reference(describer, node);
  if (node->length > 1) text_printf(out, "[%zu]", node->length);
  text_append(out, " = ");
  for (const char *c = op_info(node->op)->name; *c; c++) text_repeat(out, (char)tolower(*c), 1);
  for (size_t k = 0; k < size_min(node->argument_count, SHOWN_ARGUMENTS); k++) {
    text_append(out, k == 0 ? "(" : ", ");
    write_reference(describer, node->arguments[k]);
  }
  if (node->argument_count > 0)
    text_append(out, node->argument_count > SHOWN_ARGUMENTS ? ", ...)" : ")");
  write_detail(describer, node);
  text_append(out, "\n");
}

// At the top level, only the nodes that depend on exactly `depends`.
static bool write_region(Describer *describer, const Node *loop, unsigned depends, size_t indent) {
  static const char *const headings[] = {
      "once:", "once per theta:", "once per seed row:", "per theta and seed row:"};
  Nodes region = {0};
  bool ok = graph_region(describer->graph, describer->needed, loop, &region, describer->error);
  bool has_heading = loop != NULL;
  for (size_t i = 0; ok && i < region.count; i++) {
    const Node *node = region.items[i];
    if (is_inline(node) || (!loop && node->depends != depends)) continue;
    if (!has_heading) text_printf(describer->out, "%s\n", headings[depends]);
    has_heading = true;
    write_node(describer, node, indent);
    if (node->op == OP_LOOP) ok = write_region(describer, node, depends, indent + 2);
  }
  free(region.items);
  return ok;
}

bool graph_describe(const Graph *graph, Outputs outputs, const char *const *input_names, Text *out,
                    Error *error) {
  static const unsigned stages[] = {0, ON_SEEDS, ON_INPUTS, ON_INPUTS | ON_SEEDS};
  Arena arena = {0};
  bool *needed = ARENA_NEW(&arena, bool, graph->nodes.count, error);
  size_t *labels = ARENA_NEW(&arena, size_t, graph->nodes.count, error);
  Describer describer = {graph, needed, labels, 0, input_names, out, error};
  bool ok = needed && labels;
  if (ok) {
    needed[outputs.values->id] = true;
    if (outputs.guard) needed[outputs.guard->id] = true;
    graph_mark_needed(graph, needed, NULL);
  }
  for (size_t i = 0; ok && i < COUNT_OF(stages); i++)
    ok = write_region(&describer, NULL, stages[i], 2);
  if (ok) {
    text_append(out, "release ");
    write_reference(&describer, outputs.values);
  }
  arena_free(&arena);
  return ok;
}
