#include "laws.h"
#include "random/lanes.h"
#include "random/sorted.h"

#include <Random123/philox.h>

static const Law STANDARD[] = {[SEED_UNIFORM] = {"uniform", {0, 1}},
                               [SEED_NORMAL] = {"normal", {0, 1}},
                               [SEED_LAPLACE] = {"laplace", {0, 1}},
                               [SEED_EXPONENTIAL] = {"exponential", {1}}};

static void streams_are_philox(void **state) {
  (void)state;
  double values[100];
  uint64_t first = 0xffffffffULL - 20;
  stream_uniforms_at((StreamKey){{0x8000000290000001, 0xa0000004b0000003}}, 2 * first, values, 100);
  for (uint64_t i = 0; i < 100; i++) {
    philox4x32_ctr_t counter = {
        {(uint32_t)(first + i / 2), (uint32_t)((first + i / 2) >> 32), 0xb0000003, 0xa0000004}};
    philox4x32_ctr_t out = philox4x32(counter, ((philox4x32_key_t){{0x90000001, 0x80000002}}));
    uint64_t cell = (out.v[i % 2 * 2] | (uint64_t)out.v[i % 2 * 2 + 1] << 32) >> 12;
    assert_true(values[i] == (cell + 0.5) * 0x1p-52);
  }
}

static void bulk_and_single_draws_agree(void **state) {
  (void)state;
  Stream bulk = seeded_stream(1), single = bulk;
  double values[100];
  for (size_t count = 0; count < 100; count++) {
    stream_uniforms(&bulk, values, count);
    for (size_t i = 0; i < count; i++) assert_true(values[i] == stream_uniform(&single));
  }
}

static void related_streams_are_independent(void **state) {
  (void)state;
  enum { COUNT = 3000 };
  double gaps[3][COUNT];
  Stream parent = seeded_stream(2), child;
  for (size_t i = 0; i < COUNT; i++) {
    StreamKey keys[] = {stream_key(i + 1), stream_key(i), stream_key_child(parent.key, i + 1),
                        stream_split(&parent)};
    double last = 0;
    for (size_t j = 0; j < COUNT_OF(keys); j++) {
      stream_start(&child, keys[j]);
      double u = stream_uniform(&child);
      if (j > 0) gaps[j - 1][i] = fmod(1 + u - last, 1);
      last = u;
    }
  }
  for (size_t j = 0; j < 3; j++) assert_follows(STANDARD[SEED_UNIFORM], gaps[j], COUNT);
}

static void lane_functions_match_libm(void **state) {
  (void)state;
  for (int i = 0; i < 14000; i++) {
    double x = i * 0.1001 - 740, near_one = 1 + x / 1500;
    assert_relatively_near((Law){"exp", {x}}, lane_exp(x), exp(x), 1e-15);
    assert_relatively_near((Law){"log", {exp(x)}}, lane_log(exp(x)), log(exp(x)), 2e-15);
    assert_relatively_near((Law){"log", {near_one}}, lane_log(near_one), log(near_one), 2e-15);
  }
  assert_true(lane_exp(INFINITY) == INFINITY && lane_exp(-INFINITY) == 0 &&
              lane_log(0) == -INFINITY);
}

