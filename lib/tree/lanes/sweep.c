// The accumulator machine that runs sweeps. The tile's length is a constant wherever these
// functions are inlined, so their loops unroll and the accumulator stays in registers.
#include "tree/lanes/vector.h"

// What is left after the full tiles goes in tiles of this length, and then one element at a time.
enum { SHORT_TILE_LENGTH = 4 };

typedef struct Tile {
  Vector *accumulator;
  size_t length;
  size_t start; // the index of its first element
  const Cursor *cursor;
} Tile;

#define EACH(k, tile) _Pragma("GCC unroll 16") for (size_t k = 0; (k) < (tile).length; (k)++)

typedef Vector Formula(Vector accumulator, Vector b, Vector c);

#define FORMULA(name, expression)                                                                  \
  INLINE Vector name(Vector a, Vector b, Vector c) {                                               \
    (void)b, (void)c;                                                                              \
    return expression;                                                                             \
  }

#define ZERO ((Vector){0})

// clang-format off
FORMULA(add, a + b)
FORMULA(subtract, a - b)
FORMULA(subtract_from, b - a)
FORMULA(multiply, a * b)
FORMULA(divide, a / b)
FORMULA(divide_into, b / a)
FORMULA(negate, -a)
FORMULA(square, a * a)
FORMULA(absolute, (Vector)((Mask)a & INT64_MAX))
FORMULA(root, vector_sqrt(a))
FORMULA(multiply_add, vector_multiply_add(a, b, c))
FORMULA(add_product, vector_multiply_add(b, c, a))
FORMULA(clamp, vector_least(c, vector_greatest(b, a)))
FORMULA(lesser, vector_blend(vector_is_nan(a), a, vector_least(a, b)))
FORMULA(greater, vector_blend(vector_is_nan(a), a, vector_greatest(a, b)))
FORMULA(is_less, VECTOR_TEST(a, b, <, _CMP_LT_OQ))
FORMULA(is_at_most, VECTOR_TEST(a, b, <=, _CMP_LE_OQ))
FORMULA(is_greater, VECTOR_TEST(a, b, >, _CMP_GT_OQ))
FORMULA(is_at_least, VECTOR_TEST(a, b, >=, _CMP_GE_OQ))
FORMULA(is_equal, VECTOR_TEST(a, b, ==, _CMP_EQ_OQ))
FORMULA(is_unequal, VECTOR_TEST(a, b, !=, _CMP_NEQ_OQ))
FORMULA(both, is_unequal(a, ZERO, c) * is_unequal(b, ZERO, c))
FORMULA(either, is_unequal(absolute(a, b, c) + absolute(b, a, c), ZERO, c))
FORMULA(choose, vector_blend(vector_is_nan(a), a, vector_blend(a != 0, b, c)))
FORMULA(require, vector_blend(b == 1, a, vector_splat(NAN)))
// clang-format on

INLINE double *address(Tile tile, const Port *port) {
  return port_address(port, tile.cursor, tile.start);
}

INLINE void apply(Tile tile, const Instruction *instruction, size_t arity, Formula *formula) {
  Vector *a = tile.accumulator;
  if (arity == 1) {
    EACH(k, tile) a[k] = formula(a[k], ZERO, ZERO);
    return;
  }
  const Port *second = &instruction->operands[0];
  const Port *third = &instruction->operands[arity - 2];
  const double *b = address(tile, second);
  const double *c = address(tile, third);
  if (instruction->uniform) {
    Vector same_b = vector_load(b);
    Vector same_c = vector_load(c);
    EACH(k, tile) a[k] = formula(a[k], same_b, same_c);
    return;
  }
  EACH(k, tile) {
    a[k] = formula(a[k], vector_load(b), vector_load(c));
    b += second->stride;
    c += third->stride;
  }
}

// Two chains, so that one's latency hides behind the other's.
INLINE void reduce(Tile tile, const Instruction *instruction, Formula *combine) {
  Vector chains[2] = {ZERO, ZERO};
  EACH(k, tile) {
    chains[k % 2] = k < 2 ? tile.accumulator[k] : combine(chains[k % 2], tile.accumulator[k], ZERO);
  }
  Vector total = tile.length > 1 ? combine(chains[0], chains[1], ZERO) : chains[0];
  double *target = port_address(&instruction->target, tile.cursor, 0);
  vector_store(target, tile.start == 0 ? total : combine(vector_load(target), total, ZERO));
}

// One pass, about the row's first element, which keeps the sums from cancelling.
INLINE void reduce_variance(Tile tile, const Instruction *instruction) {
  Vector *kept = (Vector *)port_address(&instruction->operands[0], tile.cursor, 0);
  if (tile.start == 0) {
    kept[0] = tile.accumulator[0];
    kept[1] = kept[2] = ZERO;
  }
  Vector shift = kept[0];
  Vector sums[2] = {-ZERO, -ZERO}; // adding to -0 is no operation, and the compiler knows it
  Vector squares[2] = {ZERO, ZERO};
  EACH(k, tile) {
    Vector gap = tile.accumulator[k] - shift;
    sums[k % 2] += gap;
    squares[k % 2] = vector_multiply_add(gap, gap, squares[k % 2]);
  }
  kept[1] += sums[0] + sums[1];
  kept[2] += squares[0] + squares[1];
  if (tile.start + tile.length < tile.cursor->sweep->length) return;
  double n = (double)(ptrdiff_t)tile.cursor->sweep->length;
  Vector spread = vector_greatest(ZERO, kept[2] - kept[1] * kept[1] / n);
  vector_store(port_address(&instruction->target, tile.cursor, 0), spread / (n - 1));
}

