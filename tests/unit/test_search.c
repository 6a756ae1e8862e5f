// The searches, against answers in closed form and brute force.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "toy_problem.h"

#include <cmocka.h>

enum { ROWS = 199 };

static const Depth MAHALANOBIS = {.name = "mahalanobis"};
static const SearchOptions OPTIONS = {.depth = {.name = "mahalanobis"}, .alpha = 0.05};

static void assert_within(double value, double lower, double upper) {
  if (!(value >= lower && value <= upper))
    fail_msg("%.9g is not in [%.9g, %.9g]", value, lower, upper);
}

static Quantity parameter(size_t index) { return (Quantity){.name = "theta", .parameter = index}; }

static void shifted_pair(const double *theta, const double *seeds, double *releases) {
  releases[0] = theta[0] + 0.1 * seeds[0];
  releases[1] = theta[1] + 0.1 * seeds[1];
}

static const ToyModel PAIR = {shifted_pair, 2, 2, {{"a", -5, 5, false}, {"b", -5, 5, false}}};

static void mean_and_variance(const double *theta, const double *seeds, double *releases) {
  double sum = 0, squares = 0;
  for (int i = 0; i < 20; i++) {
    double x = fmin(fmax(theta[0] + theta[1] * seeds[i], -3), 3);
    sum += x;
    squares += x * x;
  }
  releases[0] = sum / 20 + 0.05 * seeds[20];
  releases[1] = (squares - sum * sum / 20) / 19 + 0.1 * seeds[21];
}

static const ToyModel NORMAL = {
    mean_and_variance, 2, 2, {{"mu", -5, 5, false}, {"sigma", 0.01, 5, false}}};

// The ends of parameter 0 over a dense lattice, and the highest p-value on its first line.
static void brute_force(Toy *toy, const double box[2][2], Depth depth, double *ends) {
  enum { STEPS = 50 };
  ends[0] = INFINITY, ends[1] = -INFINITY, ends[2] = 0;
  for (int i = 0; i <= STEPS; i++) {
    for (int j = 0; j <= STEPS; j++) {
      double theta[] = {box[0][0] + (box[0][1] - box[0][0]) * i / STEPS,
                        box[1][0] + (box[1][1] - box[1][0]) * j / STEPS};
      double p = toy_p_at(toy, theta, depth);
      if (i == 0) ends[2] = fmax(ends[2], p);
      if (p > 0.05) ends[0] = fmin(ends[0], theta[0]), ends[1] = fmax(ends[1], theta[0]);
    }
  }
}

static void test_interval_reaches_brute_force(void **state) {
  (void)state;
  Toy toy;
  toy_open(&toy, &NORMAL, ROWS, 1, (double[]){0.3, 0.9});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  double ends[3];
  brute_force(&toy, (const double[2][2]){{0.5, 1.1}, {0.6, 1.6}}, MAHALANOBIS, ends);
  assert_within(interval.upper, ends[1], ends[1] + 0.03);
  assert_true(toy_p_at(&toy, interval.theta_upper, MAHALANOBIS) > 0.05);
  assert_true(toy_p_at(&toy, interval.theta_lower, MAHALANOBIS) > 0.05);
  assert_within(interval.upper - interval.theta_upper[0], 0, 1e-3);

  TestResult result;
  Constraint null = {parameter(0), 0.5, 5};
  assert_true(infer_test(&toy.problem, &null, 1, &OPTIONS, &toy.arena, &result, &toy.error));
  assert_within(result.p, ends[2], ends[2] + 0.05);
  assert_true(result.p == toy_p_at(&toy, result.theta, MAHALANOBIS));
  toy_close(&toy);
}

// The plain pair's interval for a, which the reparametrised models below must reproduce.
static Interval pair_interval(void) {
  Toy toy;
  toy_open(&toy, &PAIR, ROWS, 2, (double[]){1, 2});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  toy_close(&toy);
  assert_within(interval.lower, 0.7, 0.8);
  assert_within(interval.upper, 1.2, 1.3);
  return interval;
}

static void assert_reparametrised(ToyRow *row, Parameter first, double (*to_plain)(double)) {
  Interval plain = pair_interval();
  ToyModel model = {row, 2, 2, {first, {"b", -INFINITY, INFINITY, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 2, (double[]){1, 2});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_within(to_plain(interval.lower) - plain.lower, -2e-3, 2e-3);
  assert_within(to_plain(interval.upper) - plain.upper, -2e-3, 2e-3);
  toy_close(&toy);
}

static double from_tiny(double a) { return log(a) + 15; }
static double from_far(double a) { return (a - 3e7) / 1e3; }
static double from_cliff(double a) { return fmin(fmax(a - 123456, 0), 3); }

static void tiny_pair(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){from_tiny(theta[0]), theta[1]}, seeds, releases);
}
static void far_pair(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){from_far(theta[0]), theta[1]}, seeds, releases);
}
static void cliff_pair(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){from_cliff(theta[0]), theta[1]}, seeds, releases);
}

