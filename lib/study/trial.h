// What an experiment runs. The caller supplies it as callbacks.
#pragma once

#include "base/control.h"
#include "base/table.h"
#include "random/stream.h"
#include "study/batch.h"

typedef struct Trial {
  void *context;
  // Each thread opens its own worker. `control` outlives it.
  void *(*open)(void *context, const Control *control, Error *error);
  void (*close)(void *worker);
  // Runs one replicate. Its outcome must depend on nothing but the setting and the key.
  bool (*run)(void *worker, size_t setting, StreamKey key, Outcome *outcome, Error *error);
  // Appends a setting as people read it, such as "n = 100, m = 5". Called from any thread.
  void (*describe)(void *context, size_t setting, Text *out);
  // Takes what the replicates printed, in their order. Called from one thread at a time.
  bool (*print)(void *context, const char *bytes, size_t length, Error *error);
} Trial;
