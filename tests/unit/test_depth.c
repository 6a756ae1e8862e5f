// The depths, against their definitions, and the exactness of the p-values that they give.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "infer/order.h"
#include "infer/search.h"
#include "toy_problem.h"

#include <cmocka.h>

enum { ROWS = 24, MEMBERS = ROWS + 1 };

typedef struct Members {
  double at[MEMBERS][TOY_MAX_RELEASES];
} Members;

// Higher is more unusual.
typedef double Definition(const Members *members, size_t i);

static const double ORIGIN[] = {0, 1};

static void skewed(const double *theta, const double *seeds, double *releases) {
  releases[0] = theta[0] + theta[1] * seeds[0];
  releases[1] = theta[1] * exp(seeds[1] / 2) + seeds[0];
  releases[2] = releases[0] * releases[1] + seeds[2];
}

static void lattice(const double *theta, const double *seeds, double *releases) {
  skewed(theta, seeds, releases);
  for (int j = 0; j < 2; j++) releases[j] = round(releases[j]);
}

static ToyModel model_of(ToyRow *row, size_t releases) {
  return (ToyModel){row, releases, 2, {{"mu", -5, 5, false}, {"sigma", 0.1, 5, false}}};
}

// The inner product of two changes in the metric of the inverse covariance.
static double product(const Members *members, const double *a, const double *b) {
  double mean[2] = {0}, xx = 0, xy = 0, yy = 0;
  for (size_t i = 0; i < MEMBERS; i++)
    for (int j = 0; j < 2; j++) mean[j] += members->at[i][j] / MEMBERS;
  for (size_t i = 0; i < MEMBERS; i++) {
    double x = members->at[i][0] - mean[0], y = members->at[i][1] - mean[1];
    xx += x * x, xy += x * y, yy += y * y;
  }
  return (a[0] * b[0] * yy - (a[0] * b[1] + a[1] * b[0]) * xy + a[1] * b[1] * xx) /
         (xx * yy - xy * xy);
}

static double length_of_sum(const Members *members, size_t i, bool of_unit_vectors) {
  double sum[2] = {0};
  for (size_t k = 0; k < MEMBERS; k++) {
    double change[] = {members->at[i][0] - members->at[k][0],
                       members->at[i][1] - members->at[k][1]};
    double length = of_unit_vectors ? sqrt(product(members, change, change)) : MEMBERS;
    for (int j = 0; j < 2 && length > 0; j++) sum[j] += change[j] / length;
  }
  return sqrt(product(members, sum, sum));
}

// Below 1, so it can break the ties of a count.
static double mahalanobis(const Members *members, size_t i) {
  return length_of_sum(members, i, false);
}
static double spatial(const Members *members, size_t i) { return length_of_sum(members, i, true); }

// Twice the signed area of the triangle.
static double turn(const double *from, const double *a, const double *b) {
  return (a[0] - from[0]) * (b[1] - from[1]) - (a[1] - from[1]) * (b[0] - from[0]);
}

// Tries lines through the member that pass just beside each other one.
static double halfspace(const Members *members, size_t i) {
  int least = MEMBERS;
  for (int k = 0; k < 4 * MEMBERS; k++) {
    const double *from = members->at[i], *to = members->at[k / 4];
    double angle =
        atan2(to[1] - from[1], to[0] - from[0]) + (k & 1 ? 1e-7 : -1e-7) + (k & 2 ? M_PI : 0);
    int inside = 0;
    for (size_t m = 0; m < MEMBERS; m++)
      inside +=
          cos(angle) * (members->at[m][1] - from[1]) >= sin(angle) * (members->at[m][0] - from[0]);
    least = inside < least ? inside : least;
  }
  return mahalanobis(members, i) - least;
}

static bool triangle_holds(const double *a, const double *b, const double *c, const double *x) {
  double first = turn(x, a, b), second = turn(x, b, c), third = turn(x, c, a);
  for (int j = 0; j < 2; j++)
    if (x[j] < fmin(a[j], fmin(b[j], c[j])) || x[j] > fmax(a[j], fmax(b[j], c[j]))) return false;
  return fmin(first, fmin(second, third)) >= 0 || fmax(first, fmax(second, third)) <= 0;
}

