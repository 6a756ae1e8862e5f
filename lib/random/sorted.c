// The unit interval is cut into equal cells. The cells' counts are multinomial, and given its
// count a cell holds independent uniforms, so any cell can be drawn again on its own and nothing
// has to be sorted. A query adds part of one cell to the sums over the cells below it.
#include "random/sorted.h"

#include "base/memory.h"
#include "random/family.h"
#include "random/lanes.h"

enum { LANES = 8, BATCH = 512, POWERS = SORTED_MAX_DEGREE + 1 };

struct SortedSample {
  StreamKey key;
  SeedLaw law;
  size_t cells, powers;
  double sums[]; // for each cell and for the end, the sums over all cells before it
};

// Cells of about sqrt(size) / 2 variates balance the memory against the time of a query.
static size_t cells_for(size_t size) {
  return size_max(1, (size_t)(size / fmax(2 * STREAM_BLOCK, sqrt(size) / 2)));
}

// Each lane has its own sums, so that the order of additions is the same on every machine.
VECTORISED static void add_powers(const double *values, size_t count, double threshold,
                                  double sums[POWERS]) {
  double lanes[POWERS][LANES] = {{0}};
  for (size_t i = 0; i < count; i += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      bool below = values[i + lane] < threshold;
      double z = lane_select(below, values[i + lane], 0), square = z * z;
      lanes[0][lane] += lane_select(below, 1, 0);
      lanes[1][lane] += z;
      lanes[2][lane] += square;
      lanes[3][lane] += square * z;
      lanes[4][lane] += square * square;
    }
  }
  for (size_t k = 0; k < POWERS; k++)
    for (size_t lane = 0; lane < LANES; lane++) sums[k] += lanes[k][lane];
}

static void add_cell(const SortedSample *sample, size_t cell, size_t count, double threshold,
                     double sums[POWERS]) {
  double values[BATCH], width = 1.0 / sample->cells;
  for (size_t done = 0; done < count; done += BATCH) {
    size_t batch = size_min(BATCH, count - done), padded = size_round_up(batch, STREAM_BLOCK);
    stream_uniforms_at(sample->key, ((uint64_t)cell << 32) + done, values, padded);
    lanes_affine(cell * width, width, values, padded);
    // Rounding must not carry a uniform to 1, whose variate is infinite.
    for (size_t i = 0; cell + 1 == sample->cells && i < padded; i++)
      values[i] = fmin(values[i], 1 - 0x1p-53);
    seeds_from_uniforms(sample->law, values, padded);
    for (size_t i = batch; i < padded; i++) values[i] = INFINITY;
    add_powers(values, padded, threshold, sums);
  }
}

// The running sums are compensated (Kahan), so each checkpoint is right to its last digits.
static void fill_checkpoints(SortedSample *sample, Stream *counts, size_t size) {
  const Family *binomial = family_get(FAMILY_BINOMIAL);
  double lost[POWERS] = {0};
  for (size_t cell = 0; cell < sample->cells; cell++) {
    double *before = sample->sums + cell * sample->powers, *after = before + sample->powers;
    double left[] = {size - before[0], 1.0 / (sample->cells - cell)}, own[POWERS] = {0};
    double count = binomial->quantile(stream_uniform(counts), left, true, false);
    add_cell(sample, cell, (size_t)count, INFINITY, own);
    for (size_t k = 0; k < sample->powers; k++) {
      double term = own[k] + lost[k];
      after[k] = before[k] + term;
      lost[k] = term - (after[k] - before[k]);
    }
  }
}

SortedSample *sorted_sample_create(StreamKey key, SeedLaw law, size_t size, size_t degree,
                                   Error *error) {
  size_t cells = cells_for(size), powers = degree + 1;
  SortedSample *sample =
      memory_zeroed(1, sizeof *sample + (cells + 1) * powers * sizeof(double), error);
  if (!sample) return NULL;
  *sample = (SortedSample){stream_key_child(key, 0), law, cells, powers};
  Stream counts;
  stream_start(&counts, stream_key_child(key, 1));
  fill_checkpoints(sample, &counts, size);
  return sample;
}

static double share_below(SeedLaw law, double threshold) {
  static const FamilyId FAMILY_OF[] = {[SEED_UNIFORM] = FAMILY_UNIFORM,
                                       [SEED_NORMAL] = FAMILY_NORMAL,
                                       [SEED_LAPLACE] = FAMILY_LAPLACE,
                                       [SEED_EXPONENTIAL] = FAMILY_EXPONENTIAL};
  double standard[] = {law == SEED_EXPONENTIAL, 1};
  return family_get(FAMILY_OF[law])->distribution(threshold, standard, true, false);
}

void sorted_sample_sums_below(const SortedSample *sample, double threshold, double *sums) {
  double share = isnan(threshold) ? 0 : share_below(sample->law, threshold), part[POWERS] = {0};
  size_t cell = (size_t)(share * sample->cells);
  const double *before = sample->sums + cell * sample->powers;
  if (share > 0 && cell < sample->cells)
    add_cell(sample, cell, (size_t)(before[sample->powers] - before[0]), threshold, part);
  for (size_t k = 0; k < sample->powers; k++) sums[k] = before[k] + part[k];
}

void sorted_sample_free(SortedSample *sample) { free(sample); }
