// What a script must do differently when several ranks run it.
#pragma once

#include "interp/interp.h"
#include "study/cluster.h"

// The ranks that are all at this point of the script. NULL within a replicate, which one rank runs.
Cluster *ranks_cluster(const Interp *interp);

// As `file_replace`, but only rank 0 writes: after all ranks are done with the old file, and before
// any reads the new one.
bool ranks_write_file(Interp *interp, const char *path, const char *bytes, size_t length);
