// The fused loops. One template gives a loop for each choice of head, middle and tail, which are
// constants wherever these functions are inlined.
#include "tree/lanes/vector.h"

#define EACH(j, count) _Pragma("GCC unroll 4") for (size_t j = 0; (j) < (count); (j)++)

typedef struct Links {
  Head head;
  Middle middle;
  Tail tail;
} Links;

// A chain's operands, with those that are the same throughout the tile already in registers.
typedef struct Operands {
  const Vector *a, *b, *c, *e;
  Vector same_a, same_c, same_d, lower, upper, one;
  Vector *head_target, *middle_target; // NULL where nothing is stored
} Operands;

// A variance's sums are about the row's first element, which keeps them from cancelling.
typedef struct Sums {
  Vector first[PARTIAL_SUMS], second[PARTIAL_SUMS], shift;
} Sums;

_Static_assert(sizeof(Sums) == KEPT_VECTORS * sizeof(Vector), "the plan keeps room for these");

// About the first element, at least 1 / n of the squares is scatter, unless all elements are equal.
static const double CANCELLED = 1e-11;

INLINE Vector head_at(Links links, const Operands *in, size_t k) {
  switch (links.head) {
  case HEAD_AFFINE: return vector_multiply_add(in->same_a, in->b[k], in->same_c);
  case HEAD_SCALED: return vector_multiply_add(in->same_a, in->b[k], in->c[k]);
  case HEAD_PRODUCT: return vector_multiply_add(in->a[k], in->b[k], in->same_c);
  case HEAD_GENERAL: return vector_multiply_add(in->a[k], in->b[k], in->c[k]);
  default:
    return vector_multiply_add(in->same_a, in->b[k],
                               vector_multiply_add(in->same_d, in->e[k], in->same_c));
  }
}

INLINE Vector middle_of(Links links, const Operands *in, Vector x) {
  switch (links.middle) {
  case MIDDLE_CLAMP: return vector_least(in->upper, vector_greatest(in->lower, x));
  case MIDDLE_LESS: return is_less(x, in->lower);
  case MIDDLE_LESS_EQUAL: return is_at_most(x, in->lower);
  case MIDDLE_GREATER: return is_less(in->lower, x);
  case MIDDLE_GREATER_EQUAL: return is_at_most(in->lower, x);
  default: return x;
  }
}

// Counting needs only the comparison's mask. The sum of squares is NaN exactly if an element is.
INLINE void count_term(Links links, const Operands *in, Sums *sums, size_t j, Vector x) {
  Mask holds = links.middle == MIDDLE_LESS         ? x < in->lower
               : links.middle == MIDDLE_LESS_EQUAL ? x <= in->lower
               : links.middle == MIDDLE_GREATER    ? x > in->lower
                                                   : x >= in->lower;
  sums->first[j] += (Vector)(holds & (Mask)in->one);
  sums->second[j] = vector_multiply_add(x, x, sums->second[j]);
}

INLINE void add_term(Links links, const Operands *in, Sums *sums, size_t j, Vector x) {
  if (links.tail == TAIL_VARIANCE) x = vector_add_aside(x, -sums->shift, in->one);
  if (links.tail == TAIL_SUM && links.middle == MIDDLE_CLAMP && j % 2 == 0)
    sums->first[j] = vector_add_aside(x, sums->first[j], in->one);
  else
    sums->first[j] += x;
  if (links.tail != TAIL_SUM) sums->second[j] = vector_multiply_add(x, x, sums->second[j]);
}

// Elements k to k + count - 1, where count is at most PARTIAL_SUMS.
INLINE void run_elements(Links links, const Operands *in, Sums *sums, size_t k, size_t count) {
  Vector x[PARTIAL_SUMS] = {0};
  EACH(j, count) x[j] = head_at(links, in, k + j);
  if (in->head_target) EACH(j, count) in->head_target[k + j] = x[j];
  if (in->middle_target) EACH(j, count) in->middle_target[k + j] = middle_of(links, in, x[j]);
  if (links.tail == TAIL_NONE) return;
  if (links.middle >= MIDDLE_LESS)
    EACH(j, count) count_term(links, in, sums, j, x[j]);
  else
    EACH(j, count) add_term(links, in, sums, j, middle_of(links, in, x[j]));
}

INLINE void run_span(Links links, const Operands *in, Sums *sums, size_t length) {
  size_t k = 0;
  for (; k + PARTIAL_SUMS <= length; k += PARTIAL_SUMS)
    run_elements(links, in, sums, k, PARTIAL_SUMS);
  for (; k < length; k++) run_elements(links, in, sums, k, 1);
}

// Where no element is stored, a variance's shift can come off the constant term and the clamp's
// bounds, instead of off each element.
INLINE bool shifts_for_free(Links links, const Operands *in) {
  return links.tail == TAIL_VARIANCE && links.head == HEAD_AFFINE && !in->head_target &&
         !in->middle_target;
}

INLINE void run_shifted(Links links, Operands in, Sums *sums, size_t length) {
  in.same_c -= sums->shift;
  in.lower -= sums->shift;
  in.upper -= sums->shift;
  in.head_target = in.middle_target = NULL;
  run_span((Links){links.head, links.middle, TAIL_SQUARES}, &in, sums, length);
}

INLINE Vector total(const Vector *partial) {
  return (partial[0] + partial[1]) + (partial[2] + partial[3]);
}

