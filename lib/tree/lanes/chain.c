// The fused loops. One template gives a loop for each choice of head, middle and tail, which are
// constants wherever these functions are inlined.
#include "tree/lanes/vector.h"

#define EACH_PARTIAL(j) _Pragma("GCC unroll 4") for (size_t j = 0; (j) < PARTIAL_SUMS; (j)++)

typedef struct Links {
  Head head;
  Middle middle;
  Tail tail;
} Links;

// A chain's operands, with those that are the same throughout the tile already in registers.
typedef struct Operands {
  Strand a, b, c;
  Vector same_a, same_c, lower, upper, one;
  Strand head_target, middle_target; // `at` is NULL if there is none
} Operands;

// A variance's sums are about the row's first element, which keeps them from cancelling.
typedef struct Sums {
  Vector first[PARTIAL_SUMS], second[PARTIAL_SUMS], shift;
} Sums;

_Static_assert(sizeof(Sums) == KEPT_VECTORS * sizeof(Vector), "the plan keeps room for these");

INLINE Vector head_at(Links links, const Operands *in, size_t k) {
  bool same_a = links.head == HEAD_AFFINE || links.head == HEAD_SCALED;
  bool same_c = links.head == HEAD_AFFINE || links.head == HEAD_PRODUCT;
  return vector_multiply_add(same_a ? in->same_a : strand_get(in->a, k), strand_get(in->b, k),
                             same_c ? in->same_c : strand_get(in->c, k));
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

INLINE void add_term(Links links, const Operands *in, Sums *sums, size_t j, Vector x) {
  if (links.tail == TAIL_VARIANCE) x = vector_add_aside(x, -sums->shift, in->one);
  if (links.tail == TAIL_SUM && links.middle != MIDDLE_NONE)
    sums->first[j] = vector_add_aside(x, sums->first[j], in->one);
  else if (links.tail != TAIL_NONE)
    sums->first[j] += x;
  if (links.tail > TAIL_SUM) sums->second[j] = vector_multiply_add(x, x, sums->second[j]);
}

// Elements k to k + count - 1, where count is at most PARTIAL_SUMS.
INLINE void run_elements(Links links, const Operands *in, Sums *sums, size_t k, size_t count) {
  Vector x[PARTIAL_SUMS] = {0};
  EACH_PARTIAL(j) if (j < count) x[j] = head_at(links, in, k + j);
  if (in->head_target.at) EACH_PARTIAL(j) if (j < count) strand_set(in->head_target, k + j, x[j]);
  EACH_PARTIAL(j) x[j] = middle_of(links, in, x[j]);
  if (links.middle != MIDDLE_NONE && in->middle_target.at)
    EACH_PARTIAL(j) if (j < count) strand_set(in->middle_target, k + j, x[j]);
  EACH_PARTIAL(j) if (j < count) add_term(links, in, sums, j, x[j]);
}

INLINE Vector total(const Vector *partial) {
  return (partial[0] + partial[1]) + (partial[2] + partial[3]);
}

INLINE void finish(Links links, const Pass *chain, const Tile *tile, const Sums *sums) {
  Vector sum = total(sums->first);
  Vector second = total(sums->second);
  if (links.tail == TAIL_VARIANCE) {
    double n = (double)(ptrdiff_t)tile->sweep->length;
    second = vector_greatest((Vector){0}, second - sum * sum * (1 / n)) / (n - 1);
    sum += sums->shift * n;
  }
  if (chain->sum.area != AREA_NONE) strand_set(strand(&chain->sum, tile), 0, sum);
  if (links.tail > TAIL_SUM) strand_set(strand(&chain->second_moment, tile), 0, second);
}

INLINE Strand optional_strand(const Port *port, const Tile *tile) {
  return port->area == AREA_NONE ? (Strand){0} : strand(port, tile);
}

INLINE Operands operands_of(Links links, const Pass *chain, const Tile *tile) {
  Operands in = {.a = strand(&chain->operands[0], tile),
                 .b = strand(&chain->operands[1], tile),
                 .c = strand(&chain->operands[2], tile),
                 .one = vector_load(tile->areas[AREA_UNITS]),
                 .head_target = optional_strand(&chain->target, tile)};
  in.same_a = strand_get(in.a, 0);
  in.same_c = strand_get(in.c, 0);
  if (links.middle == MIDDLE_NONE) return in;
  in.lower = strand_get(strand(&chain->limits[0], tile), 0);
  in.upper = strand_get(strand(&chain->limits[1], tile), 0);
  in.middle_target = optional_strand(&chain->middle_target, tile);
  return in;
}

INLINE void run_links(Links links, const Pass *chain, const Tile *tile) {
  const Operands in = operands_of(links, chain, tile);
  size_t length = tile->length;
  Sums sums = {0};
  Sums *kept = links.tail == TAIL_NONE ? NULL : (Sums *)strand(&chain->kept, tile).at;
  if (links.tail != TAIL_NONE && tile->element > 0) {
    EACH_PARTIAL(j) sums.first[j] = kept->first[j], sums.second[j] = kept->second[j];
    sums.shift = kept->shift;
  } else if (links.tail == TAIL_VARIANCE) {
    sums.shift = middle_of(links, &in, head_at(links, &in, 0));
  }
  size_t k = 0;
  for (; k + PARTIAL_SUMS <= length; k += PARTIAL_SUMS)
    run_elements(links, &in, &sums, k, PARTIAL_SUMS);
  for (; k < length; k++) run_elements(links, &in, &sums, k, 1);
  if (links.tail == TAIL_NONE) return;
  if (tile->element + length == tile->sweep->length) {
    finish(links, chain, tile, &sums);
    return;
  }
  EACH_PARTIAL(j) kept->first[j] = sums.first[j], kept->second[j] = sums.second[j];
  kept->shift = sums.shift;
}

// Every chain that the planner makes: a comparison is only ever stored or counted.
#define TAILS_OF_TEST(X, head, middle) X(head, middle, NONE) X(head, middle, SUM)
#define TAILS(X, head, middle)                                                                     \
  TAILS_OF_TEST(X, head, middle) X(head, middle, SQUARES) X(head, middle, VARIANCE)
#define MIDDLES(X, head)                                                                           \
  TAILS(X, head, NONE)                                                                             \
  TAILS(X, head, CLAMP) TAILS_OF_TEST(X, head, LESS) TAILS_OF_TEST(X, head, LESS_EQUAL)            \
      TAILS_OF_TEST(X, head, GREATER) TAILS_OF_TEST(X, head, GREATER_EQUAL)
#define CHAINS(X) MIDDLES(X, AFFINE) MIDDLES(X, SCALED) MIDDLES(X, PRODUCT) MIDDLES(X, GENERAL)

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
