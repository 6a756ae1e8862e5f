#include "study/worker.h"

#include <omp.h>

#include "base/memory.h"
#include "study/timing.h"

// One lucky row says little about the next thousand.
static const double FASTEST_GROWTH = 8;

typedef struct Worker {
  const Design *design;
  StreamKey key;
  Control control;
  void *trial; // opened when the first range comes
  Outcome outcome;
  size_t setting; // the one that `setting_key` is for
  StreamKey setting_key;
  Batch batch; // being gathered, with its layout and values in the next two texts
  Text layout, values;
  Text batches;
  Error error;
} Worker;

static void end_batch(Worker *worker, Wire printed) {
  if (worker->batch.count == 0) return;
  worker->batch.layout = wire_of(&worker->layout);
  worker->batch.values = wire_of(&worker->values);
  worker->batch.printed = printed;
  worker->batches.failed = worker->batches.failed || worker->layout.failed || worker->values.failed;
  batch_write(&worker->batch, &worker->batches);
  worker->batch.count = 0;
  wire_rewind(&worker->layout);
  wire_rewind(&worker->values);
}

static void end_silent_batch(Worker *worker) { end_batch(worker, (Wire){.bytes = ""}); }

static void keep_outcome(Worker *worker, size_t replicate) {
  const Outcome *outcome = &worker->outcome;
  if (replicate == 0 || !wire_equal(wire_of(&outcome->layout), wire_of(&worker->layout)))
    end_silent_batch(worker);
  if (worker->batch.count++ == 0) {
    worker->batch.setting = worker->design->digests[worker->setting];
    worker->batch.first = replicate;
    text_append_bytes(&worker->layout, outcome->layout.bytes, outcome->layout.length);
  }
  text_append_bytes(&worker->values, outcome->values.bytes, outcome->values.length);
  if (outcome->printed.length > 0) end_batch(worker, wire_of(&outcome->printed));
}

static bool run_row(Worker *worker, size_t row) {
  const Design *design = worker->design;
  const Trial *trial = design->trial;
  size_t setting = row / design->reps;
  size_t replicate = row % design->reps;
  outcome_clear(&worker->outcome);
  if (!control_continue(&worker->control, &worker->error)) return false;
  if (!worker->trial) worker->trial = trial->open(trial->context, &worker->control, &worker->error);
  if (!worker->trial) return false;
  if (setting != worker->setting) {
    worker->setting = setting;
    worker->setting_key = stream_key_child(worker->key, design->digests[setting]);
  }
  StreamKey key = stream_key_child(worker->setting_key, replicate);
  if (!trial->run(worker->trial, setting, key, &worker->outcome, &worker->error) ||
      !outcome_finish(&worker->outcome, &worker->error))
    return false;
  keep_outcome(worker, replicate);
  return true;
}

static size_t rows_wanted(size_t done, double seconds) {
  return (size_t)fmax(1, (double)done * fmin(RANGE_SECONDS / seconds, FASTEST_GROWTH));
}

static Report run_range(Worker *worker, Range range) {
  Report report = {.range = range, .printed.bytes = ""};
  wire_rewind(&worker->batches);
  double start = timing_now(CLOCK_MONOTONIC);
  bool ok = true;
  do {
    ok = run_row(worker, range.first + report.done);
    // The coarse clock lags by a few milliseconds, but takes only nanoseconds to read.
  } while (ok && ++report.done < range.count &&
           timing_now(CLOCK_MONOTONIC_COARSE) < start + 2 * RANGE_SECONDS);
  end_silent_batch(worker);
  if (!ok) report.printed = wire_of(&worker->outcome.printed);
  if (!text_finish(&worker->batches, &worker->error)) {
    ok = false;
    report.done = 0;
    wire_rewind(&worker->batches);
  }
  report.error = ok ? NULL : &worker->error;
  report.batches = wire_of(&worker->batches);
  report.seconds = timing_now(CLOCK_MONOTONIC) - start;
  report.wanted = rows_wanted(report.done, report.seconds);
  return report;
}

static void work(const Design *design, StreamKey key, const Control *control, Desk desk) {
  Worker worker = {.design = design, .key = key, .setting = SIZE_MAX};
  worker.control = control_for_worker(control);
  Report report = {.wanted = 1, .batches.bytes = "", .printed.bytes = ""};
  for (Range range; (range = desk.trade(desk.context, omp_get_thread_num(), &report)).count > 0;)
    report = run_range(&worker, range);
  if (worker.trial) design->trial->close(worker.trial);
  outcome_free(&worker.outcome);
  text_free(&worker.layout);
  text_free(&worker.values);
  text_free(&worker.batches);
}

static int team_size(const Design *design, const Control *control) {
  return (int)size_min(size_max((size_t)control->threads, 1), design->rows);
}

void workers_run(const Design *design, StreamKey key, const Control *control, Desk desk) {
#pragma omp parallel num_threads(team_size(design, control))
  work(design, key, control, desk);
}
