// Resuming a script that was given no seed. Whatever it drew before its first checkpoint must be
// drawn again as it was, and the seed for that is known only once the script names the file. So
// the script runs on a fresh seed until then, with what it prints after its first draw held back;
// if the file has another seed, that output is dropped and the script starts again.
#pragma once

#include "interp/interp.h"

typedef struct Resume {
  Session *session;
  Output output;       // the host's
  bool settled;        // the seed will not change any more
  bool holding;        // output goes to `held`
  bool starting_again; // the first run has been told to fail
  Text held;
  size_t passed;   // writes that came before any draw, and so would be the same under any seed
  size_t repeated; // how many of those the second run has yet to repeat
} Resume;

// These bracket the run of a whole script, with echo, in a new session that has an output.
// `resume_finish` takes that run's outcome, and gives the final one.
void resume_start(Resume *resume, Session *session);
bool resume_finish(Resume *resume, bool succeeded);

// For an experiment that is about to open this checkpoint: makes its seed the session's, if the
// user chose none and it is not too late. Fails, to unwind the script, if that must start again.
bool resume_adopt_seed(Interp *interp, const char *path);
