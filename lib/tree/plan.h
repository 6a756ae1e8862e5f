// How a tree is evaluated over blocks of seed rows, one row to a lane.
//
// Within a block, element i of a node is one vector register's worth of memory. The steps run on a
// batch of blocks at a time. Element-wise nodes of one length, and the reductions of them, make up
// a sweep: a list of passes, which run tile by tile so that their temporaries stay in the L1 cache.
#pragma once

#include "tree/graph.h"

typedef enum Area {
  AREA_NONE,
  AREA_SHARED,  // values that all rows share, copied into every lane; one block for all
  AREA_STORED,  // what depends on seeds alone; a block per block of rows, kept with the program
  AREA_SCRATCH, // a block per block of the batch
  AREA_TILE,    // a sweep's temporaries
  AREA_UNITS,   // the numbers 1, -1 and -0, which turn other arithmetic into a multiply-add
  AREA_COUNT,
} Area;

// Offsets, strides and sizes count doubles.
typedef struct Place {
  Area area;
  size_t offset;
} Place;

enum { UNIT_ONE, UNIT_MINUS_ONE, UNIT_MINUS_ZERO, UNIT_COUNT };

// A tile has two bases in each area: one for single numbers, and one that moves through vectors.
enum { NO_BASE, BASE_COUNT = 2 * AREA_COUNT };
static inline unsigned base_of(Area area, bool moves) {
  return area == AREA_NONE ? NO_BASE : 2 * area + moves;
}

// Where a pass finds the elements of a tile. A stride of 0 means one value for the whole tile.
typedef struct Port {
  unsigned base;
  size_t offset, stride;
} Port;

// A chain is a pass of three links, which never leave the registers: a * b + c, then perhaps a
// clamp or a comparison, then perhaps some sums. Any other pass does its node's operation alone.
typedef enum Head {
  HEAD_AFFINE,  // a and c are the same throughout a tile
  HEAD_SCALED,  // a is
  HEAD_PRODUCT, // c is
  HEAD_GENERAL,
  HEAD_NESTED, // a * b + (d * e + c), where a, c and d are
} Head;

typedef enum Middle {
  MIDDLE_NONE,
  MIDDLE_CLAMP,
  MIDDLE_LESS, // and the next three, in the order of the operations
  MIDDLE_LESS_EQUAL,
  MIDDLE_GREATER,
  MIDDLE_GREATER_EQUAL,
} Middle;

typedef enum Tail {
  TAIL_NONE,
  TAIL_SUM,
  TAIL_SQUARES,  // the sum and the sum of squares
  TAIL_VARIANCE, // the sum and the variance
} Tail;

// A chain sums into this many partial sums in turn, and keeps them from one tile to the next. Its
// result is thus the same whatever the length of a tile, which is a multiple of this.
enum { PARTIAL_SUMS = 4, KEPT_VECTORS = 2 * PARTIAL_SUMS + 1 };

enum { PASS_OPERANDS = 5 };

typedef struct Pass {
  const Node *node; // NULL for a chain
  Port operands[PASS_OPERANDS];
  Port target; // of the node, or of the chain's head
  size_t inverter;
  // Of a chain only.
  Head head;
  Middle middle;
  Tail tail;
  Port limits[2], middle_target;
  Port kept, sum, second_moment;
} Pass;

typedef struct Sweep {
  const Pass *passes;
  size_t count;
  size_t length, tile_length;
  bool across_blocks; // for short vectors: a tile is one element of several blocks, and no pass is
                      // a chain
} Sweep;

typedef struct Step {
  const Node *node; // NULL for a sweep
  Sweep sweep;
  const struct Step *body, *next;
} Step;

typedef enum PlanMode {
  PLAN_ALL,          // computes everything in each evaluation
  PLAN_FROM_STORED,  // expects what depends on seeds alone in AREA_STORED
  PLAN_INTO_STORAGE, // puts its roots there
} PlanMode;

// Zero-initialise, and free even after a failure.
typedef struct Plan {
  Arena arena;
  size_t lanes;
  const Step *first;
  Place *places; // by node id
  size_t sizes[AREA_COUNT];
  Nodes shared;      // the nodes that it reads and all rows share
  Nodes broadcast;   // those of them that need a copy in AREA_SHARED
  Nodes stored;      // in the order of their places
  Nodes inverted;    // the draws from one law
  size_t lane_room;  // doubles, and
  size_t lane_arity; // operands, to run a plain kernel on one lane
  double cost;       // roughly, nanoseconds per block
  double batch_cost; // the same for the work that a batch does once, however many blocks it has
} Plan;

bool plan_build(Plan *plan, const Graph *graph, const Nodes *roots, PlanMode mode, size_t lanes,
                Error *error);
void plan_free(Plan *plan);

// Compiles nodes of one length, given in order, into a sweep. Those that are read after it have
// their places already. `index_of` is scratch space by node id: zero before and after.
bool plan_fuse(Plan *plan, const Node *const *nodes, size_t count, size_t *index_of, Sweep *sweep,
               Error *error);

// The number of elements that a sweep goes through for this node.
static inline size_t node_extent(const Node *node) {
  return op_info(node->op)->kind == KIND_REDUCTION ? node->arguments[0]->length : node->length;
}
