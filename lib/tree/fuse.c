// Compiles a sweep into passes, fusing each node that can start a chain with the readers that can
// continue it. Only what a later pass or step reads is ever stored.
#include "tree/plan.h"

enum {
  SHORTEST_ALONG = 8,          // a shorter vector is swept across the blocks, unless it is reduced
  TEMPORARY_BYTES = 28 * 1024, // for all of a sweep's temporaries
  SHORTEST_TILE = 16,
  LONGEST_TILE = 256,
};

// A node of the sweep, or one from outside that the sweep reads.
typedef struct Member {
  const Node *node;
  struct Member **readers;
  size_t reader_count;
  size_t reads_left;
  bool done; // it comes from outside, or a pass has been made for it
  Port port;
} Member;

typedef struct Fuser {
  Plan *plan;
  Sweep *sweep;
  Member *members;
  size_t count;
  size_t *index_of; // by id: 1 + the index of a member, or 0
  size_t *free_slots;
  size_t free_count, slot_count; // of temporaries
  size_t kept_count;
  Arena arena;
  Error *error;
} Fuser;

static Member *member_of(const Fuser *fuser, const Node *node) {
  return &fuser->members[fuser->index_of[node->id] - 1];
}

static bool is_placed(const Fuser *fuser, const Node *node) {
  return fuser->plan->places[node->id].area != AREA_NONE;
}

static Port placed_port(const Fuser *fuser, const Node *node) {
  const Plan *plan = fuser->plan;
  Place place = plan->places[node->id];
  size_t along = node->length > 1 ? plan->lanes : 0;
  size_t across = place.area == AREA_SHARED ? 0 : plan->sizes[place.area];
  return (Port){base_of(place.area, node->length > 1), place.offset,
                fuser->sweep->across_blocks ? across : along};
}

static Port unit_port(const Fuser *fuser, size_t unit) {
  return (Port){base_of(AREA_UNITS, false), unit * fuser->plan->lanes, 0};
}

static void add_member(Fuser *fuser, const Node *node, bool from_outside) {
  fuser->members[fuser->count++] =
      (Member){.node = node, .done = from_outside, .port = placed_port(fuser, node)};
  fuser->index_of[node->id] = fuser->count;
}

static bool add_members(Fuser *fuser, const Node *const *nodes, size_t count) {
  for (size_t i = 0; i < count; i++) add_member(fuser, nodes[i], false);
  for (size_t i = 0; i < count; i++)
    for (size_t k = 0; k < nodes[i]->argument_count; k++) {
      if (!fuser->index_of[nodes[i]->arguments[k]->id])
        add_member(fuser, nodes[i]->arguments[k], true);
      member_of(fuser, nodes[i]->arguments[k])->reads_left++;
    }
  for (Member *member = fuser->members; member < fuser->members + fuser->count; member++) {
    member->readers = ARENA_NEW(&fuser->arena, Member *, member->reads_left, fuser->error);
    if (!member->readers) return false;
  }
  for (size_t i = 0; i < count; i++)
    for (size_t k = 0; k < nodes[i]->argument_count; k++) {
      Member *source = member_of(fuser, nodes[i]->arguments[k]);
      source->readers[source->reader_count++] = &fuser->members[i];
    }
  return true;
}

// ---- Temporaries -------------------------------------------------------------------------------

static bool is_temporary(const Port *port) { return port->base == base_of(AREA_TILE, false); }

// Where a computed member goes, if anything is still to read it. Until the tile's length is known,
// a temporary's offset is its slot.
static Port target_of(Fuser *fuser, Member *member) {
  if (member->port.base == NO_BASE && member->reads_left > 0) {
    size_t slot =
        fuser->free_count > 0 ? fuser->free_slots[--fuser->free_count] : fuser->slot_count++;
    member->port = (Port){base_of(AREA_TILE, false), slot, fuser->plan->lanes};
  }
  return member->port;
}

