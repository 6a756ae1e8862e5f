// The table of operations. Each has one plain kernel, on arrays of doubles, which serves scripts,
// constant folding, the work done once per theta, and any lanes that have no faster kernel.
//
// Kernels never fail. Whatever is undefined, also a comparison with NaN, gives NaN, which spreads
// until a select drops it or it reaches a release. Only then does `op_explain` say what happened.
#pragma once

#include "base/control.h"
#include "random/family.h"
#include "tree/elementwise.h"

#define OP_ENUMERATOR(id, ...) OP_##id,

typedef enum Op {
  ELEMENTWISE_OPS(OP_ENUMERATOR)
  // By element, of (x, parameters...).
  OP_DENSITY,
  OP_DISTRIBUTION,
  OP_QUANTILE,
  OP_DRAW, // a quantile of a stored uniform, which may come from a checked table
  OP_SEED,
  // Reductions.
  OP_SUM,
  OP_PRODUCT,
  OP_MIN,
  OP_MAX,
  OP_VARIANCE,
  // On whole vectors. Positions count from 0.
  OP_CONCAT,
  OP_GATHER,  // (x, positions)
  OP_SCATTER, // (x, positions, values)
  OP_CUMSUM,
  OP_CUMPROD,
  OP_CUMMIN,
  OP_CUMMAX,
  OP_SORT, // on plain values, the result may be just a run of the sorted elements, from `offset`
  OP_ORDER,
  OP_RANK,
  OP_HISTOGRAM,   // (x, lower, upper)
  OP_COUNT_BELOW, // (x, sorted breaks): how many breaks are below each x
  OP_MATRIX_PRODUCT,
  OP_SOLVE,
  OP_DETERMINANT,
  OP_CHOLESKY,
  OP_DESCENT, // (hessian, gradient): Newton's step, made to point downhill
  // Without a kernel: the evaluators carry these out themselves.
  OP_CONSTANT,
  OP_INPUT,
  OP_SLICE,
  OP_VARIABLE,   // its argument, as something to differentiate by
  OP_STATE,      // what a loop carries; the first element says whether to go on
  OP_LOOP,       // (initial state, state, next state)
  OP_POWER_SUMS, // (thresholds): for each power in turn, its sum over the seeds below each
  OP_COUNT,
} Op;

typedef enum OpKind {
  KIND_ELEMENTWISE,
  KIND_REDUCTION,
  KIND_WHOLE,
  KIND_VIEW,
  KIND_SPECIAL
} OpKind;

// What an operation needs to know besides its arguments. Unused members are zero.
typedef struct Detail {
  size_t offset;       // SLICE and INPUT: the first element. SEED and POWER_SUMS: the first column
  size_t size;         // matrices: the columns of the first argument. POWER_SUMS: the seeds' count
  const char *message; // REQUIRE: what went wrong; "{}" in it stands for the value
  uint16_t family;     // a FamilyId, or for seeds a SeedLaw
  bool upper_tail, log;
} Detail;

typedef struct Operand {
  const double *data;
  size_t length; // by element, 1 spreads over the result
} Operand;

typedef struct Call {
  const Operand *arguments;
  size_t argument_count;
  const Detail *detail;
  double *out; // overlaps no argument
  size_t length;
  double *scratch;        // `op_scratch` doubles
  const Control *control; // a long kernel gives up when interrupted
} Call;

typedef void Kernel(const Call *call);

typedef struct OpInfo {
  const char *name;
  OpKind kind;
  unsigned traits;
  Kernel *kernel;
  // An operation with a signature is also a function of the language.
  const char *signature, *help;
} OpInfo;

enum { OP_MAX_ELEMENTWISE_ARGUMENTS = 4 };

const OpInfo *op_info(Op op);

// The scratch space that a kernel needs, given the lengths of its arguments and result in total.
size_t op_scratch(Op op, size_t total_length);

// Element `at` of the result is NaN. If that is a mistake, and not only arithmetic running its
// course as in sqrt(-1), says so in `error` and returns true.
bool op_explain(Op op, const Call *call, size_t at, Error *error);

// Fails with what the family needs of its parameters.
bool op_reject_parameters(const Family *family, const double *parameters, Error *error);

static inline double operand_at(const Operand *operand, size_t i) {
  return operand->data[operand->length == 1 ? 0 : i];
}

// The formula of a row of ELEMENTWISE_OPS, on single numbers.
double op_on_numbers(Op op, double a, double b, double c);

bool operand_has_nan(const Operand *operand);

// The lower edge of bin k of a histogram.
static inline double histogram_edge(double lower, double upper, size_t k, size_t bins) {
  return k == bins ? upper : lower + (upper - lower) * (double)k / (double)bins;
}
