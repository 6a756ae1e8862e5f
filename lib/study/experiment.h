// Runs a trial many times at each setting, on all threads and ranks. The table, what the trial
// prints, and the error if there is one are the same however the work was shared or resumed.
#pragma once

#include "study/checkpoint.h"
#include "study/cluster.h"
#include "study/design.h"

typedef struct Experiment {
  Trial trial;
  Table settings; // without settings: one row and no columns
  size_t reps;
  Origin origin;          // its digests matter only with a checkpoint or a cluster
  bool seed_chosen;       // by the user, so that a checkpoint from another seed is refused
  const char *checkpoint; // a path, or NULL
  Cluster *cluster;       // may be NULL; if not, every rank makes this call and gets the table
  const Control *control;
  // May be NULL. Says whether the last experiment like this one was too quick to gain from threads,
  // and is then set for this one. If it was, this one takes other threads only once it proves slow.
  bool *quick;
} Experiment;

// The table has a row per replicate, setting by setting: the settings, then the record's fields.
bool experiment_run(const Experiment *experiment, Arena *arena, Table *table, Error *error);