// Marks a member as computed by the pass being made, and frees what only it was still to read. A
// pass can overwrite its own operands, since it reads each element before it writes it.
static Member *take(Fuser *fuser, Member *member) {
  if (!member) return NULL;
  member->done = true;
  for (size_t k = 0; k < member->node->argument_count; k++) {
    Member *source = member_of(fuser, member->node->arguments[k]);
    if (--source->reads_left == 0 && is_temporary(&source->port))
      fuser->free_slots[fuser->free_count++] = source->port.offset;
  }
  return member;
}

// ---- Chains ------------------------------------------------------------------------------------

static Port operand(const Fuser *fuser, const Node *node, size_t k) {
  return member_of(fuser, node->arguments[k])->port;
}

// Writes the node as a * b + c, if that is exact.
static bool as_multiply_add(const Fuser *fuser, const Node *node, Port *terms) {
  if (node->argument_count == 0) return false;
  Port x = operand(fuser, node, 0);
  Port y = operand(fuser, node, node->argument_count > 1);
  Port zero = unit_port(fuser, UNIT_MINUS_ZERO);
  Port one = unit_port(fuser, UNIT_ONE);
  Port minus = unit_port(fuser, UNIT_MINUS_ONE);
  switch (node->op) {
  case OP_MULTIPLY_ADD: terms[0] = x, terms[1] = y, terms[2] = operand(fuser, node, 2); break;
  case OP_SQUARE:
  case OP_MULTIPLY: terms[0] = x, terms[1] = y, terms[2] = zero; break;
  case OP_ADD: terms[0] = one, terms[1] = x.stride ? x : y, terms[2] = x.stride ? y : x; break;
  case OP_SUBTRACT: terms[0] = minus, terms[1] = y, terms[2] = x; break;
  case OP_NEGATE: terms[0] = minus, terms[1] = x, terms[2] = zero; break;
  default: return false;
  }
  if (terms[1].stride == 0 && terms[0].stride != 0) terms[0] = y, terms[1] = x;
  return terms[1].stride != 0;
}

static Head head_for(const Port *terms) {
  if (terms[2].stride == 0) return terms[0].stride == 0 ? HEAD_AFFINE : HEAD_PRODUCT;
  return terms[0].stride == 0 ? HEAD_SCALED : HEAD_GENERAL;
}

// An affine value that is only ever added to a multiple of another vector, as a regression's mean
// is to its noise, need not be stored. Gives the member at the head of the chain.
static Member *nest(Fuser *fuser, Member *inner, Pass *chain) {
  Member *outer =
      inner->reader_count == 1 && !is_placed(fuser, inner->node) ? inner->readers[0] : NULL;
  Port terms[3];
  if (chain->head != HEAD_AFFINE || !outer || outer->node->op != OP_MULTIPLY_ADD ||
      outer->node->arguments[2] != inner->node ||
      !member_of(fuser, outer->node->arguments[0])->done ||
      !member_of(fuser, outer->node->arguments[1])->done ||
      !as_multiply_add(fuser, outer->node, terms) || terms[0].stride != 0)
    return inner;
  chain->head = HEAD_NESTED;
  for (size_t k = 0; k < 2; k++) {
    chain->operands[3 + k] = chain->operands[k];
    chain->operands[k] = terms[k];
  }
  take(fuser, inner);
  return outer;
}

static bool is_same_throughout(const Fuser *fuser, const Node *node) {
  const Member *member = member_of(fuser, node);
  return member->done && member->port.base != NO_BASE && member->port.stride == 0;
}

