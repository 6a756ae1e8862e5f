// One line of progress on standard error, for work that takes long enough to need it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Zero-initialise before use.
typedef struct Progress {
  bool running, visible;
  double started, drawn; // times in seconds
  size_t first_done; // work that was already there, as after a checkpoint, says nothing of speed
  size_t done, total;
} Progress;

// A `Control`'s callback, whose context is a Progress.
void progress_report(void *context, const char *task, size_t done, size_t total);

// Makes way for other text. The next report may draw the line again.
void progress_hide(Progress *progress);
