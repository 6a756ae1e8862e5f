#include "study/coordinator.h"

static const char TASK[] = "experiment";

// The functions up to the public ones are called with the lock held.

static void end(Coordinator *coordinator, bool succeeded) {
  coordinator->succeeded = succeeded;
  coordinator->over = true;
}

static bool put_waiting(Coordinator *coordinator, Range range, Error *error) {
  if (range.count == 0) return true;
  if (!LIST_PUSH(&coordinator->waiting, range, error)) return false;
  Range *ranges = coordinator->waiting.items;
  size_t place = coordinator->waiting.count - 1;
  for (; place > 0 && ranges[place - 1].first < range.first; place--)
    ranges[place] = ranges[place - 1];
  ranges[place] = range;
  coordinator->waiting_rows += range.count;
  return true;
}

static bool find_missing_rows(Coordinator *coordinator, Error *error) {
  const Results *results = coordinator->results;
  size_t rows = results->design->rows;
  for (size_t row = results->filled; row < rows;) {
    Range missing = {.first = row};
    if (results->journal.length == 0) row = rows;
    while (row < rows && !results->batch_at[row]) row++;
    missing.count = row - missing.first;
    if (missing.count > 0 && !LIST_PUSH(&coordinator->waiting, missing, error)) return false;
    coordinator->waiting_rows += missing.count;
    if (row < rows) row += results_rows_at(results, row);
  }
  Range *ranges = coordinator->waiting.items;
  for (size_t i = 0, j = coordinator->waiting.count; i + 1 < j; i++, j--) {
    Range earlier = ranges[i];
    ranges[i] = ranges[j - 1];
    ranges[j - 1] = earlier;
  }
  coordinator->finished_rows = rows - coordinator->waiting_rows;
  return true;
}

static void note_failure(Coordinator *coordinator, const Report *report) {
  size_t row = report->range.first + report->done;
  if (row >= coordinator->failed_row) return;
  coordinator->failed_row = row;
  coordinator->error = *report->error;
  wire_rewind(&coordinator->failed_printed);
  text_append_bytes(&coordinator->failed_printed, report->printed.bytes, report->printed.length);
}

static bool take_in(Coordinator *coordinator, const Report *report, Error *error) {
  Results *results = coordinator->results;
  if (!checkpoint_append(coordinator->checkpoint, report->batches, error)) return false;
  text_append_bytes(&results->journal, report->batches.bytes, report->batches.length);
  if (!results_update(results, error)) return false;
  coordinator->finished_rows += report->done;
  coordinator->busy_seconds += report->seconds;
  control_report(coordinator->control, TASK, coordinator->finished_rows, results->design->rows);
  if (report->error && report->error->kind == ERROR_INTERRUPTED) {
    *error = *report->error;
    return false;
  }
  if (report->error) note_failure(coordinator, report);
  Range rest = {report->range.first + report->done, report->range.count - report->done};
  return put_waiting(coordinator, rest, error);
}

static void end_if_settled(Coordinator *coordinator) {
  const Design *design = coordinator->results->design;
  if (coordinator->results->filled < coordinator->failed_row) return;
  end(coordinator, coordinator->failed_row == design->rows);
  if (coordinator->succeeded) return;
  design_blame(design, coordinator->failed_row, &coordinator->error);
  const Text *printed = &coordinator->failed_printed;
  Error second; // the trial's own error matters more
  if (printed->length > 0)
    design->trial->print(design->trial->context, printed->bytes, printed->length, &second);
}

static void abandon(Coordinator *coordinator, const Error *error) {
  coordinator->error = *error;
  end(coordinator, false);
}

static void receive(Coordinator *coordinator, const Report *report) {
  if (report->range.count == 0) coordinator->workers++;
  if (coordinator->over) return;
  Error error;
  if (take_in(coordinator, report, &error))
    end_if_settled(coordinator);
  else
    abandon(coordinator, &error);
  pthread_cond_broadcast(&coordinator->changed);
}

static bool assign(Coordinator *coordinator, size_t wanted, Range *range) {
  *range = (Range){0};
  if (coordinator->over) return true;
  if (coordinator->waiting.count == 0) return false;
  Range *next = &coordinator->waiting.items[coordinator->waiting.count - 1];
  if (next->first >= coordinator->failed_row) return false;
  // Ranges shrink toward the end, so that the workers finish together.
  size_t fair_share = size_ceil_div(coordinator->waiting_rows, 2 * coordinator->workers);
  *range = (Range){next->first, size_min(size_min(wanted, fair_share), next->count)};
  next->first += range->count;
  next->count -= range->count;
  coordinator->waiting_rows -= range->count;
  if (next->count == 0) coordinator->waiting.count--;
  return true;
}

bool coordinator_start(Coordinator *coordinator, Results *results, Checkpoint *checkpoint,
                       const Control *control, Error *error) {
  *coordinator = (Coordinator){.results = results,
                               .checkpoint = checkpoint,
                               .control = control,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .failed_row = results->design->rows};
  if (!results_update(results, error) || !find_missing_rows(coordinator, error)) {
    abandon(coordinator, error);
    return false;
  }
  end_if_settled(coordinator);
  return true;
}

bool coordinator_finish(Coordinator *coordinator, Error *error) {
  control_report(coordinator->control, NULL, 0, 0);
  if (!coordinator->succeeded) *error = coordinator->error;
  free(coordinator->waiting.items);
  text_free(&coordinator->failed_printed);
  pthread_cond_destroy(&coordinator->changed);
  pthread_mutex_destroy(&coordinator->lock);
  return coordinator->succeeded;
}

void coordinator_receive(Coordinator *coordinator, const Report *report) {
  pthread_mutex_lock(&coordinator->lock);
  receive(coordinator, report);
  pthread_mutex_unlock(&coordinator->lock);
}

bool coordinator_assign(Coordinator *coordinator, size_t wanted, Range *range) {
  pthread_mutex_lock(&coordinator->lock);
  bool assigned = assign(coordinator, wanted, range);
  pthread_mutex_unlock(&coordinator->lock);
  return assigned;
}

void coordinator_abandon(Coordinator *coordinator, const Error *error) {
  pthread_mutex_lock(&coordinator->lock);
  if (!coordinator->over || coordinator->succeeded) abandon(coordinator, error);
  pthread_cond_broadcast(&coordinator->changed);
  pthread_mutex_unlock(&coordinator->lock);
}

static Range trade(void *context, int thread, const Report *report) {
  (void)thread;
  Coordinator *coordinator = context;
  Range range;
  pthread_mutex_lock(&coordinator->lock);
  receive(coordinator, report);
  while (!assign(coordinator, report->wanted, &range))
    pthread_cond_wait(&coordinator->changed, &coordinator->lock);
  pthread_mutex_unlock(&coordinator->lock);
  return range;
}

Desk coordinator_desk(Coordinator *coordinator) { return (Desk){coordinator, trade}; }
