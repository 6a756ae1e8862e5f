// A Kronecker sequence: the fractions of the multiples of the primes' square roots. Half of its
// points are spread evenly. In the rest a parameter may be spread over orders of magnitude instead,
// toward 0 or toward a bound.
#include "infer/spread.h"

#include <math.h>

#include "infer/matrix.h"

static const int PRIMES[2 * INFER_MAX_PARAMETERS] = {
    2,   3,   5,   7,   11,  13,  17,  19,  23,  29,  31,  37,  41,  43,  47,  53,
    59,  61,  67,  71,  73,  79,  83,  89,  97,  101, 103, 107, 109, 113, 127, 131,
    137, 139, 149, 151, 157, 163, 167, 173, 179, 181, 191, 193, 197, 199, 211, 223,
    227, 229, 233, 239, 241, 251, 257, 263, 269, 271, 277, 281, 283, 293, 307, 311};

// The orders of magnitude that are covered below a finite width, and on either side of 1.
static const double DECADES = 12;

static double fraction(size_t index, size_t dimension) {
  double multiple = 0.5 + (double)index * sqrt(PRIMES[dimension]);
  return multiple - floor(multiple);
}

// From 1 down through the decades as `share` goes from 0 to 1, dwelling on the first few.
static double dwindle(double share) { return pow(10, -DECADES * share * share); }

static double unbounded(double lower, double upper, double share, bool wide) {
  bool open_below = lower<-REGION_FAR, open_above = upper> REGION_FAR;
  double sign = open_above ? 1 : -1, origin = open_above ? lower : upper;
  if ((open_below && open_above) || sign * origin < 0) {
    sign = share < 0.5 ? -1 : 1;
    share = fabs(2 * share - 1);
    double bound = sign < 0 ? lower : upper;
    if (fabs(bound) < REGION_FAR) return bound * (wide ? dwindle(share) : share);
    origin = 0;
  }
  double centred = 2 * share - 1;
  return origin + sign * pow(10, wide ? DECADES * centred * fabs(centred) : 1.5 * centred);
}

static double by_magnitude(double lower, double upper, double share) {
  if (upper <= 0) return -by_magnitude(-upper, -lower, 1 - share);
  if (lower > 0) return exp(log(lower) + share * (log(upper) - log(lower)));
  if (lower == 0) return upper * dwindle(1 - share);
  return share < 0.5 ? lower * dwindle(2 * share) : upper * dwindle(2 - 2 * share);
}

// `style` is below 0 for an even spread, and otherwise a fraction that chooses among the ways.
static double place(double lower, double upper, double share, double style) {
  if (lower < -REGION_FAR || upper > REGION_FAR)
    return unbounded(lower, upper, share, style >= 0.2);
  if (style < 0.2) return lower + share * (upper - lower);
  if (style < 0.8) return by_magnitude(lower, upper, share);
  return share < 0.5 ? lower + (upper - lower) * dwindle(1 - 2 * share) / 8
                     : upper - (upper - lower) * dwindle(2 * share - 1) / 8;
}

Point spread_point(const Problem *problem, const Region *region, size_t index) {
  Point theta = region->lower;
  size_t free = region_free_count(region, problem->parameter_count), dimension = 0;
  for (size_t j = 0; j < problem->parameter_count; j++) {
    if (!region_frees(region, j)) continue;
    double lower = region->lower.at[j], upper = region->upper.at[j];
    double style = index % 2 ? fraction(index / 2, free + dimension) : -1;
    double share = fraction(index / 2 + index % 2 * 1000, dimension++);
    bool integer = problem->parameters[j].integer;
    double value = integer && style < 0 ? place(lower - 0.5, upper + 0.5, share, style)
                                        : place(lower, upper, share, style);
    theta.at[j] = clamped(integer ? round(value) : value, lower, upper);
  }
  return theta;
}