static void transforms_are_quantile_functions(void **state) {
  (void)state;
  enum { COUNT = 1001 };
  double uniforms[COUNT], values[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    uniforms[i] = i % 2 ? 1 / (1 + exp(i * 0.08 - 40)) : i / 1000.0;
  for (SeedLaw law = 0; law < COUNT_OF(STANDARD); law++) {
    memcpy(values, uniforms, sizeof values);
    seeds_from_uniforms(law, values, COUNT);
    const Family *family = family_named(STANDARD[law].name);
    for (size_t i = 0; i < COUNT; i++)
      assert_relatively_near(STANDARD[law], values[i],
                             family->quantile(uniforms[i], STANDARD[law].at, true, false), 1e-13);
  }
}

static void a_seed_depends_only_on_its_place(void **state) {
  (void)state;
  enum { COLUMNS = 500, GROUP = 8 * COLUMNS };
  static double whole[2 * GROUP], part[GROUP];
  StreamKey key = stream_key(3);
  for (SeedLaw law = 0; law < COUNT_OF(STANDARD); law++) {
    seeds_fill(key, law, (SeedBlock){0, 8, 0, COLUMNS}, whole);
    seeds_fill(key, law, (SeedBlock){8, 8, 0, COLUMNS}, whole + GROUP);
    for (size_t rows = 1; rows <= 8; rows++) {
      seeds_fill(key, law, (SeedBlock){5, rows, rows, 70}, part);
      for (size_t i = 0; i < rows * 70; i++) {
        size_t row = 5 + i % rows, column = rows + i / rows;
        assert_true(part[i] == whole[row / 8 * GROUP + column * 8 + row % 8]);
      }
    }
    assert_follows(STANDARD[law], whole, COUNT_OF(whole));
  }
}

// Recovers the variates between two thresholds by bisection on their count.
static void recover(const SortedSample *sample, double lower, double upper, double *values) {
  double below[SORTED_MAX_DEGREE + 1], above[SORTED_MAX_DEGREE + 1];
  sorted_sample_sums_below(sample, lower, below);
  sorted_sample_sums_below(sample, upper, above);
  if (above[0] - below[0] > 1) {
    recover(sample, lower, (lower + upper) / 2, values);
    recover(sample, (lower + upper) / 2, upper, values);
  } else if (above[0] > below[0]) {
    double z = values[(size_t)below[0]] = above[1] - below[1];
    assert_true(z > lower - 1e-11 && z < upper + 1e-11);
    for (int k = 2; k <= SORTED_MAX_DEGREE; k++)
      assert_true(fabs(above[k] - below[k] - pow(z, k)) < 1e-8);
  }
}

static void sorted_sums_are_those_of_one_sample(void **state) {
  (void)state;
  enum { SIZE = 2001 };
  Error error;
  for (SeedLaw law = 0; law < COUNT_OF(STANDARD); law++) {
    SortedSample *sample =
        sorted_sample_create(stream_key(law), law, SIZE, SORTED_MAX_DEGREE, &error);
    double values[SIZE] = {0}, sums[SORTED_MAX_DEGREE + 1];
    sorted_sample_sums_below(sample, -INFINITY, sums);
    assert_true(sums[0] == 0 && sums[SORTED_MAX_DEGREE] == 0);
    sorted_sample_sums_below(sample, INFINITY, sums);
    assert_true(sums[0] == SIZE);
    recover(sample, -50, 50, values);
    assert_follows(STANDARD[law], values, SIZE);
    sorted_sample_free(sample);
  }
}

// Counts that were too even among the cells would pass the test above, but not this one.
static void sorted_sums_vary_as_they_should(void **state) {
  (void)state;
  enum { SIZE = 700, SAMPLES = 3000 };
  double counts[SAMPLES], totals[SAMPLES], squares[SAMPLES], sums[3];
  Error error;
  for (size_t i = 0; i < SAMPLES; i++) {
    SortedSample *sample = sorted_sample_create(stream_key(i), SEED_NORMAL, SIZE, 2, &error);
    sorted_sample_sums_below(sample, 1, sums);
    counts[i] = sums[0];
    sorted_sample_sums_below(sample, INFINITY, sums);
    totals[i] = sums[1];
    squares[i] = sums[2];
    sorted_sample_free(sample);
  }
  assert_follows((Law){"binomial", {SIZE, erfc(-M_SQRT1_2) / 2}}, counts, SAMPLES);
  assert_follows((Law){"normal", {0, sqrt(SIZE)}}, totals, SAMPLES);
  assert_follows((Law){"chi_squared", {SIZE}}, squares, SAMPLES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(streams_are_philox),
      cmocka_unit_test(bulk_and_single_draws_agree),
      cmocka_unit_test(related_streams_are_independent),
      cmocka_unit_test(lane_functions_match_libm),
      cmocka_unit_test(transforms_are_quantile_functions),
      cmocka_unit_test(a_seed_depends_only_on_its_place),
      cmocka_unit_test(sorted_sums_are_those_of_one_sample),
      cmocka_unit_test(sorted_sums_vary_as_they_should),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
