#include "random/steps.h"

#include <float.h>

#include "base/memory.h"
#include "random/lanes.h"
#include "random/rows.h"

// ---- The search --------------------------------------------------------------------------------

typedef struct Target {
  const Family *family;
  const double *parameters;
  double p;
  bool lower_tail, log_p;
} Target;

static bool reaches(const Target *target, double x) {
  double p = target->family->distribution(x, target->parameters, target->lower_tail, target->log_p);
  return target->lower_tail ? p >= target->p : p <= target->p;
}

// Moves p a few roundings back, so that the quantile of a computed step is that step's value.
static double forgive_rounding(double p, bool lower_tail, bool log_p) {
  if (log_p) return p * (1 + (lower_tail ? 2 : -2) * DBL_EPSILON);
  if (lower_tail) return p * (1 - 8 * DBL_EPSILON);
  return 1 - p > 32 * DBL_EPSILON ? p * (1 + 8 * DBL_EPSILON) : p;
}

static double bisect(const Target *target, double short_of, double reaching) {
  for (;;) {
    double middle = floor(short_of / 2 + reaching / 2);
    if (!(middle > short_of && middle < reaching)) return reaching + 0; // never -0
    if (reaches(target, middle))
      reaching = middle;
    else
      short_of = middle;
  }
}

double steps_search(const Family *family, const double *parameters, Support support, double guess,
                    double p, bool lower_tail, bool log_p) {
  double none = log_p ? -INFINITY : 0, all = log_p ? 0 : 1;
  if (!(p >= none && p <= all)) return NAN;
  if (p == (lower_tail ? none : all) || support.lowest == support.highest) return support.lowest;
  if (p == (lower_tail ? all : none)) return support.highest;

  Target target = {family, parameters, forgive_rounding(p, lower_tail, log_p), lower_tail, log_p};
  double x = fmin(fmax(isfinite(guess) ? round(guess) : 0, support.lowest), support.highest);
  bool down = reaches(&target, x);
  for (int doublings = 0;; doublings++) {
    double next = x + ldexp(down ? -1 : 1, doublings);
    if (next < support.lowest) return bisect(&target, support.lowest - 1, x);
    if (next >= support.highest) return bisect(&target, x, support.highest);
    if (isinf(next)) return next;
    if (reaches(&target, next) != down) return bisect(&target, fmin(x, next), fmax(x, next));
    x = next;
  }
}

// ---- The table ---------------------------------------------------------------------------------

// Fewer draws than this do not repay a table's first few exact values.
enum { FEWEST_DRAWS = 24 };

// One draw without a table costs about as much as this many of its steps.
enum { STEPS_PER_DRAW = 8 };

// The table leaves out tails in which this many of the draws are expected to fall.
static const double DRAWS_PER_TAIL = 0.05;

// In the guide, marks a cell that does not lie well within one step.
enum { CONTESTED = STEPS_MAX_CAPACITY };

// More cells make a contested one less likely, but take longer to fill and crowd the cache.
static size_t cells_for(const Steps *steps, size_t draws) {
  size_t wanted = size_max(4 * steps->count, size_min(2 * draws, 4096)), cells = 4;
  while (cells < wanted && cells < steps->capacity / 2) cells *= 2;
  return cells;
}

static void fill_guide(uint16_t *guide, size_t from, size_t to, size_t entry) {
#pragma omp simd
  for (size_t cell = from; cell < to; cell++) guide[cell] = (uint16_t)entry;
}

static void build_guide(Steps *steps, size_t cells) {
  steps->cells = cells;
  size_t cell = 0;
  for (size_t step = 0; step < steps->count; step++) {
    size_t from = size_min(cells, (size_t)((steps->below[step] + STEP_MARGIN) * cells) + 1);
    size_t to = (size_t)(fmax(steps->below[step + 1] - STEP_MARGIN, 0) * cells);
    fill_guide(steps->guide, cell, from, CONTESTED | (step - (step > 0)));
    fill_guide(steps->guide, from, to, step);
    cell = size_max(cell, size_max(from, to));
  }
  fill_guide(steps->guide, cell, cells + 1, CONTESTED | (steps->count - 1));
}

bool steps_build(Steps *steps, const Family *family, const double *parameters, size_t draws) {
  if (draws < FEWEST_DRAWS) return false;
  double tail = DRAWS_PER_TAIL / draws;
  steps->first = family->quantile(tail, parameters, true, false);
  double width = family->quantile(1 - tail, parameters, true, false) - steps->first + 1;
  if (!(width >= 1 && width < size_min(steps->capacity, draws * STEPS_PER_DRAW)) ||
      !is_whole(fabs(steps->first) + 2 * width))
    return false;
  steps->count = (size_t)width;
  steps->below[0] = family->distribution(steps->first - 1, parameters, true, false);
  double mass = family->density(steps->first, parameters, false);
  for (size_t i = 0; i < steps->count; i++) {
    steps->below[i + 1] = steps->below[i] + mass;
    mass *= family->mass_ratio(steps->first + i, parameters);
  }
  build_guide(steps, cells_for(steps, draws));
  return true;
}

// Walks up from a step that is not past u's. Gives NaN if u is off the table or too near a step.
static double climb(const Steps *steps, size_t step, double u) {
  if (!(u < steps->below[steps->count])) return NAN;
  while (u > steps->below[step + 1]) step++;
  bool clear = u - steps->below[step] > STEP_MARGIN && steps->below[step + 1] - u > STEP_MARGIN;
  return clear ? steps->first + step : NAN;
}

void steps_apply(const Steps *steps, const Family *family, const double *parameters,
                 const double *uniforms, double *out, size_t count) {
  const Steps table = *steps; // which writes to `out` cannot change
  for (size_t i = 0; i < count; i++) {
    double u = uniforms[i];
    // As integers, numbers below 0 and NaN are above 1 too.
    int entry = table.guide[lane_bits(u) < lane_bits(1) ? (int)(u * table.cells) : 0];
    out[i] = table.first + entry;
    if (entry < CONTESTED) continue;
    out[i] = climb(steps, entry - CONTESTED, u);
    if (isnan(out[i])) out[i] = family->quantile(u, parameters, true, false);
  }
}

bool steps_sample_by_table(const Family *family, Stream *stream, const double *parameters,
                           double *out, size_t count) {
  enum { CAPACITY = 4096 };
  double below[CAPACITY];
  uint16_t guide[CAPACITY];
  Steps steps = {.below = below, .guide = guide, .capacity = CAPACITY};
  if (!steps_build(&steps, family, parameters, count)) return false;
  stream_uniforms(stream, out, count);
  steps_apply(&steps, family, parameters, out, out, count);
  return true;
}

void steps_sample(const Family *family, Stream *stream, const double *parameters, double *out,
                  size_t count) {
  if (steps_sample_by_table(family, stream, parameters, out, count)) return;
  stream_uniforms(stream, out, count);
  for (size_t i = 0; i < count; i++) out[i] = family->quantile(out[i], parameters, true, false);
}