// How `reader` can follow `value` in a chain, with the bounds or the threshold that it needs.
static Middle as_middle(const Fuser *fuser, const Node *reader, const Node *value, Port *limits) {
  bool compares = reader->op >= OP_LESS && reader->op <= OP_GREATER_EQUAL;
  if (!compares && reader->op != OP_CLAMP) return MIDDLE_NONE;
  bool mirrored = compares && reader->arguments[1] == value;
  const Node *first = reader->arguments[mirrored ? 0 : 1];
  const Node *last = compares ? first : reader->arguments[2];
  if (reader->arguments[mirrored] != value || !is_same_throughout(fuser, first) ||
      !is_same_throughout(fuser, last))
    return MIDDLE_NONE;
  limits[0] = member_of(fuser, first)->port;
  limits[1] = member_of(fuser, last)->port;
  return compares ? MIDDLE_LESS + ((mirrored ? op_mirrored(reader->op) : reader->op) - OP_LESS)
                  : MIDDLE_CLAMP;
}

static Member *waiting_reader(const Member *member, Op op) {
  for (size_t k = 0; k < member->reader_count; k++)
    if (!member->readers[k]->done && member->readers[k]->node->op == op) return member->readers[k];
  return NULL;
}

// The sum of a square that nothing else reads.
static Member *only_sum_of(const Fuser *fuser, const Member *square) {
  return square && square->reader_count == 1 && !is_placed(fuser, square->node)
             ? waiting_reader(square, OP_SUM)
             : NULL;
}

static void add_tail(Fuser *fuser, const Member *value, Pass *chain) {
  Member *sum = take(fuser, waiting_reader(value, OP_SUM));
  Member *second =
      chain->middle < MIDDLE_LESS ? take(fuser, waiting_reader(value, OP_VARIANCE)) : NULL;
  Member *square = waiting_reader(value, OP_SQUARE);
  chain->tail = second ? TAIL_VARIANCE : sum ? TAIL_SUM : TAIL_NONE;
  if (!second && chain->middle < MIDDLE_LESS && only_sum_of(fuser, square)) {
    second = take(fuser, only_sum_of(fuser, take(fuser, square)));
    chain->tail = TAIL_SQUARES;
  }
  if (sum) chain->sum = sum->port;
  if (second) chain->second_moment = second->port;
  if (chain->tail != TAIL_NONE)
    chain->kept = (Port){base_of(AREA_TILE, false),
                         fuser->kept_count++ * KEPT_VECTORS * fuser->plan->lanes, 0};
}

// `head` is NULL if the chain starts from `value` as it is. A `middle` of NULL is looked for.
static void complete_chain(Fuser *fuser, Member *head, Member *value, Member *middle, Pass *chain) {
  for (size_t k = 0; head && !middle && k < head->reader_count; k++) {
    if (!head->readers[k]->done)
      chain->middle = as_middle(fuser, head->readers[k]->node, head->node, chain->limits);
    if (chain->middle != MIDDLE_NONE) middle = head->readers[k];
  }
  take(fuser, head);
  take(fuser, middle);
  add_tail(fuser, middle ? middle : value, chain);
  if (head) chain->target = target_of(fuser, head);
  if (middle) chain->middle_target = target_of(fuser, middle);
}

// The chain that starts from a value in memory, if `member` can be one of its later links.
static bool chain_from_memory(Fuser *fuser, Member *member, Pass *chain) {
  const Node *node = member->node;
  if (node->argument_count == 0) return false;
  Member *value = member_of(
      fuser,
      node->arguments[node->argument_count == 2 && is_same_throughout(fuser, node->arguments[0])]);
  chain->middle = as_middle(fuser, node, value->node, chain->limits);
  if (chain->middle == MIDDLE_NONE && node->op != OP_SUM && node->op != OP_VARIANCE &&
      !(node->op == OP_SQUARE && only_sum_of(fuser, member) && !waiting_reader(value, OP_VARIANCE)))
    return false;
  chain->head = HEAD_AFFINE;
  chain->operands[0] = unit_port(fuser, UNIT_ONE);
  chain->operands[1] = value->port;
  chain->operands[2] = unit_port(fuser, UNIT_MINUS_ZERO);
  complete_chain(fuser, NULL, value, chain->middle == MIDDLE_NONE ? NULL : member, chain);
  return true;
}