static void test_scales_and_plains(void **state) {
  (void)state;
  assert_reparametrised(tiny_pair, (Parameter){"a", 0, 1e9, false}, from_tiny);
  assert_reparametrised(far_pair, (Parameter){"a", -INFINITY, INFINITY, false}, from_far);
  assert_reparametrised(cliff_pair, (Parameter){"a", -1e6, 1e6, false}, from_cliff);
}

static void bump(const double *theta, const double *seeds, double *releases) {
  releases[0] = exp(-(theta[0] - 321) * (theta[0] - 321)) + 0.01 * seeds[0];
}

static void test_bump_on_a_plain(void **state) {
  (void)state;
  ToyModel model = {bump, 1, 1, {{"a", -10000, 10000, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 2, (double[]){exp(-1)});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_within(interval.lower, 319.96, 319.98);
  assert_within(interval.upper, 322.02, 322.04);
  toy_close(&toy);
}

static void squared_pair(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){theta[0] * theta[0], theta[1]}, seeds, releases);
}

static void test_islands(void **state) {
  (void)state;
  Interval plain = pair_interval();
  ToyModel model = {squared_pair, 2, 2, {{"a", -2, 50, false}, {"b", -5, 5, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 2, (double[]){1, 2});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_within(interval.lower + sqrt(plain.upper), -3e-3, 3e-3);
  assert_within(interval.upper - sqrt(plain.upper), -3e-3, 3e-3);
  toy_close(&toy);
}

static void wide_normal(const double *theta, const double *seeds, double *releases) {
  double sum = 0, squares = 0;
  for (int i = 0; i < 20; i++) sum += seeds[i], squares += seeds[i] * seeds[i];
  releases[0] = theta[0] + theta[1] * sum / 20;
  releases[1] = theta[1] * theta[1] * (squares - sum * sum / 20) / 19;
}

// Student's interval has the width 2 * 2.093 / sqrt(20), however wide the bounds are.
static void test_small_sample_without_bounds(void **state) {
  (void)state;
  ToyModel model = {
      wide_normal, 2, 2, {{"mu", -INFINITY, INFINITY, false}, {"sigma", 0, INFINITY, false}}};
  for (unsigned seed = 0; seed < 5; seed++) {
    Toy toy;
    toy_open(&toy, &model, 999, seed, (double[]){250000, 1});
    Interval interval = toy_interval(&toy, parameter(0), (Depth){0});
    assert_within((interval.upper - interval.lower) / 0.936, 0.9, 1.15);
    assert_within(interval.upper - interval.theta_upper[0], 0, 6e-4);
    toy_close(&toy);
  }
}

static void product(const double *theta, const double *seeds, double *releases) {
  releases[0] = theta[0] * theta[1] + 1e-3 * seeds[0];
}

static void test_thin_arm_ends_at_a_bound(void **state) {
  (void)state;
  ToyModel model = {product, 1, 2, {{"a", 0, 1000, false}, {"b", 0.01, 10, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 3, (double[]){1});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_within(interval.lower, 0.099, 0.1);
  assert_within(interval.upper, 100.1, 100.4);
  assert_true(interval.limited_by[1].lower && interval.limited_by[1].upper);
  assert_false(interval.limited_by[0].lower || interval.limited_by[0].upper);
  toy_close(&toy);
}

static bool difference(void *worker, const double *theta, double *value, Error *error) {
  (void)worker, (void)error;
  *value = theta[0] - theta[1];
  return true;
}

static bool ratio(void *worker, const double *theta, double *value, Error *error) {
  (void)worker, (void)error;
  *value = theta[0] / theta[1];
  return true;
}

static void pair_by_difference(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){theta[0] + theta[1], theta[1]}, seeds, releases);
}

static void pair_by_ratio(const double *theta, const double *seeds, double *releases) {
  shifted_pair((double[]){theta[0] * theta[1], theta[1]}, seeds, releases);
}

static double p_of(Toy *toy, Quantity quantity, double lower, double upper) {
  TestResult result = {0};
  Constraint null = {quantity, lower, upper};
  assert_true(infer_test(&toy->problem, &null, 1, &OPTIONS, &toy->arena, &result, &toy->error));
  return result.p;
}

// A derived quantity gets the answers of the model in which it is a parameter.
static void assert_as_parameter(Quantity quantity, ToyRow *row) {
  ToyModel model = {row, 2, 2, {{"q", -5, 5, false}, {"b", -5, 5, false}}};
  Toy derived, direct;
  toy_open(&derived, &PAIR, ROWS, 4, (double[]){1, 2});
  toy_open(&direct, &model, ROWS, 4, (double[]){1, 2});
  Interval found = toy_interval(&derived, quantity, MAHALANOBIS);
  Interval expected = toy_interval(&direct, parameter(0), MAHALANOBIS);
  double width = expected.upper - expected.lower, null = expected.lower + width / 5;
  assert_within((found.lower - expected.lower) / width, -2e-3, 2e-3);
  assert_within((found.upper - expected.upper) / width, -2e-3, 2e-3);
  double p = p_of(&direct, parameter(0), null, null);
  assert_within(p_of(&derived, quantity, null, null), p - 0.006, p + 0.006);
  assert_within(p_of(&derived, quantity, -INFINITY, null), p - 0.006, p + 0.006);
  toy_close(&derived);
  toy_close(&direct);
}

static void test_derived_quantities(void **state) {
  (void)state;
  Quantity quotient = {.name = "ratio", .derive = ratio};
  assert_as_parameter((Quantity){.name = "difference", .derive = difference}, pair_by_difference);
  assert_as_parameter(quotient, pair_by_ratio);
  Toy toy;
  toy_open(&toy, &PAIR, ROWS, 4, (double[]){1, 0.15});
  Interval interval = toy_interval(&toy, quotient, MAHALANOBIS);
  assert_true(interval.lower == -INFINITY && interval.upper == INFINITY);
  toy_close(&toy);
}

static void saturating(const double *theta, const double *seeds, double *releases) {
  releases[0] = fmin(exp(theta[0]), 1) + 0.1 * seeds[0];
}

static void test_unbounded_and_empty(void **state) {
  (void)state;
  ToyModel model = {saturating, 1, 1, {{"a", -INFINITY, INFINITY, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 5, (double[]){0.95});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_within(interval.lower, log(0.7), log(0.8));
  assert_true(interval.upper == INFINITY && !interval.limited_by[0].upper);
  toy.observed[0] = 2;
  interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_true(interval.empty && interval.lower == INFINITY && interval.upper == -INFINITY);
  toy_close(&toy);
}

static void test_integer_ends_are_exact(void **state) {
  (void)state;
  ToyModel model = {pair_by_ratio, 2, 2, {{"n", 1, 100000, true}, {"b", 0.001, 5, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 6, (double[]){40, 1});
  Interval interval = toy_interval(&toy, parameter(0), MAHALANOBIS);
  assert_true(interval.lower == interval.theta_lower[0] && interval.upper == round(interval.upper));
  for (int n = 25; n < 65; n++) {
    bool accepted = false;
    for (int i = -30; i <= 30 && !accepted; i++)
      accepted = toy_p_at(&toy, (double[]){n, (40 + i / 100.0) / n}, MAHALANOBIS) > 0.05;
    assert_true(!accepted || (n >= interval.lower && n <= interval.upper));
  }
  assert_true(toy_p_at(&toy, interval.theta_upper, MAHALANOBIS) > 0.05);
  toy_close(&toy);
}

static void cumulative(const double *theta, const double *seeds, double *releases) {
  for (int j = 0; j < 10; j++) releases[j] = (j ? releases[j - 1] : 0) + theta[j] + 0.1 * seeds[j];
}

// In a shift model the set is nearly an ellipsoid, whose squared radius is near chi-squared's 18.3.
static void test_ten_parameters(void **state) {
  (void)state;
  ToyModel model = {cumulative, 10, 10, {{0}}};
  for (int j = 0; j < 10; j++) model.parameters[j] = (Parameter){"theta", -100, 100, false};
  Toy toy;
  toy_open(&toy, &model, 999, 7, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  Interval interval = toy_interval(&toy, parameter(4), MAHALANOBIS);
  assert_within(interval.lower, 0.54, 0.6);
  assert_within(interval.upper, 1.4, 1.46);
  toy_close(&toy);
}

// Looks at the mean alone, so its set has nothing of the Mahalanobis one's shape.
static bool first_release_only(void *worker, const double *theta, const double *members,
                               size_t stride, double *scores, Error *error) {
  (void)worker, (void)stride, (void)error;
  for (size_t i = 0; i <= ROWS; i++) {
    assert_true(i == 0 || members[i - 1] <= members[i]);
    scores[i] = exp(-fabs(members[i] - theta[0]));
  }
  return true;
}

static void test_custom_depth(void **state) {
  (void)state;
  ToyModel model = NORMAL;
  model.parameters[1].upper = 2;
  Depth depth = {.score = first_release_only};
  Toy toy;
  toy_open(&toy, &model, ROWS, 8, (double[]){0.3, 0.2});
  Interval interval = toy_interval(&toy, parameter(0), depth);
  double ends[3];
  brute_force(&toy, (const double[2][2]){{-1.2, -0.2}, {0.01, 2}}, depth, ends);
  assert_true(isfinite(ends[0]) && interval.lower <= ends[0]);
  assert_true(toy_p_at(&toy, interval.theta_lower, depth) > 0.05);
  toy_close(&toy);
}

static bool has_cell(const Grid *grid, size_t first, size_t second) {
  for (size_t i = 0; i < grid->cell_count; i++)
    if (grid->cells[2 * i] == first && grid->cells[2 * i + 1] == second) return true;
  return false;
}

static void test_grid(void **state) {
  (void)state;
  Toy toy;
  toy_open(&toy, &NORMAL, ROWS, 9, (double[]){0.3, 0.9});
  GridRequest request = {16, (double[]){-0.6, 0.4}, (double[]){1, 2}};
  Grid grid, threaded;
  assert_true(infer_grid(&toy.problem, &request, &OPTIONS, &toy.arena, &grid, &toy.error));
  for (size_t i = 0; i < grid.cell_count; i++) {
    assert_true(toy_p_at(&toy, &grid.witnesses[2 * i], MAHALANOBIS) > 0.05);
    for (size_t j = 0; j < 2; j++)
      assert_within((grid.witnesses[2 * i + j] - request.lower[j]) * 10 -
                        (double)grid.cells[2 * i + j],
                    -1e-9, 1 + 1e-9);
  }
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      if (toy_p_at(&toy, (double[]){-0.6 + (i + 0.5) / 40, 0.4 + (j + 0.5) / 40}, MAHALANOBIS) >
          0.05)
        assert_true(has_cell(&grid, i / 4, j / 4));
  toy.control.threads = 3;
  assert_true(infer_grid(&toy.problem, &request, &OPTIONS, &toy.arena, &threaded, &toy.error));
  assert_int_equal(threaded.cell_count, grid.cell_count);
  assert_int_equal(threaded.evaluations, grid.evaluations);
  assert_memory_equal(threaded.witnesses, grid.witnesses, 2 * grid.cell_count * sizeof(double));
  toy_close(&toy);
}

static void logarithm(const double *theta, const double *seeds, double *releases) {
  releases[0] = log(theta[0]) + seeds[0];
}

static void assert_interval_fails(Toy *toy, double alpha, const char *message) {
  Interval interval;
  Quantity quantity = parameter(0);
  SearchOptions options = {.alpha = alpha};
  assert_false(
      infer_interval(&toy->problem, &quantity, &options, &toy->arena, &interval, &toy->error));
  assert_non_null(strstr(toy->error.message, message));
}

static void test_errors(void **state) {
  (void)state;
  ToyModel model = {logarithm, 1, 1, {{"a", -1, 1, false}}};
  Toy toy;
  toy_open(&toy, &model, ROWS, 10, (double[]){0});
  assert_interval_fails(&toy, 0.05, "not finite");
  assert_interval_fails(&toy, 1, "between 0 and 1");
  assert_interval_fails(&toy, 0.004, "nothing can be rejected");
  assert_string_equal(toy.error.help, "observe with R = 249 or more");
  toy_close(&toy);

  toy_open(&toy, &PAIR, ROWS, 10, (double[]){0, 0});
  TestResult result;
  Constraint null = {{.name = "difference", .derive = difference}, 11, 12};
  assert_false(infer_test(&toy.problem, &null, 1, &OPTIONS, &toy.arena, &result, &toy.error));
  assert_non_null(strstr(toy.error.message, "satisfy the null"));
  Grid grid;
  assert_false(infer_grid(&toy.problem, &(GridRequest){.resolution = 5000}, &OPTIONS, &toy.arena,
                          &grid, &toy.error));
  assert_string_equal(toy.error.help, "use `resolution = 4472` or less");
  atomic_bool stop = true;
  toy.control.interrupted = &stop;
  assert_interval_fails(&toy, 0.05, "interrupted");
  toy_close(&toy);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_interval_reaches_brute_force),
      cmocka_unit_test(test_scales_and_plains),
      cmocka_unit_test(test_bump_on_a_plain),
      cmocka_unit_test(test_small_sample_without_bounds),
      cmocka_unit_test(test_islands),
      cmocka_unit_test(test_thin_arm_ends_at_a_bound),
      cmocka_unit_test(test_derived_quantities),
      cmocka_unit_test(test_unbounded_and_empty),
      cmocka_unit_test(test_integer_ends_are_exact),
      cmocka_unit_test(test_ten_parameters),
      cmocka_unit_test(test_custom_depth),
      cmocka_unit_test(test_grid),
      cmocka_unit_test(test_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
