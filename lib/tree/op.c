#include <math.h>

#include "tree/kernels.h"

#define ELEMENTWISE_ROW(id, arity, traits, formula, signature, help)                               \
  [OP_##id] = {#id, KIND_ELEMENTWISE, traits, kernel_##id, signature, help},

enum {
  TRAITS_FAMILY = TRAIT_STRICT | TRAIT_EXPENSIVE,
  TRAITS_SOLVER = TRAIT_STRICT | TRAIT_SCRATCH,
};

// clang-format off
static const OpInfo OPS[OP_COUNT] = {
  ELEMENTWISE_OPS(ELEMENTWISE_ROW)
  [OP_DENSITY] = {"DENSITY", KIND_ELEMENTWISE, TRAITS_FAMILY, kernel_density, NULL, NULL},
  [OP_DISTRIBUTION] = {"DISTRIBUTION", KIND_ELEMENTWISE, TRAITS_FAMILY, kernel_distribution, NULL, NULL},
  [OP_QUANTILE] = {"QUANTILE", KIND_ELEMENTWISE, TRAITS_FAMILY, kernel_quantile, NULL, NULL},
  [OP_DRAW] = {"DRAW", KIND_ELEMENTWISE, TRAITS_FAMILY, kernel_quantile, NULL, NULL},
  [OP_SEED] = {"SEED", KIND_ELEMENTWISE, 0, NULL, NULL, NULL},

  [OP_SUM] = {"SUM", KIND_REDUCTION, TRAIT_CHEAP, kernel_sum, "sum(...)",
    "The sum of all elements.\nExample: sum([1, 2, 3])"},
  [OP_PRODUCT] = {"PRODUCT", KIND_REDUCTION, TRAIT_CHEAP, kernel_product, "prod(...)",
    "The product of all elements.\nExample: prod(1:5)"},
  [OP_MIN] = {"MIN", KIND_REDUCTION, TRAIT_CHEAP, kernel_min, "min(...)",
    "The least of all elements; inf if there are none.\nExample: min([3, 1, 2])"},
  [OP_MAX] = {"MAX", KIND_REDUCTION, TRAIT_CHEAP, kernel_max, "max(...)",
    "The greatest of all elements; -inf if there are none.\nExample: max(1, [3, 2])"},
  [OP_VARIANCE] = {"VARIANCE", KIND_REDUCTION, TRAIT_CHEAP, kernel_variance, NULL, NULL},

  [OP_CONCAT] = {"CONCAT", KIND_WHOLE, 0, kernel_concat, NULL, NULL},
  [OP_GATHER] = {"GATHER", KIND_WHOLE, 0, kernel_gather, NULL, NULL},
  [OP_SCATTER] = {"SCATTER", KIND_WHOLE, 0, kernel_scatter, NULL, NULL},
  [OP_CUMSUM] = {"CUMSUM", KIND_WHOLE, 0, kernel_cumsum, "cumsum(x)",
    "The running sums.\nExample: cumsum([1, 2, 3])"},
  [OP_CUMPROD] = {"CUMPROD", KIND_WHOLE, 0, kernel_cumprod, "cumprod(x)",
    "The running products.\nExample: cumprod(1:4)"},
  [OP_CUMMIN] = {"CUMMIN", KIND_WHOLE, 0, kernel_cummin, "cummin(x)",
    "The running minima.\nExample: cummin([3, 1, 2])"},
  [OP_CUMMAX] = {"CUMMAX", KIND_WHOLE, 0, kernel_cummax, "cummax(x)",
    "The running maxima.\nExample: cummax([1, 3, 2])"},
  [OP_SORT] = {"SORT", KIND_WHOLE, TRAITS_SOLVER, kernel_sort, NULL, NULL},
  [OP_ORDER] = {"ORDER", KIND_WHOLE, TRAITS_SOLVER | TRAIT_STEP, kernel_order, "order(x)",
    "The indices that sort x; ties keep their order.\nExample: order([30, 10, 20])"},
  [OP_RANK] = {"RANK", KIND_WHOLE, TRAITS_SOLVER | TRAIT_STEP, kernel_rank, "_rank(x)",
    "The ranks, with ties sharing their mean place."},
  [OP_HISTOGRAM] = {"HISTOGRAM", KIND_WHOLE, TRAIT_STRICT | TRAIT_STEP, kernel_histogram, NULL, NULL},
  [OP_COUNT_BELOW] = {"COUNT_BELOW", KIND_WHOLE, TRAIT_STRICT | TRAIT_STEP, kernel_count_below, NULL, NULL},
  [OP_MATRIX_PRODUCT] = {"MATRIX_PRODUCT", KIND_WHOLE, 0, kernel_matrix_product, NULL, NULL},
  [OP_SOLVE] = {"SOLVE", KIND_WHOLE, TRAITS_SOLVER, kernel_solve, NULL, NULL},
  [OP_DETERMINANT] = {"DETERMINANT", KIND_WHOLE, TRAIT_SCRATCH, kernel_determinant, NULL, NULL},
  [OP_CHOLESKY] = {"CHOLESKY", KIND_WHOLE, TRAIT_STRICT, kernel_cholesky, NULL, NULL},
  [OP_DESCENT] = {"DESCENT", KIND_WHOLE, TRAIT_SCRATCH, kernel_descent, NULL, NULL},

  [OP_CONSTANT] = {"CONSTANT", KIND_SPECIAL, 0, NULL, NULL, NULL},
  [OP_INPUT] = {"INPUT", KIND_SPECIAL, 0, NULL, NULL, NULL},
  [OP_SLICE] = {"SLICE", KIND_VIEW, 0, NULL, NULL, NULL},
  [OP_VARIABLE] = {"VARIABLE", KIND_VIEW, 0, NULL, NULL, NULL},
  [OP_STATE] = {"STATE", KIND_SPECIAL, 0, NULL, NULL, NULL},
  [OP_LOOP] = {"LOOP", KIND_SPECIAL, 0, NULL, NULL, NULL},
  [OP_POWER_SUMS] = {"POWER_SUMS", KIND_SPECIAL, 0, NULL, NULL, NULL},
};
// clang-format on

const OpInfo *op_info(Op op) { return &OPS[op]; }

size_t op_scratch(Op op, size_t total_length) {
  return OPS[op].traits & TRAIT_SCRATCH ? 2 * total_length : 0;
}

bool operand_has_nan(const Operand *operand) {
  bool found = false;
  for (size_t i = 0; i < operand->length; i++) found |= isnan(operand->data[i]) != 0;
  return found;
}

void call_spoil(const Call *call) {
  for (size_t i = 0; i < call->length; i++) call->out[i] = NAN;
}

bool call_interrupted(const Call *call) { return call->control && control_stopped(call->control); }