static bool compile(Fuser *fuser, Member *member, Pass *pass) {
  const Node *node = member->node;
  bool chains = !fuser->sweep->across_blocks;
  if (chains && chain_from_memory(fuser, member, pass)) return true;
  if (chains && as_multiply_add(fuser, node, pass->operands)) {
    pass->head = head_for(pass->operands);
    Member *head = nest(fuser, member, pass);
    complete_chain(fuser, head, head, NULL, pass);
    return true;
  }
  pass->node = node;
  for (size_t k = 0; k < node->argument_count; k++) pass->operands[k] = operand(fuser, node, k);
  pass->target = target_of(fuser, take(fuser, member));
  pass->inverter = fuser->plan->inverted.count;
  return !node_is_draw_of_one_law(node) || LIST_PUSH(&fuser->plan->inverted, node, fuser->error);
}

// ---- The sweep ---------------------------------------------------------------------------------

// The kept sums come first in AREA_TILE, and then the temporaries.
static void lay_out_tiles(const Fuser *fuser, Pass *passes) {
  Plan *plan = fuser->plan;
  Sweep *sweep = fuser->sweep;
  size_t fitting =
      TEMPORARY_BYTES / (size_max(1, fuser->slot_count) * plan->lanes * sizeof(double));
  size_t longest = fuser->slot_count > 0 ? size_min(size_max(fitting, SHORTEST_TILE), LONGEST_TILE)
                                         : LONGEST_TILE;
  size_t even = size_ceil_div(sweep->length, size_ceil_div(sweep->length, longest));
  sweep->tile_length = size_round_up(sweep->across_blocks ? longest : even, PARTIAL_SUMS);
  size_t first = fuser->kept_count * KEPT_VECTORS * plan->lanes;
  size_t slot_size = sweep->tile_length * plan->lanes;
  plan->sizes[AREA_TILE] = size_max(plan->sizes[AREA_TILE], first + fuser->slot_count * slot_size);
  for (Pass *pass = passes; pass < passes + sweep->count; pass++) {
    Port *ports[] = {&pass->operands[0],  &pass->operands[1], &pass->operands[2],
                     &pass->operands[3],  &pass->operands[4], &pass->target,
                     &pass->middle_target};
    for (size_t k = 0; k < COUNT_OF(ports); k++)
      if (is_temporary(ports[k])) ports[k]->offset = first + ports[k]->offset * slot_size;
  }
}

bool plan_fuse(Plan *plan, const Node *const *nodes, size_t count, size_t *index_of, Sweep *sweep,
               Error *error) {
  Fuser fuser = {.plan = plan, .sweep = sweep, .index_of = index_of, .error = error};
  Pass *passes = ARENA_NEW(&plan->arena, Pass, count, error);
  *sweep = (Sweep){.passes = passes, .length = node_extent(nodes[0])};
  sweep->across_blocks = sweep->length < SHORTEST_ALONG;
  size_t most_members = count;
  for (size_t i = 0; i < count; i++) {
    most_members += nodes[i]->argument_count;
    if (op_info(nodes[i]->op)->kind == KIND_REDUCTION) sweep->across_blocks = false;
  }
  fuser.members = ARENA_NEW(&fuser.arena, Member, most_members, error);
  fuser.free_slots = ARENA_NEW(&fuser.arena, size_t, count, error);
  bool ok = passes && fuser.members && fuser.free_slots && add_members(&fuser, nodes, count);
  for (size_t i = 0; ok && i < count; i++)
    if (!fuser.members[i].done) ok = compile(&fuser, &fuser.members[i], &passes[sweep->count++]);
  if (ok) lay_out_tiles(&fuser, passes);
  for (size_t i = 0; i < count; i++) {
    index_of[nodes[i]->id] = 0;
    for (size_t k = 0; k < nodes[i]->argument_count; k++) index_of[nodes[i]->arguments[k]->id] = 0;
  }
  arena_free(&fuser.arena);
  return ok;
}