static double simplicial(const Members *members, size_t i) {
  double triangles = 0;
  for (size_t a = 0; a < MEMBERS; a++)
    for (size_t b = 0; b < a; b++)
      for (size_t c = 0; c < b; c++)
        triangles += triangle_holds(members->at[a], members->at[b], members->at[c], members->at[i]);
  return mahalanobis(members, i) - triangles;
}

static void assert_as_defined(const char *name, Definition *definition) {
  for (unsigned seed = 0; seed < 40; seed++) {
    ToyModel model = model_of(seed % 2 ? lattice : skewed, 2);
    Members members;
    toy_release(&model, ORIGIN, seed, members.at[ROWS]);
    Toy toy;
    toy_open(&toy, &model, ROWS, seed, members.at[ROWS]);
    for (size_t i = 0; i < ROWS; i++) toy_repro_sample(&toy, ORIGIN, i, members.at[i]);
    double observed = definition(&members, ROWS);
    long count = 0;
    for (size_t i = 0; i < MEMBERS; i++) count += definition(&members, i) >= observed - 1e-10;
    assert_int_equal(lround(MEMBERS * toy_p_at(&toy, ORIGIN, (Depth){.name = name})), count);
    toy_close(&toy);
  }
}

static void test_definitions(void **state) {
  (void)state;
  assert_as_defined("mahalanobis", mahalanobis);
  assert_as_defined("spatial", spatial);
  assert_as_defined("halfspace", halfspace);
  assert_as_defined("simplicial", simplicial);
}

// A search that asks for the greatest count has every member scored, and one that asks for the
// least has the most left out.
static void test_inner_members_are_safely_skipped(void **state) {
  (void)state;
  enum { MANY = 299 };
  for (unsigned seed = 0; seed < 120; seed++) {
    ToyModel model = model_of(seed % 3 ? skewed : lattice, 2);
    double observed[TOY_MAX_RELEASES];
    toy_release(&model, (double[]){0, 1.3}, seed, observed);
    Toy toy;
    toy_open(&toy, &model, MANY, seed, observed);
    Search search;
    Depth depth = {.name = seed % 2 ? "halfspace" : "simplicial"};
    assert_true(search_open(&search, &toy.problem, &depth, (Targets){0}, &toy.control, &toy.error));
    Point theta = {{ORIGIN[0], ORIGIN[1]}};
    size_t count = search_try(&search, &theta).count;
    search.needed = MANY;
    assert_int_equal(count, search_try(&search, &theta).count);
    search_close(&search);
    toy_close(&toy);
  }
}

// The lattice's two releases in absurd units, with a constant and a dependent one.
static void disguise(double *releases) {
  releases[2] = 0.1 * releases[0] - 0.3 * releases[1] + 1e4;
  releases[3] = 0.1;
  releases[0] = 1e-200 * (releases[0] / 3);
  releases[1] = 1e200 * (releases[1] / 7);
}

static void disguised(const double *theta, const double *seeds, double *releases) {
  lattice(theta, seeds, releases);
  disguise(releases);
}

static void test_units_and_singular_clouds(void **state) {
  (void)state;
  ToyModel plain_model = model_of(lattice, 2), disguised_model = model_of(disguised, 4);
  for (unsigned seed = 0; seed < 40; seed++) {
    double observed[TOY_MAX_RELEASES];
    Toy plain, other;
    toy_release(&plain_model, ORIGIN, seed, observed);
    toy_open(&plain, &plain_model, ROWS, seed, observed);
    disguise(observed);
    toy_open(&other, &disguised_model, ROWS, seed, observed);
    Depth depth = {.name = seed % 2 ? "spatial" : "mahalanobis"};
    assert_true(toy_p_at(&plain, ORIGIN, depth) == toy_p_at(&other, ORIGIN, depth));
    other.observed[3] = 0.1001;
    assert_true(toy_p_at(&other, ORIGIN, (Depth){.name = "mahalanobis"}) == 1.0 / MEMBERS);
    toy_close(&plain);
    toy_close(&other);
  }
}

// The count at the true theta, with the default depth aimed at mu.
static size_t count_at_truth(const ToyModel *model, const char *name, size_t rows, unsigned seed) {
  double observed[TOY_MAX_RELEASES];
  toy_release(model, ORIGIN, seed, observed);
  Toy toy;
  toy_open(&toy, model, rows, seed, observed);
  Quantity mu = {.parameter = 0};
  Reader reader = {.quantity = &mu};
  Depth depth = {.name = name};
  Search search;
  assert_true(
      search_open(&search, &toy.problem, &depth, (Targets){&reader, 1}, &toy.control, &toy.error));
  size_t count = search_try(&search, &(Point){{ORIGIN[0], ORIGIN[1]}}).count;
  assert_false(search.failed);
  search_close(&search);
  toy_close(&toy);
  return count;
}

