// Digests of all that a trial's results can depend on, so that a checkpoint or another rank can be
// checked against it. They are the same in every process that would get the same results.
#pragma once

#include "base/table.h"
#include "interp/interp.h"
#include "study/checkpoint.h"

// Sets `origin->code` from the trial and every function that it can reach, and `origin->captured`
// from the values that those read. Where they call `arg` or read files, the arguments and files
// that any of their strings or the settings' strings name count as values too.
bool fingerprint_trial(Interp *interp, Value trial, const Table *settings, Origin *origin);
