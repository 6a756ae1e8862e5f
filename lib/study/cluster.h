// The ranks of a job. All run the same script; rank 0 alone speaks to the user, and the others
// speak only to it. Wherever rank 0 waits, it also listens for another rank's failure, and fails
// with that error. Once rank 0 has failed, the host must end the job.
#pragma once

#include "base/arena.h"
#include "base/control.h"
#include "study/transport.h"
#include "study/wire.h"

// Start from `{.transport = ...}`.
typedef struct Cluster {
  Transport transport;
  Arena arena; // for the source text that other ranks' errors point into
} Cluster;

void cluster_free(Cluster *cluster);

// In this section, NULL stands for a process that runs alone, for which the steps do nothing.
static inline bool cluster_is_shared(const Cluster *cluster) {
  return cluster && cluster->transport.size > 1;
}
static inline bool cluster_leads(const Cluster *cluster) {
  return !cluster || cluster->transport.rank == 0;
}

// Rank 0 waits until all ranks have come to this point, and fails if one came with another
// `purpose`, which is the digest of what it is about to do. The others do not wait, so a share
// must come before the next meeting.
bool cluster_meet(Cluster *cluster, uint64_t purpose, const Control *control, Error *error);

// Replaces every rank's `text` with rank 0's.
bool cluster_share(Cluster *cluster, Text *text, const Control *control, Error *error);

// As above, for one word.
bool cluster_share_word(Cluster *cluster, uint64_t *word, const Control *control, Error *error);

// How a rank other than 0 reports the error that ended its script.
void cluster_fail(Cluster *cluster, const Error *error);

// ---- For the hand-out of work ------------------------------------------------------------------

// Thread t of a rank gets its ranges under TAG_RANGE + t.
enum { TAG_FAILURE, TAG_MEET, TAG_SHARE, TAG_REPORT, TAG_RANGE };

bool cluster_send(const Cluster *cluster, int to, int tag, const Text *message, Error *error);

// Replaces `message` with the next one that has this tag, if one has come; else sets `from` to -1.
bool cluster_poll(Cluster *cluster, int tag, Text *message, int *from, Error *error);

// As above, but waits for one, without holding a processor.
bool cluster_await(Cluster *cluster, int tag, Text *message, int *from, const Control *control,
                   Error *error);

// An error travels with the text that it points into.
void cluster_put_error(Text *out, const Error *error);
void cluster_take_error(Cluster *cluster, Wire *wire, Error *error);
