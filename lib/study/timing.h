// Time, for pacing work. No result depends on it.
#pragma once

#include <math.h>
#include <time.h>

static inline double timing_now(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Sleeps between two looks for something that has been awaited since `start`. A longer wait takes
// longer naps, so that it frees the processor yet ends only a little late.
static inline void timing_nap(double start, double longest) {
  double seconds = fmin((timing_now(CLOCK_MONOTONIC) - start) / 8, longest);
  nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}
