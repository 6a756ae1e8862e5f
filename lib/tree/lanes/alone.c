// The passes that do one operation. An operation without a formula here runs its plain kernel.
#include <sleef.h>

#include "tree/lanes/exponential.h"

// Plain kernels and inverters get this many elements of all lanes at a time.
enum { PIECE_LENGTH = 32 };

#define ZERO ((Vector){0})

static void fill_seeds(const Pass *pass, const Tile *tile) {
  const Detail *seed = &pass->node->detail;
  Strand out = strand(&pass->target, tile);
  size_t blocks = tile->sweep->across_blocks ? tile->length : 1;
  for (size_t k = 0; k < blocks; k++) {
    SeedBlock block = {tile->batch->first_row + (tile->block + k) * LANES, LANES,
                       seed->offset + tile->element, tile->length / blocks};
    seed_rows_read(tile->batch->rows, (SeedLaw)seed->family, block, out.at + k * out.stride);
  }
}

// It does not matter to these which row an element is of, so a piece is one long vector.
static void run_plain(const Pass *pass, const Tile *tile, size_t first, size_t count) {
  const Node *node = pass->node;
  bool inverted = node_is_draw_of_one_law(node);
  Vector room[OP_MAX_ELEMENTWISE_ARGUMENTS + 1][PIECE_LENGTH];
  Operand operands[OP_MAX_ELEMENTWISE_ARGUMENTS] = {0};
  size_t length = count * LANES;
  for (size_t i = 0; i < (inverted ? 1 : node->argument_count); i++) {
    Strand x = strand(&pass->operands[i], tile);
    operands[i] = (Operand){x.stride == LANES ? x.at + first * LANES : (double *)room[i], length};
    for (size_t k = 0; x.stride != LANES && k < count; k++) room[i][k] = strand_get(x, first + k);
  }
  double *out = (double *)room[OP_MAX_ELEMENTWISE_ARGUMENTS];
  if (inverted)
    inverter_apply(tile->batch->inverters[pass->inverter], operands[0].data, out, length);
  else
    op_info(node->op)->kernel(
        &(Call){operands, node->argument_count, &node->detail, out, length, NULL, NULL});
  Strand target = strand(&pass->target, tile);
  for (size_t k = 0; k < count; k++) strand_set(target, first + k, vector_load(out + k * LANES));
}

INLINE Vector lesser(Vector a, Vector b) {
  return vector_blend(vector_is_nan(a), a, vector_least(a, b));
}
INLINE Vector greater(Vector a, Vector b) {
  return vector_blend(vector_is_nan(a), a, vector_greatest(a, b));
}

// The logarithm of the rounded sum, corrected for that rounding (Goldberg, 1991, theorem 4).
INLINE Vector log_one_plus(Vector x) {
  Vector sum = 1 + x;
  Vector lost = vector_blend((sum > 0) & (sum < INFINITY), (x - (sum - 1)) / sum, ZERO);
  return SLEEF(log, u35)(sum) + lost;
}

// The formula reads the arguments as a, b and c.
#define MAP(formula)                                                                               \
  for (size_t k = 0; k < length; k++) {                                                            \
    Vector a = strand_get(first, k);                                                               \
    Vector b = strand_get(second, k);                                                              \
    Vector c = strand_get(third, k);                                                               \
    (void)b, (void)c;                                                                              \
    strand_set(target, k, formula);                                                                \
  }                                                                                                \
  return true

// The formula reads the total so far as a, and the next element as b.
#define FOLD(formula)                                                                              \
  {                                                                                                \
    Vector a = strand_get(tile->element == 0 ? first : target, 0);                                 \
    for (size_t k = tile->element == 0; k < length; k++) {                                         \
      Vector b = strand_get(first, k);                                                             \
      a = formula;                                                                                 \
    }                                                                                              \
    strand_set(target, 0, a);                                                                      \
  }                                                                                                \
  return true

// The meanings are those of elementwise.h.
static bool run_formula(const Pass *pass, const Tile *tile) {
  size_t last = pass->node->argument_count - 1;
  Strand first = strand(&pass->operands[0], tile);
  Strand second = strand(&pass->operands[size_min(1, last)], tile);
  Strand third = strand(&pass->operands[last], tile);
  Strand target = strand(&pass->target, tile);
  size_t length = tile->length;
  switch (pass->node->op) {
  case OP_ADD: MAP(a + b);
  case OP_SUBTRACT: MAP(a - b);
  case OP_NEGATE: MAP(-a);
  case OP_SQUARE:
  case OP_MULTIPLY: MAP(a * b);
  case OP_MULTIPLY_ADD: MAP(vector_multiply_add(a, b, c));
  case OP_CLAMP: MAP(vector_least(c, vector_greatest(b, a)));
  case OP_DIVIDE: MAP(a / b);
  case OP_ABS: MAP(vector_abs(a));
  case OP_SQRT: MAP(vector_sqrt(a));
  case OP_PMIN: MAP(lesser(a, b));
  case OP_PMAX: MAP(greater(a, b));
  case OP_LESS: MAP(is_less(a, b));
  case OP_LESS_EQUAL: MAP(is_at_most(a, b));
  case OP_GREATER: MAP(is_less(b, a));
  case OP_GREATER_EQUAL: MAP(is_at_most(b, a));
  case OP_EQUAL: MAP(is_equal(a, b));
  case OP_NOT_EQUAL: MAP(is_unequal(a, b));
  case OP_AND: MAP(is_unequal(a, ZERO) * is_unequal(b, ZERO));
  case OP_OR: MAP(is_unequal(vector_abs(a) + vector_abs(b), ZERO));
  case OP_SELECT: MAP(vector_blend(vector_is_nan(a), a, vector_blend(a != 0, b, c)));
  case OP_REQUIRE: MAP(vector_blend(b == 1, a, vector_splat(NAN)));
  case OP_POWER: MAP(SLEEF(pow, u10)(a, b));
  case OP_EXP: MAP(vector_exp(a));
  case OP_EXPM1: MAP(SLEEF(expm1, u10)(a));
  case OP_EXPIT: MAP(1 / (1 + vector_exp(-a)));
  case OP_LOG: MAP(SLEEF(log, u35)(a));
  case OP_SOFTPLUS: MAP(vector_softplus(a));
  case OP_LOG1P: MAP(log_one_plus(a));
  case OP_SIN: MAP(SLEEF(sin, u35)(a));
  case OP_COS: MAP(SLEEF(cos, u35)(a));
  case OP_TAN: MAP(SLEEF(tan, u35)(a));
  case OP_ATAN: MAP(SLEEF(atan, u35)(a));
  case OP_TANH: MAP(SLEEF(tanh, u35)(a));
  case OP_FLOOR: MAP(SLEEF(floor, )(a));
  case OP_CEILING: MAP(SLEEF(ceil, )(a));
  case OP_ROUND:
    if (!node_is_number(pass->node->arguments[1], 0)) return false;
    MAP(SLEEF(rint, )(a));
  case OP_PRODUCT: FOLD(a * b);
  case OP_MIN: FOLD(lesser(a, b));
  case OP_MAX: FOLD(greater(a, b));
  default: return false;
  }
}

void PER_SET(run_alone)(const Pass *pass, const Tile *tile) {
  if (pass->node->op == OP_SEED)
    fill_seeds(pass, tile);
  else if (!run_formula(pass, tile))
    for (size_t first = 0; first < tile->length; first += PIECE_LENGTH)
      run_plain(pass, tile, first, size_min(PIECE_LENGTH, tile->length - first));
}
