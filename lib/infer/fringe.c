// The penalty is a member's 16th power over the sum of the other members' on its side. That is tiny
// for all but the outermost, continuous in the members, and needs no sorting.
#include "infer/fringe.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"

// The penalty's weight is the plain one for a symmetric coordinate, where it shuts out about one
// outermost member in 50. On the short side it rises to the other between the two skewnesses.
static const double PLAIN_WEIGHT = 0.15, SHORT_WEIGHT = 3, SLIGHT_SKEW = 0.25, CLEAR_SKEW = 0.55;
// The other members' sum is never taken for less than this, so that a side which holds few members
// does not condemn them. It is the 16th power of 1.3 standard deviations.
static const double LEAST_SUM = 66;
// Keeps the penalty finite where one member's power is nearly the whole sum.
static const double OWN_SHARE = 0.998;

// The 16th power of x, with its sign.
#define SIGNED_POWER(power, x)                                                                     \
  Lanes power##_2 = (x) * (x), power##_4 = power##_2 * power##_2;                                  \
  Lanes power = power##_4 * power##_4 * power##_4 * power##_2 * (x)*LANES_ABS(x)

static double weight_for(double skewness) {
  double share = clamped((skewness - SLIGHT_SKEW) / (CLEAR_SKEW - SLIGHT_SKEW), 0, 1);
  return PLAIN_WEIGHT + (SHORT_WEIGHT - PLAIN_WEIGHT) * share * share;
}

VECTORISED void fringe_add_penalty(const double *coordinate, const Cloud *cloud, double *scores) {
  double members = (double)cloud->members;
  double scale = sqrt(members / lanes_dot(coordinate, coordinate, cloud->stride));
  if (!isfinite(scale)) return;
  Lanes cubes = {0}, highs = {0}, lows = {0};
  for (size_t i = 0; i < cloud->stride; i += LANES) {
    Lanes x = *(const Lanes *)&coordinate[i] * scale;
    SIGNED_POWER(power, x);
    cubes += x * x * x;
    highs += LANES_POSITIVE_PART(power);
    lows += LANES_POSITIVE_PART(-power);
  }
  double skewness = LANES_SUM(cubes) / members;
  double high_weight = weight_for(-skewness), high_sum = LANES_SUM(highs) + LEAST_SUM;
  double low_weight = weight_for(skewness), low_sum = LANES_SUM(lows) + LEAST_SUM;
  for (size_t i = 0; i < cloud->stride; i += LANES) {
    Lanes x = *(const Lanes *)&coordinate[i] * scale;
    SIGNED_POWER(power, x);
    Lanes high = LANES_POSITIVE_PART(power) * (1 / high_sum),
          low = LANES_POSITIVE_PART(-power) * (1 / low_sum);
    *(Lanes *)&scores[i] +=
        (high_weight * high + low_weight * low) / (1 - OWN_SHARE * (high + low));
  }
}
