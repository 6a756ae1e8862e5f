// Usage: client SETUP WORK. Runs the first code through the C API, then times the second.
#include <stdio.h>

#include "repro.h"
#include "study/timing.h"

enum { ROUNDS = 3, CALLS = 50 };

int main(int count, char **words) {
  repro_session *session = repro_open(&(repro_options){.seeded = true, .seed = 1});
  if (count != 3 || !session) return 2;
  bool ok = repro_run(session, words[1]);
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double start = timing_now(CLOCK_MONOTONIC);
    for (int call = 0; ok && call < CALLS; call++) ok = repro_run(session, words[2]);
    best = fmin(best, (timing_now(CLOCK_MONOTONIC) - start) / CALLS);
  }
  if (ok)
    printf("{\"seconds\": %g}\n", best);
  else
    fputs(repro_error(session), stderr);
  repro_close(session);
  return !ok;
}
