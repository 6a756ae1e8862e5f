#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "toy_study.h"

enum { HEADER_BYTES = 80 };

static int make_path(void **state) {
  char *path = strdup("/tmp/repro-checkpoint-XXXXXX");
  *state = path;
  return path ? close(mkstemp(path)) : -1;
}

static int remove_path(void **state) {
  unlink(*state);
  free(*state);
  return 0;
}

static Text load(const char *path) {
  Text bytes = {0};
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  for (int byte; (byte = getc(file)) != EOF;) text_repeat(&bytes, (char)byte, 1);
  fclose(file);
  return bytes;
}

static void store(const char *path, const char *bytes, size_t length) {
  unlink(path);
  FILE *file = fopen(path, "wbx");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, length, file), length);
  fclose(file);
}

static void start(Toy *toy, const char *path, size_t reps, int threads) {
  toy_start(toy, reps, threads);
  toy->experiment.checkpoint = path;
  toy->print_below = 0.2;
}

static size_t finish_rightly(Toy *toy) {
  assert_true(toy_run(toy));
  toy_check_success(toy);
  toy_finish(toy);
  return toy->runs;
}

// Gives the number of replicates that had to run.
static size_t complete(const char *path, size_t reps, int threads) {
  Toy toy;
  start(&toy, path, reps, threads);
  return finish_rightly(&toy);
}

static size_t replicates_in(const char *path) {
  CheckpointContents contents;
  Error error;
  assert_true(checkpoint_inspect(path, &contents, &error));
  return contents.replicates;
}

static void check_refused(Toy *toy, const char *reason) {
  Text before = load(toy->experiment.checkpoint);
  assert_false(toy_run(toy));
  assert_non_null(strstr(toy->error.message, reason));
  assert_int_equal(toy->runs, 0);
  Text after = load(toy->experiment.checkpoint);
  assert_true(wire_equal(wire_of(&before), wire_of(&after)));
  text_free(&before);
  text_free(&after);
  toy_finish(toy);
}

static void only_missing_replicates_run(void **state) {
  assert_int_equal(complete(*state, 100, 1), 300);
  assert_int_equal(complete(*state, 100, 3), 0);
  assert_int_equal(complete(*state, 37, 2), 0);
  assert_int_equal(complete(*state, 250, 2), 450);
  assert_int_equal(replicates_in(*state), 750);
  Toy toy;
  start(&toy, *state, 250, 2);
  toy.experiment.settings.columns = &(Column){.name = "n", .numbers = (double[]){30, 15, 10}};
  assert_int_equal(finish_rightly(&toy), 250);
}

static void an_interrupted_run_resumes(void **state) {
  Toy toy;
  start(&toy, *state, 1000, 1);
  toy.interrupt_after = 1234;
  assert_false(toy_run(&toy));
  toy_finish(&toy);
  assert_int_equal(complete(*state, 1000, 3), 3000 - 1234);
}

static void a_file_cut_at_any_byte_resumes(void **state) {
  complete(*state, 4, 1);
  Text whole = load(*state);
  for (size_t length = 0, kept = 0; length < whole.length; length++) {
    store(*state, whole.bytes, length);
    assert_in_range(replicates_in(*state), kept, 11);
    kept = replicates_in(*state);
    assert_int_equal(complete(*state, 4, 1), 12 - kept);
    assert_int_equal(replicates_in(*state), 12);
  }
  text_free(&whole);
}

static void a_damaged_byte_costs_one_batch_or_is_refused(void **state) {
  complete(*state, 4, 1);
  Text whole = load(*state);
  for (size_t place = 0; place < whole.length; place++) {
    whole.bytes[place] ^= 0x10;
    store(*state, whole.bytes, whole.length);
    whole.bytes[place] ^= 0x10;
    Toy toy;
    start(&toy, *state, 4, 1);
    if (place < HEADER_BYTES)
      check_refused(&toy, place < 16 ? "not a checkpoint" : "` has ");
    else
      assert_in_range(finish_rightly(&toy), 1, 4);
  }
  text_free(&whole);
}

static void another_origin_is_refused(void **state) {
  complete(*state, 10, 1);
  assert_int_equal(truncate(*state, 700), 0);
  Toy toy;
  start(&toy, *state, 10, 1);
  toy.experiment.origin.code++;
  check_refused(&toy, "another trial function");
  start(&toy, *state, 10, 1);
  toy.experiment.origin.captured++;
  check_refused(&toy, "other values");
  start(&toy, *state, 10, 1);
  toy.experiment.origin.seed++;
  check_refused(&toy, "seed 3, not 4");
  store(*state, "a,b\n", 4);
  start(&toy, *state, 10, 1);
  check_refused(&toy, "is not a checkpoint");
}

static void a_run_without_a_chosen_seed_takes_the_files(void **state) {
  complete(*state, 10, 1);
  Toy toy;
  start(&toy, *state, 20, 2);
  Origin saved = toy.experiment.origin;
  toy.experiment.origin.seed = 99;
  toy.experiment.origin.key = stream_key(99);
  toy.experiment.seed_chosen = false;
  assert_true(toy_run(&toy));
  toy.experiment.origin = saved;
  toy_check_success(&toy);
  assert_int_equal(toy.runs, 30);
  toy_finish(&toy);
}

static void two_runs_cannot_share_a_file(void **state) {
  Checkpoint held;
  Text batches = {0};
  Error error;
  assert_true(checkpoint_open(&held, *state, &(Origin){0}, true, &batches, &error));
  Toy toy;
  start(&toy, *state, 10, 1);
  check_refused(&toy, "another run is using");
  assert_true(checkpoint_close(&held, &error));
  assert_int_equal(complete(*state, 10, 1), 30);
}

// A limit on the size of files stands in for a full disk: both cut a write short, then fail.
static void a_full_disk_is_an_error_and_loses_nothing_saved(void **state) {
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
  Toy toy;
  start(&toy, *state, 1000, 2);
  bool ran = toy_run(&toy);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_false(ran);
  assert_non_null(strstr(toy.error.message, "cannot write the checkpoint"));
  toy_finish(&toy);
  size_t saved = replicates_in(*state);
  assert_true(saved > 100);
  assert_int_equal(complete(*state, 1000, 1), 3000 - saved);
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, make_path, remove_path)

int main(void) {
  const struct CMUnitTest tests[] = {
      FILE_TEST(only_missing_replicates_run),
      FILE_TEST(an_interrupted_run_resumes),
      FILE_TEST(a_file_cut_at_any_byte_resumes),
      FILE_TEST(a_damaged_byte_costs_one_batch_or_is_refused),
      FILE_TEST(another_origin_is_refused),
      FILE_TEST(a_run_without_a_chosen_seed_takes_the_files),
      FILE_TEST(two_runs_cannot_share_a_file),
      FILE_TEST(a_full_disk_is_an_error_and_loses_nothing_saved),
  };
  return cmocka_run_group_tests_name("checkpoint", tests, NULL, NULL);
}
