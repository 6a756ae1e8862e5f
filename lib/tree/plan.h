// How a tree is evaluated over blocks of seed rows, one row to a lane.
//
// Within a block, element i of a node is one vector register's worth of memory. The steps run on a
// batch of blocks at a time. Element-wise nodes of one length, and the reductions of them, fuse
// into a sweep: a short program that works on a tile of elements held in registers.
#pragma once

#include "tree/graph.h"

typedef enum Area {
  AREA_NONE,
  AREA_SHARED,  // values that all rows share, copied into every lane; one block for all
  AREA_STORED,  // what depends on seeds alone; a block per block of rows, kept with the program
  AREA_SCRATCH, // a block per block of the batch
  AREA_TILE,    // a sweep's temporaries
  AREA_COUNT,
} Area;

// Offsets, strides and sizes count doubles.
typedef struct Place {
  Area area;
  size_t offset;
} Place;

// The elements in a full tile. With two operands and a few constants, they fit in 16 registers.
enum { TILE_LENGTH = 10 };

// Where a sweep finds element k of the tile that starts at i: offset + i * advance + k * stride.
typedef struct Port {
  size_t offset, advance, stride;
  Area area;
} Port;

// Beyond the operations, the forms that have the accumulator as their last argument.
enum { CODE_SUBTRACT_FROM = OP_COUNT, CODE_DIVIDE_INTO, CODE_ADD_PRODUCT, CODE_IN_MEMORY };

// accumulator = code(accumulator, operands). With CODE_IN_MEMORY, target = op(operands) instead.
typedef struct Instruction {
  int code;
  bool load, store;
  bool uniform; // each operand is the same throughout a tile
  Port source, target, operands[OP_MAX_ELEMENTWISE_ARGUMENTS];
  const Node *node;
  size_t inverter; // for a draw from one law
} Instruction;

typedef struct Sweep {
  const Instruction *instructions;
  size_t count;
  size_t length;
  bool across_blocks; // single numbers: a tile is one element of each of several blocks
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
