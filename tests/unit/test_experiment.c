#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

#include "study/summary.h"
#include "toy_study.h"

static void any_number_of_threads_gives_the_plain_loops_table(void **state) {
  (void)state;
  for (int threads = 0; threads <= 5; threads++) {
    for (size_t reps = 1; reps <= 10000; reps *= 10) {
      Toy toy;
      toy_start(&toy, reps, threads);
      toy.print_below = 0.1;
      assert_true(toy_run(&toy));
      toy_check_success(&toy);
      assert_int_equal(toy.runs, TOY_SETTINGS * reps);
      toy_finish(&toy);
    }
  }
}

static void a_wrong_guess_of_quickness_changes_no_row(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 30000, 3);
  bool quick = true;
  toy.experiment.quick = &quick;
  assert_true(toy_run(&toy));
  toy_check_success(&toy);
  assert_int_equal(toy.runs, TOY_SETTINGS * 30000);
  assert_false(quick);
  toy_finish(&toy);
}

static void the_first_failing_replicate_is_the_one_reported(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 30; seed++) {
    Toy toy;
    toy_start(&toy, 400, 1 + (int)seed % 4);
    toy.experiment.origin.key = stream_key(seed);
    toy.fail_below = 0.01;
    toy.print_below = 0.05;
    assert_false(toy_run(&toy));
    toy_check_failure(&toy);
    toy_finish(&toy);
  }
}

static bool fail_or_hang(const Control *control, size_t setting, double u, Outcome *outcome,
                         Error *error) {
  (void)u, (void)outcome;
  usleep(20000);
  if (setting == 0) return error_set(error, "the first fails");
  while (control_continue(control, error)) usleep(100);
  return false;
}

static void an_error_does_not_wait_for_later_replicates(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 1, 3);
  toy.replace = fail_or_hang;
  assert_false(toy_run(&toy));
  assert_string_equal(toy.error.message, "the first fails");
  toy_finish(&toy);
}

static void an_interrupt_stops_all_threads(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 100000, 2);
  toy.interrupt_after = 500;
  assert_false(toy_run(&toy));
  assert_int_equal(toy.error.kind, ERROR_INTERRUPTED);
  assert_true(toy.runs < TOY_SETTINGS * toy.experiment.reps);
  toy_finish(&toy);
}

typedef struct Progress {
  size_t done, total;
  bool went_back, ended;
} Progress;

static void note_progress(void *context, const char *task, size_t done, size_t total) {
  Progress *progress = context;
  if (task) *progress = (Progress){done, total, progress->went_back || done < progress->done, 0};
  progress->ended = !task;
}

static void progress_rises_to_the_total_and_ends(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 1000, 2);
  Progress progress = {0};
  toy.control.progress = note_progress;
  toy.control.context = &progress;
  assert_true(toy_run(&toy));
  assert_true(progress.done == 3000 && progress.total == 3000);
  assert_true(progress.ended && !progress.went_back);
  toy_finish(&toy);
}

static bool shuffle_fields(const Control *control, size_t setting, double u, Outcome *outcome,
                           Error *error) {
  (void)control, (void)setting, (void)error;
  if (u < 0.5) outcome_add_number(outcome, "a", u, false);
  outcome_add_number(outcome, "b", u < 0.9 ? 1 : 7, u < 0.9);
  if (u >= 0.5) outcome_add_number(outcome, "a", u, false);
  return true;
}

static void fields_match_by_name_and_logicals_mix_with_numbers(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 100, 2);
  toy.replace = shuffle_fields;
  assert_true(toy_run(&toy));
  size_t a = toy.table.columns[1].name[0] == 'a' ? 1 : 2;
  assert_false(toy.table.columns[3 - a].logical);
  for (size_t row = 0; row < 300; row++) {
    double u = toy_draw(&toy, row / 100, row % 100);
    assert_true(toy.table.columns[a].numbers[row] == u);
    assert_true(toy.table.columns[3 - a].numbers[row] == (u < 0.9 ? 1 : 7));
  }
  toy_finish(&toy);
}

static void equal_settings_get_their_own_streams(void **state) {
  (void)state;
  Toy toy;
  toy_start(&toy, 1, 1);
  toy.experiment.settings.columns = &(Column){.name = "n", .numbers = (double[]){5, 5, 5}};
  assert_true(toy_run(&toy));
  const double *u = toy.table.columns[1].numbers;
  assert_true(u[0] != u[1] && u[1] != u[2] && u[0] != u[2]);
  toy_finish(&toy);
}

static void the_last_factor_varies_fastest(void **state) {
  (void)state;
  Column n = {.name = "n", .numbers = (double[]){1, 2}};
  Column law = {.name = "law", .strings = (const char *[]){"a", "b", "c"}};
  Arena arena = {0};
  Error error;
  Table settings;
  assert_true(design_cross((Table[]){{&n, 1, 2}, {&law, 1, 3}}, 2, &arena, &settings, &error));
  assert_int_equal(settings.row_count, 6);
  for (size_t row = 0; row < 6; row++) {
    assert_int_equal(settings.columns[0].numbers[row], 1 + row / 3);
    assert_string_equal(settings.columns[1].strings[row], law.strings[row % 3]);
  }
  arena_free(&arena);
}

// Group "b" has 1, 2 and 6 above the offset: mean 3, variance 7.
static void summaries_are_means_and_standard_errors_by_first_appearance(void **state) {
  (void)state;
  const double offset = 1e12;
  const Column columns[] = {
      {.name = "x", .numbers = (double[]){offset + 1, 5, offset + 2, offset + 6}},
      {.name = "group", .strings = (const char *[]){"b", "a", "b", "b"}},
      {.name = "remark", .strings = (const char *[]){"", "", "", ""}}};
  Arena arena = {0};
  Error error;
  Table summary;
  assert_true(summary_by(&(Table){columns, 3, 4}, (size_t[]){1}, 1, &arena, &summary, &error));
  assert_true(summary.row_count == 2 && summary.column_count == 3);
  assert_string_equal(summary.columns[0].strings[0], "b");
  assert_string_equal(summary.columns[2].name, "x_se");
  assert_true(summary.columns[1].numbers[0] == offset + 3 && summary.columns[1].numbers[1] == 5);
  assert_true(fabs(summary.columns[2].numbers[0] - sqrt(7.0 / 3)) < 1e-15);
  assert_true(isnan(summary.columns[2].numbers[1]));
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_number_of_threads_gives_the_plain_loops_table),
      cmocka_unit_test(a_wrong_guess_of_quickness_changes_no_row),
      cmocka_unit_test(the_first_failing_replicate_is_the_one_reported),
      cmocka_unit_test(an_error_does_not_wait_for_later_replicates),
      cmocka_unit_test(an_interrupt_stops_all_threads),
      cmocka_unit_test(progress_rises_to_the_total_and_ends),
      cmocka_unit_test(fields_match_by_name_and_logicals_mix_with_numbers),
      cmocka_unit_test(equal_settings_get_their_own_streams),
      cmocka_unit_test(the_last_factor_varies_fastest),
      cmocka_unit_test(summaries_are_means_and_standard_errors_by_first_appearance),
  };
  return cmocka_run_group_tests_name("experiment", tests, NULL, NULL);
}
