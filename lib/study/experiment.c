#include "study/experiment.h"

#include "study/digest.h"
#include "study/remote.h"

// On a busy machine, waiting for another thread to be scheduled can take many times as long.
static const double QUICK_SECONDS = 5e-4;

typedef struct Lead {
  Cluster *cluster;
  Coordinator coordinator;
} Lead;

// The desk of a worker that starts alone, and so never has to wait.
static Range trade_while_quick(void *context, int thread, const Report *report) {
  (void)thread;
  Lead *lead = context;
  Range range = {0};
  coordinator_receive(&lead->coordinator, report);
  if (lead->coordinator.busy_seconds < QUICK_SECONDS)
    coordinator_assign(&lead->coordinator, report->wanted, &range);
  return range;
}

static void *serve(void *context) {
  Lead *lead = context;
  remote_serve(lead->cluster, &lead->coordinator);
  return NULL;
}

// Other ranks are served by a thread of its own, since each of rank 0's workers may be busy with
// one replicate for hours.
static void run_workers(const Experiment *experiment, const Design *design, StreamKey key,
                        Lead *lead) {
  pthread_t server;
  bool serves = cluster_is_shared(lead->cluster);
  int failure = serves ? pthread_create(&server, NULL, serve, lead) : 0;
  if (failure) {
    Error error;
    error_set(&error, "cannot start a thread: %s", strerror(failure));
    coordinator_abandon(&lead->coordinator, &error);
    return;
  }
  Control control = *experiment->control;
  if (!control.abandoned) control.abandoned = &lead->coordinator.over;
  if (experiment->quick && *experiment->quick && !serves) {
    Control alone = control_for_worker(&control);
    workers_run(design, key, &alone, (Desk){lead, trade_while_quick});
  }
  if (!lead->coordinator.over)
    workers_run(design, key, &control, coordinator_desk(&lead->coordinator));
  if (serves) pthread_join(server, NULL);
}

static bool coordinate(const Experiment *experiment, StreamKey key, Results *results,
                       Checkpoint *checkpoint, Error *error) {
  Lead lead = {.cluster = experiment->cluster};
  if (coordinator_start(&lead.coordinator, results, checkpoint, experiment->control, error))
    run_workers(experiment, results->design, key, &lead);
  if (experiment->quick) *experiment->quick = lead.coordinator.busy_seconds < QUICK_SECONDS;
  return coordinator_finish(&lead.coordinator, error);
}

static bool share_key(const Experiment *experiment, StreamKey *key, Error *error) {
  return cluster_share_word(experiment->cluster, &key->words[0], experiment->control, error) &&
         cluster_share_word(experiment->cluster, &key->words[1], experiment->control, error);
}

static bool lead(const Experiment *experiment, Results *results, Error *error) {
  Origin origin = experiment->origin;
  Checkpoint checkpoint;
  if (!checkpoint_open(&checkpoint, experiment->checkpoint, &origin, experiment->seed_chosen,
                       &results->journal, error))
    return false;
  bool ok = share_key(experiment, &origin.key, error) &&
            coordinate(experiment, origin.key, results, &checkpoint, error);
  Error second;
  return checkpoint_close(&checkpoint, ok ? error : &second) && ok &&
         cluster_share(experiment->cluster, &results->journal, experiment->control, error);
}

static bool follow(const Experiment *experiment, Results *results, Error *error) {
  StreamKey key = {{0}};
  results->silent = true;
  return share_key(experiment, &key, error) &&
         remote_work(experiment->cluster, results->design, key, experiment->control, error) &&
         cluster_share(experiment->cluster, &results->journal, experiment->control, error) &&
         results_update(results, error);
}

static uint64_t purpose(const Origin *origin, const Design *design) {
  uint64_t digest = digest_word(digest_word(origin->code, origin->captured), design->reps);
  for (size_t s = 0; s < design->settings.row_count; s++)
    digest = digest_word(digest, design->digests[s]);
  return digest;
}

bool experiment_run(const Experiment *experiment, Arena *arena, Table *table, Error *error) {
  Design design;
  Results results;
  if (!design_create(&experiment->trial, &experiment->settings, experiment->reps, arena, &design,
                     error) ||
      !cluster_meet(experiment->cluster, purpose(&experiment->origin, &design), experiment->control,
                    error) ||
      !results_start(&results, &design, arena, error))
    return false;
  bool ok = (cluster_leads(experiment->cluster) ? lead : follow)(experiment, &results, error);
  *table = results.table;
  results_finish(&results);
  return ok;
}
