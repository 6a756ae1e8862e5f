// One register of doubles. The files in this folder are compiled once for each instruction set,
// and only this header knows which.
#pragma once

#include <math.h>
#include <stdint.h>

#include "tree/batch.h"

#if defined(LANES_AVX512)
#include <immintrin.h>
enum { LANES = 8 };
#define PER_SET(name) name##_avx512
#define INTRINSIC(name) _mm512_##name##_pd
#define SLEEF(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#elif defined(LANES_AVX2)
#include <immintrin.h>
enum { LANES = 4 };
#define PER_SET(name) name##_avx2
#define INTRINSIC(name) _mm256_##name##_pd
#define SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#else
enum { LANES = 2 };
#define PER_SET(name) name##_baseline
#if defined(__SSE2__)
#include <emmintrin.h>
#define INTRINSIC(name) _mm_##name##_pd
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##sse2
#else
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy##advsimd
#endif
#endif

#define INLINE static inline __attribute__((always_inline))

typedef double Vector __attribute__((vector_size(LANES * sizeof(double)), may_alias));
typedef int64_t Mask __attribute__((vector_size(LANES * sizeof(double))));

INLINE Vector vector_load(const double *at) { return *(const Vector *)at; }
INLINE void vector_store(double *at, Vector x) { *(Vector *)at = x; }
INLINE Vector vector_splat(double x) { return x - (Vector){0}; }

INLINE Vector vector_blend(Mask choice, Vector yes, Vector no) {
  return (Vector)((choice & (Mask)yes) | (~choice & (Mask)no));
}

INLINE bool mask_any(Mask mask) {
  int64_t any = 0;
  for (size_t lane = 0; lane < LANES; lane++) any |= mask[lane];
  return any != 0;
}

// NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself
INLINE Mask vector_is_nan(Vector x) { return x != x; }

// The least and greatest give their second argument if either is NaN.
#ifdef INTRINSIC
INLINE Vector vector_least(Vector a, Vector b) { return INTRINSIC(min)(a, b); }
INLINE Vector vector_greatest(Vector a, Vector b) { return INTRINSIC(max)(a, b); }
INLINE Vector vector_sqrt(Vector x) { return INTRINSIC(sqrt)(x); }
#else
INLINE Vector vector_least(Vector a, Vector b) { return vector_blend(a < b, a, b); }
INLINE Vector vector_greatest(Vector a, Vector b) { return vector_blend(a > b, a, b); }
INLINE Vector vector_sqrt(Vector x) { return (Vector){sqrt(x[0]), sqrt(x[1])}; }
#endif

#if defined(LANES_AVX512) || defined(LANES_AVX2)
INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
  return INTRINSIC(fmadd)(a, b, c);
}
#else
INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) { return a * b + c; }
#endif

// 1 where the test of a and b holds and 0 where it does not, but NaN where either is NaN.
#if defined(LANES_AVX512)
#define VECTOR_TEST(a, b, operator, predicate)                                                     \
  _mm512_mask_mov_pd(_mm512_maskz_mov_pd(_mm512_cmp_pd_mask(a, b, predicate), vector_splat(1)),    \
                     _mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q), vector_splat(NAN))
#else
// NOLINTBEGIN(bugprone-macro-parentheses): an operator cannot take them
#define VECTOR_TEST(a, b, operator, predicate)                                                     \
  (Vector)((((a) operator(b)) & (Mask)vector_splat(1)) | vector_is_nan(a) | vector_is_nan(b))
// NOLINTEND(bugprone-macro-parentheses)
#endif

// Where a sweep stands.
typedef struct Cursor {
  double *areas[AREA_COUNT]; // each at the current block
  size_t first_row;          // of that block
  const Sweep *sweep;
  const Batch *batch;
} Cursor;

INLINE double *port_address(const Port *port, const Cursor *cursor, size_t i) {
  return cursor->areas[port->area] + port->offset + i * port->advance;
}

void PER_SET(run_sweep)(const Sweep *sweep, const Batch *batch);

// Carries out a CODE_IN_MEMORY instruction on `count` elements from i on.
void PER_SET(run_in_memory)(const Instruction *instruction, const Cursor *cursor, size_t i,
                            size_t count);

// Computes a node that works on whole vectors, for one block.
void PER_SET(run_whole)(const Node *node, const Batch *batch, size_t block);