INLINE Vector *vectors_at(const Port *port, const Tile *tile) {
  return (Vector *)port_address(port, tile);
}

INLINE Vector *target_at(const Port *port, const Tile *tile) {
  return port->base == NO_BASE ? NULL : vectors_at(port, tile);
}

INLINE void finish(Links links, const Pass *chain, const Tile *tile, const Sums *sums) {
  Vector sum = total(sums->first);
  Vector second = total(sums->second);
  if (links.middle >= MIDDLE_LESS) {
    Mask spoilt = vector_is_nan(second) | vector_is_nan(*vectors_at(&chain->limits[0], tile));
    sum = vector_blend(spoilt, vector_splat(NAN), sum);
  }
  if (links.tail == TAIL_VARIANCE) {
    double n = (double)(ptrdiff_t)tile->sweep->length;
    Vector scatter = second - sum * sum * (1 / n);
    second = vector_blend(scatter < CANCELLED * second, (Vector){0}, scatter) / (n - 1);
    sum += sums->shift * n;
  }
  if (chain->sum.base != NO_BASE) *vectors_at(&chain->sum, tile) = sum;
  if (links.tail > TAIL_SUM) *vectors_at(&chain->second_moment, tile) = second;
}

INLINE Operands operands_of(Links links, const Pass *chain, const Tile *tile) {
  Operands in = {.a = vectors_at(&chain->operands[0], tile),
                 .b = vectors_at(&chain->operands[1], tile),
                 .c = vectors_at(&chain->operands[2], tile),
                 .one = vector_load(tile->bases[base_of(AREA_UNITS, false)]),
                 .head_target = target_at(&chain->target, tile)};
  in.same_a = *in.a;
  in.same_c = *in.c;
  if (links.head == HEAD_NESTED) {
    in.same_d = *vectors_at(&chain->operands[3], tile);
    in.e = vectors_at(&chain->operands[4], tile);
  }
  if (links.middle == MIDDLE_NONE) return in;
  in.lower = *vectors_at(&chain->limits[0], tile);
  in.upper = *vectors_at(&chain->limits[1], tile);
  in.middle_target = target_at(&chain->middle_target, tile);
  return in;
}

INLINE void run_links(Links links, const Pass *chain, const Tile *tile) {
  const Operands in = operands_of(links, chain, tile);
  size_t length = tile->length;
  Sums sums;
  EACH(j, PARTIAL_SUMS) sums.first[j] = sums.second[j] = sums.shift = (Vector){0};
  Sums *kept = links.tail == TAIL_NONE ? NULL : (Sums *)port_address(&chain->kept, tile);
  if (links.tail != TAIL_NONE && tile->element > 0) {
    EACH(j, PARTIAL_SUMS) sums.first[j] = kept->first[j], sums.second[j] = kept->second[j];
    sums.shift = kept->shift;
  } else if (links.tail == TAIL_VARIANCE) {
    sums.shift = middle_of(links, &in, head_at(links, &in, 0));
  }
  if (shifts_for_free(links, &in))
    run_shifted(links, in, &sums, length);
  else
    run_span(links, &in, &sums, length);
  if (links.tail == TAIL_NONE) return;
  if (tile->element + length == tile->sweep->length) {
    finish(links, chain, tile, &sums);
    return;
  }
  EACH(j, PARTIAL_SUMS) kept->first[j] = sums.first[j], kept->second[j] = sums.second[j];
  kept->shift = sums.shift;
}

// Every chain that the planner makes: a comparison is only ever stored or counted.
#define TAILS_OF_TEST(X, head, middle) X(head, middle, NONE) X(head, middle, SUM)
#define TAILS(X, head, middle)                                                                     \
  TAILS_OF_TEST(X, head, middle) X(head, middle, SQUARES) X(head, middle, VARIANCE)
#define MIDDLES(X, head)                                                                           \
  TAILS(X, head, NONE)                                                                             \
  TAILS(X, head, CLAMP)                                                                            \
  TAILS_OF_TEST(X, head, LESS)                                                                     \
  TAILS_OF_TEST(X, head, LESS_EQUAL)                                                               \
  TAILS_OF_TEST(X, head, GREATER) TAILS_OF_TEST(X, head, GREATER_EQUAL)
#define CHAINS(X)                                                                                  \
  MIDDLES(X, AFFINE) MIDDLES(X, SCALED) MIDDLES(X, PRODUCT) MIDDLES(X, GENERAL) MIDDLES(X, NESTED)

#define DEFINE_LOOP(head, middle, tail)                                                            \
  static void loop_##head##_##middle##_##tail(const Pass *chain, const Tile *tile) {               \
    run_links((Links){HEAD_##head, MIDDLE_##middle, TAIL_##tail}, chain, tile);                    \
  }
CHAINS(DEFINE_LOOP)

typedef void Loop(const Pass *chain, const Tile *tile);

#define LOOP_ENTRY(head, middle, tail)                                                             \
  [HEAD_##head][MIDDLE_##middle][TAIL_##tail] = loop_##head##_##middle##_##tail,
static Loop *const LOOPS[][MIDDLE_GREATER_EQUAL + 1][TAIL_VARIANCE + 1] = {CHAINS(LOOP_ENTRY)};

void PER_SET(run_chain)(const Pass *chain, const Tile *tile) {
  LOOPS[chain->head][chain->middle][chain->tail](chain, tile);
}
