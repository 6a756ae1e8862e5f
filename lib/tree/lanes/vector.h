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

INLINE Vector vector_abs(Vector x) { return (Vector)((Mask)x & INT64_MAX); }

// Adding this rounds a small number to a whole one, and leaves that in the lowest bits.
static const double ROUNDER = 0x1.8p52;

// x times 2^k, for a whole k between -2000 and 2000.
#if defined(LANES_AVX512)
INLINE Vector vector_scale(Vector x, Vector k) { return _mm512_scalef_pd(x, k); }
#else
INLINE Vector vector_scale(Vector x, Vector k) {
  typedef uint64_t Bits __attribute__((vector_size(sizeof(Vector))));
  Bits exponents = (Bits)(k + ROUNDER) - (Bits)vector_splat(ROUNDER - 2 * 1023);
  Bits half = exponents >> 1;
  return x * (Vector)(half << 52) * (Vector)((exponents - half) << 52);
}
#endif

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

// `vector_add_aside` is an addition, done where there are fused multipliers by one of those, since
// on some processors sums and clamps queue for the same adders.
// The compiler must not know `one`.
#if defined(LANES_AVX512) || defined(LANES_AVX2)
INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
  return INTRINSIC(fmadd)(a, b, c);
}
INLINE Vector vector_add_aside(Vector a, Vector b, Vector one) {
  return vector_multiply_add(a, one, b);
}
#else
INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) { return a * b + c; }
INLINE Vector vector_add_aside(Vector a, Vector b, Vector one) { return (void)one, a + b; }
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

INLINE Vector is_less(Vector a, Vector b) { return VECTOR_TEST(a, b, <, _CMP_LT_OQ); }
INLINE Vector is_at_most(Vector a, Vector b) { return VECTOR_TEST(a, b, <=, _CMP_LE_OQ); }
INLINE Vector is_equal(Vector a, Vector b) { return VECTOR_TEST(a, b, ==, _CMP_EQ_OQ); }
INLINE Vector is_unequal(Vector a, Vector b) { return VECTOR_TEST(a, b, !=, _CMP_NEQ_OQ); }

// Where a sweep stands: at a tile of `length` that starts at this element of this block.
typedef struct Tile {
  double *bases[BASE_COUNT];
  size_t block, element, length;
  const Sweep *sweep;
  const Batch *batch;
} Tile;

// One operand or result of a pass, for one tile.
typedef struct Strand {
  double *at;
  size_t stride;
} Strand;

INLINE double *port_address(const Port *port, const Tile *tile) {
  return tile->bases[port->base] + port->offset;
}
INLINE Strand strand(const Port *port, const Tile *tile) {
  return (Strand){port_address(port, tile), port->stride};
}

INLINE Vector strand_get(Strand x, size_t k) { return vector_load(x.at + k * x.stride); }
INLINE void strand_set(Strand x, size_t k, Vector value) {
  vector_store(x.at + k * x.stride, value);
}

void PER_SET(run_chain)(const Pass *chain, const Tile *tile);

// Runs a pass that is not a chain.
void PER_SET(run_alone)(const Pass *pass, const Tile *tile);

// Computes a node that works on whole vectors.
void PER_SET(run_whole)(const Node *node, const Batch *batch);
