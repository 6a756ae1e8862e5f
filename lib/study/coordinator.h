// Hands out an experiment's rows, and takes in what the workers report. One lock guards it all.
#pragma once

#include <pthread.h>

#include "base/memory.h"
#include "study/checkpoint.h"
#include "study/results.h"
#include "study/worker.h"

typedef struct Coordinator {
  Results *results;
  Checkpoint *checkpoint;
  const Control *control;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  LIST(Range) waiting; // rows that no worker has, the earliest range last
  size_t waiting_rows, finished_rows, workers;
  double busy_seconds; // of this rank's workers
  // The earliest row known to fail, or the number of rows. Rows before it still run, since one of
  // them may fail too, and the error must not depend on which worker was faster.
  size_t failed_row;
  Text failed_printed;
  Error error;
  atomic_bool over; // once set, nothing more is handed out or taken in
  bool succeeded;
} Coordinator;

// Rows that the results hold already are not handed out. Finish it also if this fails.
bool coordinator_start(Coordinator *coordinator, Results *results, Checkpoint *checkpoint,
                       const Control *control, Error *error);

// Once all workers have gone: whether the table is complete, and if not, why.
bool coordinator_finish(Coordinator *coordinator, Error *error);

void coordinator_receive(Coordinator *coordinator, const Report *report);

// False if a worker must ask again later. An empty range means that the experiment is over.
bool coordinator_assign(Coordinator *coordinator, size_t wanted, Range *range);

// Ends the experiment with an error that belongs to no row.
void coordinator_abandon(Coordinator *coordinator, const Error *error);

// For the workers of this process.
Desk coordinator_desk(Coordinator *coordinator);
