// Built with -O3 -march=native -ffast-math. Every size is a constant, a tile's rows fill the vector
// lanes, and its sums stay in registers.
#include "fused.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))
#define EACH_TILE(first) for (size_t first = 0; (first) < FUSED_ROWS; (first) += FUSED_TILE)
#define EACH_LANE(i) for (size_t i = 0; (i) < FUSED_TILE; (i)++)

typedef double Tile[FUSED_TILE];
typedef double Cloud[FUSED_ROWS];
typedef double Square[FUSED_MOST_RELEASES][FUSED_MOST_RELEASES];

INLINE double clamp(double x, double lower, double upper) { return fmin(fmax(x, lower), upper); }

INLINE const Tile *tile_at(const double *seeds, size_t first_row, size_t columns) {
  return (const Tile *)__builtin_assume_aligned(seeds + first_row * columns, 64);
}

// ---- The depth ---------------------------------------------------------------------------------

// The Cholesky factor of the scatter of all members, with its diagonal inverted.
INLINE void factor_scatter(size_t d, Cloud *cloud, const double *observed, double *mean,
                           Square factor) {
#pragma GCC unroll 5
  for (size_t a = 0; a < d; a++) {
    double sum = observed[a];
    for (size_t i = 0; i < FUSED_ROWS; i++) sum += cloud[a][i];
    mean[a] = sum / (FUSED_ROWS + 1);
#pragma GCC unroll 5
    for (size_t b = 0; b <= a; b++) {
      double scatter = (observed[a] - mean[a]) * (observed[b] - mean[b]);
      for (size_t i = 0; i < FUSED_ROWS; i++)
        scatter += (cloud[a][i] - mean[a]) * (cloud[b][i] - mean[b]);
      for (size_t k = 0; k < b; k++) scatter -= factor[a][k] * factor[b][k];
      factor[a][b] = a == b ? 1 / sqrt(scatter) : scatter * factor[b][b];
    }
  }
}

INLINE double distance(size_t d, const double *x, size_t step, const double *mean, Square factor) {
  double z[FUSED_MOST_RELEASES];
  double total = 0;
#pragma GCC unroll 5
  for (size_t a = 0; a < d; a++) {
    z[a] = x[a * step] - mean[a];
#pragma GCC unroll 5
    for (size_t k = 0; k < a; k++) z[a] -= factor[a][k] * z[k];
    z[a] *= factor[a][a];
    total += z[a] * z[a];
  }
  return total;
}

INLINE int count_farther(size_t d, Cloud *cloud, const double *observed) {
  double mean[FUSED_MOST_RELEASES];
  Square factor;
  factor_scatter(d, cloud, observed, mean, factor);
  double own = distance(d, observed, 1, mean, factor);
  long count = 0;
  for (size_t i = 0; i < FUSED_ROWS; i++)
    count += distance(d, (const double *)cloud + i, FUSED_ROWS, mean, factor) >= own;
  return (int)count;
}

// ---- The models --------------------------------------------------------------------------------

// A noisy mean and variance of n values, each `shape(location + scale * seed)`.
INLINE int noisy_moments(const double *seeds, size_t n, double location, double scale,
                         double (*shape)(double), double mean_noise, double variance_noise,
                         const double *observed, Cloud *restrict cloud) {
  EACH_TILE(first) {
    const Tile *u = tile_at(seeds, first, n + 2);
    Tile sum = {0};
    Tile squares = {0};
    for (size_t k = 0; k < n; k++) {
      EACH_LANE(i) {
        double x = shape(location + scale * u[k][i]);
        sum[i] += x;
        squares[i] += x * x;
      }
    }
    EACH_LANE(i) {
      cloud[0][first + i] = sum[i] / n + mean_noise * u[n][i];
      cloud[1][first + i] =
          (squares[i] - sum[i] * sum[i] / n) / (n - 1) + variance_noise * u[n + 1][i];
    }
  }
  return count_farther(2, cloud, observed);
}

INLINE double within_3(double x) { return clamp(x, -3, 3); }
INLINE double from_0_to_3(double x) { return clamp(x, 0, 3); }

