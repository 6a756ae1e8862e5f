// A file of finished replicates: a header that says where they came from, then batches, which are
// only ever appended. docs/studies.md gives the format.
#pragma once

#include "random/stream.h"
#include "study/wire.h"

enum { CHECKPOINT_FORMAT = 1 };

// All that an experiment's results depend on, apart from the setting and the replicate.
typedef struct Origin {
  uint64_t code;     // the digest of the trial function and of the functions that it uses
  uint64_t captured; // the digest of the other values that they read
  uint64_t seed;
  StreamKey key; // of this call
} Origin;

typedef struct Checkpoint {
  const char *path; // NULL when there is no checkpoint, and then the functions below do nothing
  int descriptor;
  Origin origin;
  size_t length; // of what is sound in the file
  bool torn;     // whether more follows that
  double synced; // when it was last forced to the disk
} Checkpoint;

// Locks the file, creating it if need be, and appends its batches to `batches`. A file that holds
// any must be of this origin, whose key it then replaces, and whose seed too unless `seed_chosen`.
// Writes nothing.
bool checkpoint_open(Checkpoint *checkpoint, const char *path, Origin *origin, bool seed_chosen,
                     Text *batches, Error *error);

bool checkpoint_append(Checkpoint *checkpoint, Wire batches, Error *error);

// Fails if what was appended did not reach the disk.
bool checkpoint_close(Checkpoint *checkpoint, Error *error);

// What a file holds.
typedef struct CheckpointContents {
  Origin origin;
  size_t replicates; // in intact batches
} CheckpointContents;

// Reads and checks a file, without locking or changing it.
bool checkpoint_inspect(const char *path, CheckpointContents *contents, Error *error);
