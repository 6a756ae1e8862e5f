// Usage: mpirun -n 2 handout SIZE CHECKPOINT. Runs an experiment whose replicates take just so long
// that a batch holds SIZE of them, and prints the processor time that rank 0 spends on each of rank
// 1's batches: from finding the message, through the checkpoint and the table, to the answer.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../src/mpi/plugin.h"
#include "study/experiment.h"
#include "study/timing.h"
#include "study/worker.h"

enum { BATCHES = 100, FIELDS = 4 };

typedef struct Meter {
  Transport mpi;
  double found_at, seconds;
  size_t batches;
} Meter;

static bool metered_peek(void *context, int tag, int *from, size_t *length) {
  Meter *meter = context;
  double now = timing_now(CLOCK_THREAD_CPUTIME_ID);
  bool found = meter->mpi.peek(NULL, tag, from, length);
  if (found && tag == TAG_REPORT) meter->found_at = now;
  return found;
}

static void metered_send(void *context, int to, int tag, const char *bytes, size_t length) {
  Meter *meter = context;
  meter->mpi.send(NULL, to, tag, bytes, length);
  if (tag < TAG_RANGE) return;
  meter->seconds += timing_now(CLOCK_THREAD_CPUTIME_ID) - meter->found_at;
  meter->batches++;
}

static void *open_worker(void *seconds, const Control *control, Error *error) {
  (void)control, (void)error;
  return seconds;
}

static void close_worker(void *worker) { (void)worker; }

static bool spin(void *seconds, size_t setting, StreamKey key, Outcome *outcome, Error *error) {
  (void)setting, (void)key, (void)error;
  double end = timing_now(CLOCK_MONOTONIC) + *(double *)seconds;
  outcome_add_vector(outcome, "x", (double[FIELDS]){0}, FIELDS, false);
  while (timing_now(CLOCK_MONOTONIC) < end) continue;
  return true;
}

int main(int count, char **words) {
  Meter meter = {0};
  if (count != 3 || !REPRO_MPI.start(&meter.mpi)) return 2;
  size_t size = strtoul(words[1], NULL, 10);
  double seconds = RANGE_SECONDS / (double)size;
  Cluster cluster = {.transport = {meter.mpi.rank, meter.mpi.size, &meter, metered_send,
                                   metered_peek, meter.mpi.receive}};
  Experiment experiment = {.trial = {&seconds, open_worker, close_worker, spin, NULL, NULL},
                           .settings = {.row_count = 1},
                           .reps = BATCHES * size,
                           .checkpoint = words[2],
                           .cluster = &cluster,
                           .control = &(Control){.threads = 1}};
  Arena arena = {0};
  Table table;
  Error error;
  if (!experiment_run(&experiment, &arena, &table, &error)) {
    fprintf(stderr, "%s\n", error.message);
    REPRO_MPI.abort(1);
  }
  if (cluster_leads(&cluster)) {
    double cost = meter.seconds / (double)meter.batches;
    printf("{\"seconds\": %g, \"workers\": %g}\n", cost, RANGE_SECONDS / cost);
    unlink(words[2]);
  }
  arena_free(&arena);
  REPRO_MPI.finish();
  return 0;
}