// exp(x) = 2^k exp(r), where |r| <= log(2) / 2, to 14 digits. A library's call would push the sums
// out of the registers. The model's bounds keep 2^k in range.
INLINE double income(double x) {
  static const double TAYLOR[] = {
      1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
      1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1,          1};
  double k = rint(x * M_LOG2E);
  double r = x - k * M_LN2;
  double series = TAYLOR[0];
#pragma GCC unroll 12
  for (size_t i = 1; i < 12; i++) series = series * r + TAYLOR[i];
  union {
    long bits;
    double number;
  } power = {((long)k + 1023) << 52};
  return fmin(series * power.number, 10);
}

static int dp_normal(const double *seeds, const double *theta, const double *observed,
                     Cloud *cloud) {
  return noisy_moments(seeds, 50, theta[0], sqrt(theta[1]), within_3, 0.06, 0.36, observed, cloud);
}

static int gdp_normal(const double *seeds, const double *theta, const double *observed,
                      Cloud *cloud) {
  return noisy_moments(seeds, 100, theta[0], theta[1], from_0_to_3, 0.03, 0.09, observed, cloud);
}

static int incomes(const double *seeds, const double *theta, const double *observed, Cloud *cloud) {
  return noisy_moments(seeds, 200, theta[0], theta[1], income, 0.05, 0.5, observed, cloud);
}

static int linear(const double *seeds, const double *theta, const double *observed,
                  Cloud *restrict cloud) {
  const size_t n = 200;
  EACH_TILE(first) {
    const Tile *u = tile_at(seeds, first, 2 * n + 5);
    // Five sums for each of a whole tile's rows would not fit in the registers.
    for (size_t part = 0; part < FUSED_TILE; part += 8) {
      double sums[5][8] = {{0}};
      for (size_t k = 0; k < n; k++) {
#pragma omp simd
        for (size_t i = 0; i < 8; i++) {
          double x = theta[2] + theta[3] * u[k][part + i];
          double y = theta[1] + theta[0] * x + theta[4] * u[n + k][part + i];
          double a = clamp(x, -2, 2);
          double b = clamp(y, -2, 2);
          sums[0][i] += a;
          sums[1][i] += b;
          sums[2][i] += a * a;
          sums[3][i] += b * b;
          sums[4][i] += clamp(x * y, -4, 4);
        }
      }
      for (size_t j = 0; j < 5; j++)
        for (size_t i = 0; i < 8; i++)
          cloud[j][first + part + i] =
              (sums[j][i] + sqrt(5) * (j < 4 ? 4 : 8) * u[2 * n + j][part + i]) / n;
    }
  }
  return count_farther(5, cloud, observed);
}

// Like the model as it is written, this visits every record, whatever the count.
static int masked(const double *seeds, const double *theta, const double *observed,
                  Cloud *restrict cloud) {
  const size_t most = 200;
  EACH_TILE(first) {
    const Tile *u = tile_at(seeds, first, most + 2);
    Tile sum = {0};
    for (size_t k = 0; k < most; k++) {
      double weight = (double)k < theta[1];
      EACH_LANE(i) sum[i] += weight * within_3(theta[0] + u[k][i]);
    }
    EACH_LANE(i) {
      cloud[0][first + i] = sum[i] + 3 * u[most][i];
      cloud[1][first + i] = theta[1] + u[most + 1][i];
    }
  }
  return count_farther(2, cloud, observed);
}

static int thresholds(const double *seeds, const double *theta, const double *observed,
                      Cloud *restrict cloud) {
  const size_t n = 200;
  EACH_TILE(first) {
    const Tile *u = tile_at(seeds, first, n + 2);
    long over_0[FUSED_TILE] = {0};
    long over_1[FUSED_TILE] = {0};
    for (size_t k = 0; k < n; k++) {
      EACH_LANE(i) {
        double x = theta[0] + theta[1] * u[k][i];
        over_0[i] += x > 0;
        over_1[i] += x > 1;
      }
    }
    EACH_LANE(i) {
      cloud[0][first + i] = over_0[i] + 2 * u[n][i];
      cloud[1][first + i] = over_1[i] + 2 * u[n + 1][i];
    }
  }
  return count_farther(2, cloud, observed);
}

const FusedModel FUSED_MODELS[] = {
    {"gdp_normal", 2, {1, 1}, gdp_normal},
    {"linear", 5, {0.4, -0.5, 0.5, 1, 0.5}, linear},
    {"dp_normal", 2, {1, 1.5}, dp_normal},
    {"masked", 2, {0.5, 150}, masked},
    {"thresholds", 2, {0.5, 1}, thresholds},
    {"incomes", 2, {0.5, 1}, incomes},
    {0},
};
