// The evaluation tree of a model. Equal subtrees are one node, so it is really a graph. A node
// stands for a vector of fixed length in each seed row; matrices are stored by rows.
//
// A builder returns NULL on failure, with the cause in `graph->error`, and passes NULL arguments
// on, so that a whole formula needs only one test at its end.
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "random/seeds.h"
#include "tree/op.h"

enum {
  GRAPH_MAX_NODES = 2000000,
  GRAPH_MAX_LOOP_DEPTH = 16,
  LOOP_MAX_ITERATIONS = 100000,
};

// What a node's value changes with. The loop at nesting depth d has the bit ON_LOOP << d.
enum { ON_INPUTS = 1, ON_SEEDS = 2, ON_LOOP = 4 };

typedef struct Node {
  Op op;
  unsigned depends;
  size_t id; // its place in the graph, which is after all its arguments
  size_t length;
  const struct Node *const *arguments;
  size_t argument_count;
  Detail detail;
  const double *constant;
  const struct Node *loop; // the state of the innermost loop that it changes with, or NULL
  Span span;
} Node;

typedef LIST(const Node *) Nodes;

// Zero-initialise, and set `error` before building. Once built, threads may share it.
typedef struct Graph {
  Arena arena;
  Nodes nodes;
  const Node **slots; // a hash table of the nodes that can be shared
  size_t slot_count;
  const Node *open_loops[GRAPH_MAX_LOOP_DEPTH];
  size_t loop_depth;
  Span span; // given to new nodes
  Error *error;
} Graph;

void graph_free(Graph *graph);

const Node *graph_constant(Graph *graph, const double *values, size_t length);
const Node *graph_number(Graph *graph, double value);
const Node *graph_input(Graph *graph, size_t offset, size_t length);
const Node *graph_seed(Graph *graph, SeedLaw law, size_t first_column, size_t length);

// Adds a node as it is described, or finds its twin, or folds it if its arguments are constants.
const Node *graph_intern(Graph *graph, Op op, const Node *const *arguments, size_t count,
                         size_t length, Detail detail);

// As `graph_intern`, but first rewrites the operation into a cheaper form where there is one.
const Node *graph_apply(Graph *graph, Op op, const Node *const *arguments, size_t count,
                        size_t length, Detail detail);

// Shorthands for `graph_apply` that work out the length.
const Node *graph_map(Graph *graph, Op op, const Node *const *arguments, size_t count,
                      Detail detail);
const Node *graph_unary(Graph *graph, Op op, const Node *x);
const Node *graph_binary(Graph *graph, Op op, const Node *x, const Node *y);
const Node *graph_ternary(Graph *graph, Op op, const Node *x, const Node *y, const Node *z);
const Node *graph_slice(Graph *graph, const Node *x, size_t offset, size_t length);
const Node *graph_concat(Graph *graph, const Node *const *parts, size_t count);
const Node *graph_gather(Graph *graph, const Node *x, const Node *positions);

// `x` itself if it has this length; else its one element, repeated.
const Node *graph_spread(Graph *graph, const Node *x, size_t length);

// Opening a loop gives its state. Closing it gives the state once its first element is false.
const Node *graph_open_loop(Graph *graph, size_t length);
const Node *graph_close_loop(Graph *graph, const Node *initial, const Node *next);

// Sets `needed[id]` for all that the nodes already marked there are computed from, but looks no
// further than a node for which `is_given`, which may be NULL, holds.
void graph_mark_needed(const Graph *graph, bool *needed, bool (*is_given)(const Node *));

// Appends, in order, the needed nodes that make up a loop's body, or with NULL the top level. The
// bodies of the loops among them are left out.
bool graph_region(const Graph *graph, const bool *needed, const Node *loop, Nodes *region,
                  Error *error);

// Whether all its elements are draws from one distribution, the same in every row.
bool node_is_draw_of_one_law(const Node *node);

// The operation that gives the same with its first two arguments swapped, or OP_COUNT.
Op op_mirrored(Op op);

static inline bool node_is_number(const Node *node, double value) {
  return node->op == OP_CONSTANT && node->length == 1 && node->constant[0] == value;
}

// Whether the node has one value for all seed rows.
static inline bool node_is_shared(const Node *node) { return node->depends <= ON_INPUTS; }
