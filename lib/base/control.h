// What the host decides about a long computation: its threads, its progress, and when it stops.
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct Control {
  int threads;                    // the most that may run at once; 0 counts as 1
  const atomic_bool *interrupted; // may be NULL
  const atomic_bool *abandoned;   // may be NULL; set once a parallel job needs no more results
  // May be NULL. Called from one thread at a time, often. `total` is 0 when it is not known, and
  // `task` is NULL when the work has ended.
  void (*progress)(void *context, const char *task, size_t done, size_t total);
  void *context;
} Control;

static inline bool control_flag_is_set(const atomic_bool *flag) {
  return flag && atomic_load_explicit(flag, memory_order_relaxed);
}

static inline bool control_stopped(const Control *control) {
  return control_flag_is_set(control->interrupted) || control_flag_is_set(control->abandoned);
}

// Fails with ERROR_INTERRUPTED once the host has asked for a stop. Cheap enough for inner loops.
static inline bool control_continue(const Control *control, Error *error) {
  if (!control_stopped(control)) return true;
  error_set(error, "interrupted");
  error->kind = ERROR_INTERRUPTED;
  return false;
}

static inline void control_report(const Control *control, const char *task, size_t done,
                                  size_t total) {
  if (control->progress) control->progress(control->context, task, done, total);
}

// The control for one worker of a parallel job: it can be stopped, but is serial and silent.
static inline Control control_for_worker(const Control *control) {
  return (Control){
      .threads = 1, .interrupted = control->interrupted, .abandoned = control->abandoned};
}
