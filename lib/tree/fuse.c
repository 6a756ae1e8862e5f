// Compiles a sweep for a machine with one accumulator, which holds a tile in registers. Each node
// is followed, where possible, by one that reads it, so that few values go through memory.
#include "tree/plan.h"

enum { NOWHERE = -1 };

typedef struct Member {
  const Node *node;
  size_t waiting; // for this many arguments within the sweep
  size_t *readers;
  size_t reader_count;
  int accumulated;     // the argument that it takes in the accumulator, or NOWHERE
  bool loads;          // whether that must be loaded first
  size_t memory_reads; // of this node, still to come
  Port port;
} Member;

typedef struct Fuser {
  Plan *plan;
  Sweep *sweep;
  Member *members;
  size_t count;
  const size_t *index_of; // by id: 1 + the index of a member, or 0
  size_t *order;
  size_t *free_tiles;
  size_t free_count, tile_count;
  Arena arena;
  Error *error;
} Fuser;

static Member *member_of(const Fuser *fuser, const Node *node) {
  size_t index = fuser->index_of[node->id];
  return index ? &fuser->members[index - 1] : NULL;
}

static bool is_reduction(const Node *node) { return op_info(node->op)->kind == KIND_REDUCTION; }

static bool link_readers(Fuser *fuser) {
  for (int filling = 0; filling < 2; filling++) {
    for (size_t i = 0; i < fuser->count; i++) {
      Member *member = &fuser->members[i];
      if (filling) {
        member->readers = ARENA_NEW(&fuser->arena, size_t, member->reader_count, fuser->error);
        member->reader_count = 0;
        if (!member->readers) return false;
      }
      for (size_t k = 0; k < member->node->argument_count; k++) {
        Member *source = member_of(fuser, member->node->arguments[k]);
        if (source && filling) source->readers[source->reader_count] = i;
        if (source) source->reader_count++;
        if (source && filling) member->waiting++;
      }
    }
  }
  return true;
}

// A topological order that always takes the node that became ready last. Reductions leave the
// accumulator alone, so they go first.
static bool choose_order(Fuser *fuser) {
  size_t *ready = ARENA_NEW(&fuser->arena, size_t, fuser->count, fuser->error);
  if (!ready || !link_readers(fuser)) return false;
  size_t ready_count = 0;
  for (size_t i = fuser->count; i-- > 0;)
    if (fuser->members[i].waiting == 0) ready[ready_count++] = i;
  for (size_t done = 0; ready_count > 0; done++) {
    fuser->order[done] = ready[--ready_count];
    const Member *member = &fuser->members[fuser->order[done]];
    for (int reductions = 0; reductions < 2; reductions++)
      for (size_t k = member->reader_count; k-- > 0;) {
        Member *reader = &fuser->members[member->readers[k]];
        if (is_reduction(reader->node) == reductions && --reader->waiting == 0)
          ready[ready_count++] = member->readers[k];
      }
  }
  return true;
}

// The code that does `op` with argument k in the accumulator, or NOWHERE.
static int code_for(Op op, int k) {
  if (k == 0) return (int)op;
  if (k == 2) return op == OP_MULTIPLY_ADD ? CODE_ADD_PRODUCT : NOWHERE;
  if (op == OP_SUBTRACT) return CODE_SUBTRACT_FROM;
  if (op == OP_DIVIDE) return CODE_DIVIDE_INTO;
  return op_mirrored(op) == OP_COUNT ? NOWHERE : (int)op_mirrored(op);
}

// Best is what the accumulator holds already; next, a long argument, so that the rest are uniform.
static int choose_accumulated(const Node *node, const Node *held) {
  if (!(op_info(node->op)->traits & TRAIT_REGISTERS)) return NOWHERE;
  int chosen = 0;
  for (int k = (int)node->argument_count; k-- > 0;) {
    if (code_for(node->op, k) == NOWHERE) continue;
    if (node->arguments[k] == held) return k;
    if (node->arguments[k]->length == node_extent(node)) chosen = k;
  }
  return chosen;
}

static bool reads_from_memory(const Member *member, size_t k) {
  return member->loads || (int)k != member->accumulated;
}

static void count_memory_reads(Fuser *fuser) {
  const Node *held = NULL;
  for (size_t i = 0; i < fuser->count; i++) {
    Member *member = &fuser->members[fuser->order[i]];
    const Node *node = member->node;
    member->accumulated = choose_accumulated(node, held);
    member->loads = member->accumulated != NOWHERE && node->arguments[member->accumulated] != held;
    for (size_t k = 0; k < node->argument_count; k++) {
      Member *source = member_of(fuser, node->arguments[k]);
      if (source && reads_from_memory(member, k)) source->memory_reads++;
    }
    held = member->accumulated == NOWHERE ? NULL : is_reduction(node) ? node->arguments[0] : node;
  }
}

