#include "toy_study.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "base/memory.h"
#include "study/digest.h"

static const double SIZES[TOY_SETTINGS] = {10, 20, 30};
static const Column SIZE_COLUMN = {.name = "n", .numbers = SIZES};
static const Source SOURCE = {"toy.repro", "the trial's text", 16};

typedef struct ToyWorker {
  Toy *toy;
  const Control *control;
} ToyWorker;

static void *open_worker(void *toy, const Control *control, Error *error) {
  ToyWorker *worker = memory_raw(1, sizeof *worker, error);
  if (worker) *worker = (ToyWorker){toy, control};
  return worker;
}

static double first_uniform(StreamKey key) {
  Stream stream;
  stream_start(&stream, key);
  return stream_uniform(&stream);
}

static bool run(void *context, size_t setting, StreamKey key, Outcome *outcome, Error *error) {
  const ToyWorker *worker = context;
  Toy *toy = worker->toy;
  double u = first_uniform(key);
  if (++toy->runs == toy->interrupt_after) toy->interrupted = true;
  if (toy->replace) return toy->replace(worker->control, setting, u, outcome, error);
  if (u < toy->print_below) text_printf(&outcome->printed, "%a\n", u);
  if (u < toy->fail_below) return error_at(error, ((Span){&SOURCE, 4, 9}), "u is too small");
  double n = toy->experiment.settings.columns[0].numbers[setting];
  outcome_add_number(outcome, "u", u, false);
  outcome_add_number(outcome, "big", u > 0.5, true);
  outcome_add_vector(outcome, "pair", (double[]){n, n * u}, 2, false);
  outcome_add_string(outcome, "sign", u > 0.5 ? "plus" : "");
  return true;
}

static void describe(void *toy, size_t setting, Text *out) {
  text_printf(out, "n = %.0f", ((Toy *)toy)->experiment.settings.columns[0].numbers[setting]);
}

static bool print(void *toy, const char *bytes, size_t length, Error *error) {
  text_append_bytes(&((Toy *)toy)->printed, bytes, length);
  return text_finish(&((Toy *)toy)->printed, error);
}

void toy_start(Toy *toy, size_t reps, int threads) {
  *toy = (Toy){.control = {.threads = threads, .interrupted = &toy->interrupted}};
  toy->experiment = (Experiment){.trial = {toy, open_worker, free, run, describe, print},
                                 .settings = {&SIZE_COLUMN, 1, TOY_SETTINGS},
                                 .reps = reps,
                                 .origin = {1, 2, 3, stream_key(3)},
                                 .seed_chosen = true,
                                 .control = &toy->control};
}

bool toy_run(Toy *toy) {
  return experiment_run(&toy->experiment, &toy->arena, &toy->table, &toy->error);
}

void toy_finish(Toy *toy) {
  text_free(&toy->printed);
  arena_free(&toy->arena);
}

double toy_draw(const Toy *toy, size_t setting, size_t replicate) {
  uint64_t label = digest_word(digest_row(&toy->experiment.settings, setting), 0);
  StreamKey key = stream_key_child(toy->experiment.origin.key, label);
  return first_uniform(stream_key_child(key, replicate));
}

// Checks what was printed up to the first row that fails, and gives that row.
static size_t check_printed(const Toy *toy) {
  size_t reps = toy->experiment.reps;
  Text expected = {0};
  size_t row = 0;
  for (; row < toy->experiment.settings.row_count * reps; row++) {
    double u = toy_draw(toy, row / reps, row % reps);
    if (u < toy->print_below) text_printf(&expected, "%a\n", u);
    if (u < toy->fail_below) break;
  }
  assert_string_equal(text_string(&toy->printed), text_string(&expected));
  text_free(&expected);
  return row;
}

void toy_check_success(const Toy *toy) {
  static const char *const NAMES[] = {"n", "u", "big", "pair[1]", "pair[2]", "sign"};
  const Column *columns = toy->table.columns;
  size_t reps = toy->experiment.reps;
  assert_int_equal(toy->table.row_count, check_printed(toy));
  assert_int_equal(toy->table.column_count, COUNT_OF(NAMES));
  for (size_t j = 0; j < COUNT_OF(NAMES); j++) {
    assert_string_equal(columns[j].name, NAMES[j]);
    assert_int_equal(columns[j].logical, j == 2);
  }
  for (size_t row = 0; row < toy->table.row_count; row++) {
    double n = toy->experiment.settings.columns[0].numbers[row / reps];
    double u = toy_draw(toy, row / reps, row % reps);
    const double expected[] = {n, u, u > 0.5, n, n * u};
    for (size_t j = 0; j < COUNT_OF(expected); j++)
      assert_true(columns[j].numbers[row] == expected[j]);
    assert_string_equal(columns[5].strings[row], u > 0.5 ? "plus" : "");
  }
}

void toy_check_failure(const Toy *toy) {
  size_t reps = toy->experiment.reps;
  size_t row = check_printed(toy);
  Text note = {0};
  text_printf(&note, "in replicate %zu with n = %zu", row % reps + 1, 10 * (row / reps + 1));
  assert_string_equal(toy->error.message, "u is too small");
  assert_string_equal(toy->error.note, text_string(&note));
  assert_string_equal(toy->error.span.source->name, SOURCE.name);
  assert_string_equal(toy->error.span.source->text, SOURCE.text);
  assert_int_equal(toy->error.span.start, 4);
  assert_int_equal(toy->error.span.end, 9);
  text_free(&note);
}