static void precise(const double *theta, const double *seeds, double *releases) {
  releases[0] = theta[0] + theta[1] * theta[1] + theta[1] * seeds[0] / 10;
  releases[1] = theta[1] * exp(seeds[1] / 10);
}

// Pearson's test on ten equal classes of the counts.
static void assert_uniform(const ToyModel *model, const char *depth, size_t rows, unsigned each) {
  enum { CLASSES = 10 };
  const double chi_squared_9_at_999 = 27.88;
  double seen[CLASSES] = {0}, statistic = 0;
  for (unsigned seed = 0; seed < CLASSES * each; seed++)
    seen[count_at_truth(model, depth, rows, seed) * CLASSES / (rows + 1)]++;
  for (size_t i = 0; i < CLASSES; i++) statistic += (seen[i] - each) * (seen[i] - each) / each;
  assert_true(statistic < chi_squared_9_at_999);
}

static void test_p_values_are_uniform(void **state) {
  (void)state;
  for (size_t d = 0; infer_depth_name(d); d++) {
    for (size_t releases = 1; releases <= 2; releases++) {
      ToyModel model = model_of(precise, releases);
      assert_uniform(&model, infer_depth_name(d), 9, 200);
    }
  }
}

static void with_outliers(const double *theta, const double *seeds, double *releases) {
  precise(theta, seeds, releases);
  releases[1] += seeds[2] > 2 ? 3 : 0;
}

// Many clouds have one member far beyond the rest, for which the aim takes a short cut.
static void test_strays_keep_p_values_uniform(void **state) {
  (void)state;
  ToyModel model = model_of(with_outliers, 2);
  assert_uniform(&model, "auto", 39, 400);
}

static void with_noise(const double *theta, const double *seeds, double *releases) {
  releases[0] = theta[0] + 2 * theta[1] + seeds[0] / 10;
  releases[1] = theta[1] + seeds[1] / 10;
  for (int j = 2; j < 8; j++) releases[j] = seeds[j];
}

static double p_of_mu(Toy *toy, double mu) {
  TestResult result = {0};
  Constraint null = {{.parameter = 0}, mu, mu};
  assert_true(
      infer_test(&toy->problem, &null, 1, &(SearchOptions){0}, &toy->arena, &result, &toy->error));
  return result.p;
}

// The estimate of mu is s1 - 2 s2, with a standard error of sqrt(0.1^2 + 0.2^2).
static void test_default_depth_is_efficient(void **state) {
  (void)state;
  ToyModel model = model_of(with_noise, 8);
  Toy toy;
  toy_open(&toy, &model, 1999, 1, (double[]){1, 1, 1, -1, 1, -1, 1, -1});
  Interval interval = toy_interval(&toy, (Quantity){.parameter = 0}, (Depth){0});
  double width = interval.upper - interval.lower, efficient = 2 * 1.96 * sqrt(0.05);
  assert_true(width > 0.93 * efficient && width < 1.08 * efficient);
  assert_string_equal(interval.depth, "auto");
  assert_true(p_of_mu(&toy, interval.upper - 0.005) > 0.05);
  assert_true(p_of_mu(&toy, interval.upper + 0.005) <= 0.05);
  toy_close(&toy);
}

static void test_order(void **state) {
  (void)state;
  enum { COUNT = 300 };
  double values[COUNT];
  for (size_t repeats = 1; repeats <= 3; repeats += 2) {
    for (size_t i = 0; i < COUNT; i++) values[i * 7 % COUNT] = floor((double)i / (double)repeats);
    for (size_t rank = 1; rank <= COUNT; rank++)
      assert_int_equal((size_t)order_largest(values, COUNT, rank), (COUNT - rank) / repeats);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_definitions),
      cmocka_unit_test(test_inner_members_are_safely_skipped),
      cmocka_unit_test(test_units_and_singular_clouds),
      cmocka_unit_test(test_p_values_are_uniform),
      cmocka_unit_test(test_strays_keep_p_values_uniform),
      cmocka_unit_test(test_default_depth_is_efficient),
      cmocka_unit_test(test_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