INLINE void execute(Tile tile, const Instruction *instruction) {
  switch (instruction->code) {
  case OP_ADD: apply(tile, instruction, 2, add); break;
  case OP_SUBTRACT: apply(tile, instruction, 2, subtract); break;
  case CODE_SUBTRACT_FROM: apply(tile, instruction, 2, subtract_from); break;
  case OP_MULTIPLY: apply(tile, instruction, 2, multiply); break;
  case OP_DIVIDE: apply(tile, instruction, 2, divide); break;
  case CODE_DIVIDE_INTO: apply(tile, instruction, 2, divide_into); break;
  case OP_NEGATE: apply(tile, instruction, 1, negate); break;
  case OP_SQUARE: apply(tile, instruction, 1, square); break;
  case OP_ABS: apply(tile, instruction, 1, absolute); break;
  case OP_SQRT: apply(tile, instruction, 1, root); break;
  case OP_MULTIPLY_ADD: apply(tile, instruction, 3, multiply_add); break;
  case CODE_ADD_PRODUCT: apply(tile, instruction, 3, add_product); break;
  case OP_CLAMP: apply(tile, instruction, 3, clamp); break;
  case OP_PMIN: apply(tile, instruction, 2, lesser); break;
  case OP_PMAX: apply(tile, instruction, 2, greater); break;
  case OP_LESS: apply(tile, instruction, 2, is_less); break;
  case OP_LESS_EQUAL: apply(tile, instruction, 2, is_at_most); break;
  case OP_GREATER: apply(tile, instruction, 2, is_greater); break;
  case OP_GREATER_EQUAL: apply(tile, instruction, 2, is_at_least); break;
  case OP_EQUAL: apply(tile, instruction, 2, is_equal); break;
  case OP_NOT_EQUAL: apply(tile, instruction, 2, is_unequal); break;
  case OP_AND: apply(tile, instruction, 2, both); break;
  case OP_OR: apply(tile, instruction, 2, either); break;
  case OP_SELECT: apply(tile, instruction, 3, choose); break;
  case OP_REQUIRE: apply(tile, instruction, 2, require); break;
  case OP_SUM: reduce(tile, instruction, add); break;
  case OP_PRODUCT: reduce(tile, instruction, multiply); break;
  case OP_MIN: reduce(tile, instruction, lesser); break;
  case OP_MAX: reduce(tile, instruction, greater); break;
  case OP_VARIANCE: reduce_variance(tile, instruction); break;
  default:
    PER_SET(run_in_memory)(instruction, tile.cursor, tile.start, tile.length);
    // Tells the compiler that the accumulator need not survive the call.
    EACH(k, tile) tile.accumulator[k] = ZERO;
  }
}

// Runs the sweep on as many tiles of this length as fit from `start` on, and gives where it
// stopped.
INLINE size_t run_tiles(const Cursor *cursor, size_t start, size_t end, size_t length) {
  const Instruction *first = cursor->sweep->instructions;
  const Instruction *last = first + cursor->sweep->count;
  Vector accumulator[TILE_LENGTH] = {0};
  for (; start + length <= end; start += length) {
    Tile tile = {accumulator, length, start, cursor};
    for (const Instruction *instruction = first; instruction < last; instruction++) {
      if (instruction->load) {
        const double *source = address(tile, &instruction->source);
        EACH(k, tile) accumulator[k] = vector_load(source + k * instruction->source.stride);
      }
      execute(tile, instruction);
      if (instruction->store) {
        double *target = address(tile, &instruction->target);
        size_t stride = instruction->target.stride;
        EACH(k, tile) vector_store(target + k * stride, accumulator[k]);
      }
    }
  }
  return start;
}

void PER_SET(run_sweep)(const Sweep *sweep, const Batch *batch) {
  size_t passes = sweep->across_blocks ? 1 : batch->block_count;
  size_t end = sweep->across_blocks ? batch->block_count : sweep->length;
  Cursor cursor = {.sweep = sweep, .batch = batch};
  for (size_t block = 0; block < passes; block++) {
    for (size_t area = AREA_SHARED; area < AREA_COUNT; area++)
      cursor.areas[area] = batch->areas[area] + block * batch->block_sizes[area];
    cursor.first_row = batch->first_row + block * LANES;
    size_t done = run_tiles(&cursor, 0, end, TILE_LENGTH);
    done = run_tiles(&cursor, done, end, SHORT_TILE_LENGTH);
    run_tiles(&cursor, done, end, 1);
  }
}
