// The public header, used as a client would use it.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/text.h"
#include "repro.h"

static void assert_failed_with(const repro_session *session, bool ok, const char *part) {
  assert_false(ok);
  if (!strstr(repro_error(session), part)) fail_msg("the error was: %s", repro_error(session));
}

static bool collect(void *printed, const char *bytes, size_t length) {
  text_append_bytes(printed, bytes, length);
  return bytes[0] != '0';
}

static void text_runs_and_results_are_read(void **state) {
  (void)state;
  Text printed = {0};
  repro_session *session = repro_open(&(repro_options){.write = collect, .context = &printed});
  assert_true(repro_set_numbers(session, "x", (double[]){1, 2, 6}, 3));
  assert_true(repro_run(session, "r = {mean: mean(x), m: [[1, 2], [3, 4]]}; 40 + 2"));
  assert_string_equal(text_string(&printed), "42\n");
  double mean = 0;
  assert_true(repro_number(session, "r.mean", &mean) && mean == 3);
  size_t count = 0;
  assert_memory_equal(repro_numbers(session, "r.m", &count), ((double[]){1, 2, 3, 4}), 32);
  assert_int_equal(count, 4);

  assert_failed_with(session, repro_run(session, "y = 1\nz"), "<code>:2:1: error: `z` is not");
  assert_failed_with(session, repro_number(session, "x", &mean), "not a number");
  assert_failed_with(session, repro_number(session, "", &mean), "not a number");
  assert_failed_with(session, repro_string(session, "y"), "not a string");
  assert_failed_with(session, repro_set_numbers(session, "a b", &mean, 1), "not a name");
  assert_failed_with(session, repro_run_file(session, "absent.repro"), "absent.repro");
  assert_failed_with(session, repro_run(session, "0"), "could not be written");
  assert_string_equal(repro_string(session, "json(x * y)"), "[1,2,6]");
  assert_string_equal(repro_error(session), "");
  repro_close(session);
  text_free(&printed);
}

static bool shift(void *context, const double *theta, const double *seeds, double *release) {
  if (context) repro_interrupt(context);
  release[0] = theta[0] + seeds[0];
  return true;
}

static const repro_parameter MU = {"mu", -INFINITY, INFINITY, false};
static const repro_model SHIFT = {.parameters = &MU,
                                  .parameter_count = 1,
                                  .release_count = 1,
                                  .normal_count = 1,
                                  .generate = shift};

// The seeds are -49 to 49, so the cloud's mean is mu + gap / 100, for gap = observed - mu > 0. The
// fifth most distant seed is -47, and it is as far from the mean as the observation while
// 47 + gap / 100 >= gap - gap / 100. Six ranks in 100 are needed for p > 0.05.
static void the_engine_gives_answers_known_in_closed_form(void **state) {
  (void)state;
  double seeds[99], reach = 47 / 0.98;
  for (int i = 0; i < 99; i++) seeds[i] = i - 49;
  repro_session *session = repro_open(&(repro_options){.threads = 2});
  repro_fit *fit = repro_observe(session, &SHIFT, (double[]){5}, 99, seeds);
  repro_search search = {.depth = "mahalanobis", .tolerance = 1e-4};

  repro_interval interval;
  assert_true(repro_confidence_interval(fit, 0, &search, &interval));
  assert_true(fabs(interval.lower - (5 - reach)) < 2e-4 &&
              fabs(interval.upper - (5 + reach)) < 2e-4);
  assert_false(interval.empty || interval.limited);

  repro_test test;
  assert_true(repro_p_value(fit, interval.theta_upper, interval.theta_upper, &search, &test));
  assert_true(fabs(test.p - 0.06) < 1e-12);
  assert_true(repro_p_value(fit, (double[]){100}, (double[]){INFINITY}, &search, &test));
  assert_true(fabs(test.p - 0.01) < 1e-12 && test.theta[0] >= 100);

  repro_grid grid;
  assert_true(repro_confidence_grid(fit, 4, &search, &grid));
  assert_int_equal(grid.cell_count, 4);
  for (size_t i = 0; i < 4; i++) assert_true(fabs(grid.witnesses[i] - 5) <= reach + 1e-6);
  repro_fit_free(fit);
  repro_close(session);
}

static void drawn_seeds_give_the_normal_interval(void **state) {
  (void)state;
  repro_session *session = repro_open(&(repro_options){.seeded = true, .seed = 1});
  repro_fit *fit = repro_observe(session, &SHIFT, (double[]){0}, 9999, NULL);
  repro_interval interval;
  assert_true(repro_confidence_interval(fit, 0, NULL, &interval));
  assert_true(fabs(interval.lower + 1.96) < 0.1 && fabs(interval.upper - 1.96) < 0.1);
  repro_fit_free(fit);
  repro_close(session);
}

static bool forget(void *context, const double *theta, const double *seeds, double *release) {
  (void)context, (void)theta, (void)seeds, (void)release;
  return true;
}

static void mistakes_are_errors(void **state) {
  (void)state;
  repro_session *session = repro_open(NULL);
  const double zero = 0, one = 1, missing = NAN;
  assert_failed_with(session, repro_observe(session, &SHIFT, &missing, 99, NULL), "`observed[0]`");
  assert_failed_with(session, repro_observe(session, &SHIFT, &zero, 1, &missing), "`seeds[0]`");
  assert_failed_with(session, repro_observe(session, &SHIFT, &zero, 0, NULL), "seed row");

  repro_fit *fit = repro_observe(session, &SHIFT, &zero, 99, NULL);
  repro_test test;
  repro_interval interval;
  repro_grid grid;
  assert_failed_with(session, repro_p_value(fit, &one, &zero, NULL, &test), "null for `mu`");
  assert_failed_with(session, repro_confidence_interval(fit, 1, NULL, &interval), "no parameter 1");
  assert_failed_with(session, repro_confidence_grid(fit, 0, NULL, &grid), "resolution");
  static const repro_search WRONG[] = {
      {.alpha = 2}, {.alpha = 1e-3}, {.tolerance = -1}, {.depth = "deep"}};
  static const char *const CAUSES[] = {"alpha", "alpha", "tol", "deep"};
  for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; i++)
    assert_failed_with(session, repro_confidence_interval(fit, 0, &WRONG[i], &interval), CAUSES[i]);
  repro_fit_free(fit);

  repro_model model = SHIFT;
  model.context = session;
  fit = repro_observe(session, &model, &zero, 99, NULL);
  assert_failed_with(session, repro_p_value(fit, &one, &one, NULL, &test), "interrupted");
  repro_fit_free(fit);
  model.generate = forget;
  fit = repro_observe(session, &model, &zero, 99, NULL);
  assert_failed_with(session, repro_p_value(fit, &one, &one, NULL, &test),
                     "finite\nnote: at mu = 1");
  repro_fit_free(fit);
  repro_close(session);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_runs_and_results_are_read),
      cmocka_unit_test(the_engine_gives_answers_known_in_closed_form),
      cmocka_unit_test(drawn_seeds_give_the_normal_interval),
      cmocka_unit_test(mistakes_are_errors),
  };
  return cmocka_run_group_tests_name("api", tests, NULL, NULL);
}
