// Trades of reports for ranges, between the workers of other ranks and the coordinator on rank 0.
#pragma once

#include "study/cluster.h"
#include "study/coordinator.h"

// On rank 0, beside its own workers: answers the other ranks until all have left, or until the
// experiment has failed.
void remote_serve(Cluster *cluster, Coordinator *coordinator);

// On any other rank: runs workers until rank 0 has dismissed them.
bool remote_work(Cluster *cluster, const Design *design, StreamKey key, const Control *control,
                 Error *error);
