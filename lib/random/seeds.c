#include "random/seeds.h"

#include "base/memory.h"
#include "random/lanes.h"
#include "random/rmath.h"

// Each group of rows reads one stream, column after column.
enum { GROUP_ROWS = 8, LAW_COUNT = SEED_EXPONENTIAL + 1 };

// Values handled between one pass and the next, so that they stay in the L1 cache.
enum { CHUNK = 512 };

// Wichura's algorithm AS 241 (Applied Statistics, 1988): one rational function for the centre,
// and one for tails down to exp(-25).
static const double CENTRE_TOP[8] = {
    3.387132872796366608,  133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
    45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727};
static const double CENTRE_BOTTOM[8] = {1,
                                        42.313330701600911252,
                                        687.1870074920579083,
                                        5394.1960214247511077,
                                        21213.794301586595867,
                                        39307.89580009271061,
                                        28729.085735721942674,
                                        5226.495278852854561};
static const double TAIL_TOP[8] = {1.42343711074968357734,   4.6303378461565452959,
                                   5.7694972214606914055,    3.64784832476320460504,
                                   1.27045825245236838258,   0.24178072517745061177,
                                   0.0227238449892691845833, 7.7454501427834140764e-4};
static const double TAIL_BOTTOM[8] = {1,
                                      2.05319162663775882187,
                                      1.6763848301838038494,
                                      0.68976733498510000455,
                                      0.14810397642748007459,
                                      0.0151986665636164571966,
                                      5.475938084995344946e-4,
                                      1.05075007164441684324e-9};
static const double CENTRE_REACH = 0.425, TAIL_END = 1.4e-11;

LANE_FUNCTION double normal_centre(double u) {
  double q = u - 0.5, r = 0.180625 - q * q;
  return q * lane_polynomial(CENTRE_TOP, r) / lane_polynomial(CENTRE_BOTTOM, r);
}

LANE_FUNCTION double normal_tail(double u, double log_tail) {
  double r = sqrt(-log_tail) - 1.6;
  return copysign(lane_polynomial(TAIL_TOP, r) / lane_polynomial(TAIL_BOTTOM, r), u - 0.5);
}

VECTORISED static void normal_chunk(double *values, size_t count) {
  double uniforms[CHUNK], log_tails[CHUNK];
#pragma omp simd
  for (size_t i = 0; i < count; i++) log_tails[i] = lane_log(lane_min(values[i], 1 - values[i]));
  uint64_t beyond = 0;
#pragma omp simd reduction(| : beyond)
  for (size_t i = 0; i < count; i++) {
    double u = uniforms[i] = values[i];
    values[i] =
        lane_select(fabs(u - 0.5) <= CENTRE_REACH, normal_centre(u), normal_tail(u, log_tails[i]));
    beyond |= lane_bits(lane_select(lane_min(u, 1 - u) < TAIL_END, 1, 0));
  }
  for (size_t i = 0; beyond && i < count; i++)
    if (fmin(uniforms[i], 1 - uniforms[i]) < TAIL_END) values[i] = qnorm(uniforms[i], 0, 1, 1, 0);
}

VECTORISED static void to_laplace(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    values[i] = copysign(lane_log(2 * lane_min(values[i], 1 - values[i])), values[i] - 0.5);
}

VECTORISED static void to_exponential(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double rest = 1 - values[i], lost = values[i] - (1 - rest); // which matters for tiny uniforms
    values[i] = lost - lane_log(rest);
  }
}

void seeds_from_uniforms(SeedLaw law, double *values, size_t count) {
  switch (law) {
  case SEED_UNIFORM: break;
  case SEED_LAPLACE: to_laplace(values, count); break;
  case SEED_EXPONENTIAL: to_exponential(values, count); break;
  case SEED_NORMAL:
    for (size_t i = 0; i < count; i += CHUNK) normal_chunk(values + i, size_min(CHUNK, count - i));
  }
}

void seeds_draw(Stream *stream, SeedLaw law, double *out, size_t count) {
  for (size_t i = 0; i < count; i += CHUNK) {
    stream_uniforms(stream, out + i, size_min(CHUNK, count - i));
    seeds_from_uniforms(law, out + i, size_min(CHUNK, count - i));
  }
}

static void fill_group(StreamKey key, SeedLaw law, size_t group, size_t first_column,
                       size_t columns, double *out) {
  key.words[1] += group * LAW_COUNT + law;
  stream_uniforms_at(key, first_column * GROUP_ROWS, out, columns * GROUP_ROWS);
}

// A block that is not one whole group picks its rows from the one or two groups that it meets.
static void fill_part(StreamKey key, SeedLaw law, SeedBlock block, double *out) {
  double group[CHUNK];
  for (size_t row = 0; row < block.rows; row++) {
    size_t place = block.first_row + row, lane = place % GROUP_ROWS;
    if (row == 0 || lane == 0)
      fill_group(key, law, place / GROUP_ROWS, block.first_column, block.columns, group);
    for (size_t column = 0; column < block.columns; column++)
      out[column * block.rows + row] = group[column * GROUP_ROWS + lane];
  }
}

void seeds_fill(StreamKey key, SeedLaw law, SeedBlock block, double *out) {
  bool whole = block.rows == GROUP_ROWS && block.first_row % GROUP_ROWS == 0;
  SeedBlock part = block;
  for (size_t done = 0; done < block.columns; done += part.columns) {
    part.first_column = block.first_column + done;
    part.columns = size_min(CHUNK / GROUP_ROWS, block.columns - done);
    double *values = out + done * block.rows;
    if (whole)
      fill_group(key, law, block.first_row / GROUP_ROWS, part.first_column, part.columns, values);
    else
      fill_part(key, law, part, values);
    seeds_from_uniforms(law, values, part.columns * block.rows);
  }
}