static Port placed_port(const Fuser *fuser, const Node *node) {
  const Plan *plan = fuser->plan;
  Place place = plan->places[node->id];
  size_t stride = node->length == 1 ? 0 : plan->lanes;
  if (fuser->sweep->across_blocks && place.area != AREA_SHARED) stride = plan->sizes[place.area];
  return (Port){place.offset, stride, stride, place.area};
}

static Port tile_port(Fuser *fuser, bool reuse) {
  Plan *plan = fuser->plan;
  size_t size = TILE_LENGTH * plan->lanes;
  size_t offset = reuse && fuser->free_count > 0 ? fuser->free_tiles[--fuser->free_count]
                                                 : size * fuser->tile_count++;
  plan->sizes[AREA_TILE] = size_max(plan->sizes[AREA_TILE], offset + size);
  return (Port){offset, 0, plan->lanes, AREA_TILE};
}

static Port read_port(Fuser *fuser, const Node *node) {
  Member *source = member_of(fuser, node);
  if (!source) return placed_port(fuser, node);
  if (--source->memory_reads == 0 && source->port.area == AREA_TILE)
    fuser->free_tiles[fuser->free_count++] = source->port.offset;
  return source->port;
}

// The target is chosen before the operands are let go, so it overlaps none of them.
static Instruction compile(Fuser *fuser, Member *member) {
  const Node *node = member->node;
  bool placed = fuser->plan->places[node->id].area != AREA_NONE;
  bool in_memory = member->accumulated == NOWHERE;
  if (placed || member->memory_reads > 0)
    member->port = placed ? placed_port(fuser, node) : tile_port(fuser, true);
  Instruction instruction = {
      .code = in_memory ? CODE_IN_MEMORY : code_for(node->op, member->accumulated),
      .load = member->loads,
      .store = member->port.area != AREA_NONE && !in_memory && !is_reduction(node),
      .uniform = true,
      .target = member->port,
      .node = node};
  Port *operand = instruction.operands;
  if (node->op == OP_VARIANCE) *operand = tile_port(fuser, false); // running sums, kept throughout
  for (size_t k = 0; k < node->argument_count; k++) {
    if (!reads_from_memory(member, k)) continue;
    Port *port = (int)k == member->accumulated ? &instruction.source : operand++;
    *port = read_port(fuser, node->arguments[k]);
    if (port != &instruction.source && port->stride != 0) instruction.uniform = false;
  }
  return instruction;
}

static bool compile_all(Fuser *fuser) {
  Plan *plan = fuser->plan;
  Instruction *instructions = ARENA_NEW(&plan->arena, Instruction, fuser->count, fuser->error);
  if (!instructions) return false;
  fuser->sweep->instructions = instructions;
  for (size_t i = 0; i < fuser->count; i++) {
    instructions[i] = compile(fuser, &fuser->members[fuser->order[i]]);
    instructions[i].inverter = plan->inverted.count;
    if (node_is_draw_of_one_law(instructions[i].node) &&
        !LIST_PUSH(&plan->inverted, instructions[i].node, fuser->error))
      return false;
  }
  return true;
}

bool plan_fuse(Plan *plan, const Node *const *nodes, size_t count, size_t *index_of, Sweep *sweep,
               Error *error) {
  Fuser fuser = {
      .plan = plan, .sweep = sweep, .count = count, .index_of = index_of, .error = error};
  fuser.members = ARENA_NEW(&fuser.arena, Member, count, error);
  fuser.order = ARENA_NEW(&fuser.arena, size_t, count, error);
  fuser.free_tiles = ARENA_NEW(&fuser.arena, size_t, count, error);
  bool ok = fuser.members && fuser.order && fuser.free_tiles;
  *sweep = (Sweep){.count = count, .length = node_extent(nodes[0])};
  sweep->across_blocks = sweep->length == 1;
  for (size_t i = 0; ok && i < count; i++) {
    fuser.members[i].node = nodes[i];
    index_of[nodes[i]->id] = i + 1;
    if (is_reduction(nodes[i])) sweep->across_blocks = false;
  }
  ok = ok && choose_order(&fuser);
  if (ok) count_memory_reads(&fuser);
  ok = ok && compile_all(&fuser);
  for (size_t i = 0; i < count; i++) index_of[nodes[i]->id] = 0;
  arena_free(&fuser.arena);
  return ok;
}
