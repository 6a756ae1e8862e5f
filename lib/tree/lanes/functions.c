// The element-wise operations that call out of a sweep: seeds, draws, SLEEF's functions, and the
// plain kernel for all the rest.
#include <sleef.h>

#include "tree/lanes/vector.h"

// Some elements of an instruction's work.
typedef struct Piece {
  const Instruction *instruction;
  const Cursor *cursor;
  size_t start, count;
} Piece;

INLINE double *element(const Piece *piece, const Port *port, size_t k) {
  return port_address(port, piece->cursor, piece->start) + k * port->stride;
}

INLINE Vector operand(const Piece *piece, size_t argument, size_t k) {
  return vector_load(element(piece, &piece->instruction->operands[argument], k));
}

INLINE void put(const Piece *piece, size_t k, Vector x) {
  vector_store(element(piece, &piece->instruction->target, k), x);
}

static void fill_seeds(const Piece *piece) {
  const Detail *seed = &piece->instruction->node->detail;
  const Cursor *cursor = piece->cursor;
  bool across = cursor->sweep->across_blocks;
  for (size_t k = 0; k < (across ? piece->count : 1); k++) {
    SeedBlock block =
        across ? (SeedBlock){cursor->first_row + (piece->start + k) * LANES, LANES, seed->offset, 1}
               : (SeedBlock){cursor->first_row, LANES, seed->offset + piece->start, piece->count};
    seed_rows_read(cursor->batch->rows, (SeedLaw)seed->family, block,
                   element(piece, &piece->instruction->target, k));
  }
}

// Plain kernels and inverters do not care which row an element is of, so a tile is one long vector.
static void run_plain(const Piece *piece) {
  const Node *node = piece->instruction->node;
  const Batch *batch = piece->cursor->batch;
  bool inverted = node_is_draw_of_one_law(node);
  Vector room[OP_MAX_ELEMENTWISE_ARGUMENTS + 1][TILE_LENGTH];
  Operand operands[OP_MAX_ELEMENTWISE_ARGUMENTS] = {0};
  size_t length = piece->count * LANES;
  for (size_t i = 0; i < (inverted ? 1 : node->argument_count); i++) {
    for (size_t k = 0; k < piece->count; k++) room[i][k] = operand(piece, i, k);
    operands[i] = (Operand){(const double *)room[i], length};
  }
  double *out = (double *)room[OP_MAX_ELEMENTWISE_ARGUMENTS];
  if (inverted)
    inverter_apply(batch->inverters[piece->instruction->inverter], operands[0].data, out, length);
  else
    op_info(node->op)->kernel(
        &(Call){operands, node->argument_count, &node->detail, out, length, NULL, NULL});
  for (size_t k = 0; k < piece->count; k++) put(piece, k, vector_load(out + k * LANES));
}

static Vector expit(Vector x) { return 1 / (1 + SLEEF(exp, u10)(-x)); }

#define MAP(function)                                                                              \
  for (size_t k = 0; k < count; k++) put(&piece, k, function(operand(&piece, 0, k)));              \
  return

void PER_SET(run_in_memory)(const Instruction *instruction, const Cursor *cursor, size_t i,
                            size_t count) {
  Piece piece = {instruction, cursor, i, count};
  if (control_stopped(cursor->batch->control)) return;
  switch (instruction->node->op) {
  case OP_SEED: fill_seeds(&piece); return;
  case OP_EXP: MAP(SLEEF(exp, u10));
  case OP_EXPM1: MAP(SLEEF(expm1, u10));
  case OP_EXPIT: MAP(expit);
  case OP_LOG: MAP(SLEEF(log, u10));
  case OP_LOG1P: MAP(SLEEF(log1p, u10));
  case OP_SIN: MAP(SLEEF(sin, u10));
  case OP_COS: MAP(SLEEF(cos, u10));
  case OP_TAN: MAP(SLEEF(tan, u10));
  case OP_ATAN: MAP(SLEEF(atan, u10));
  case OP_TANH: MAP(SLEEF(tanh, u10));
  case OP_FLOOR: MAP(SLEEF(floor, ));
  case OP_CEILING: MAP(SLEEF(ceil, ));
  case OP_ROUND:
    if (!node_is_number(instruction->node->arguments[1], 0)) break;
    MAP(SLEEF(rint, ));
  case OP_POWER:
    for (size_t k = 0; k < count; k++)
      put(&piece, k, SLEEF(pow, u10)(operand(&piece, 0, k), operand(&piece, 1, k)));
    return;
  default: break;
  }
  run_plain(&piece);
}
