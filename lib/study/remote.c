#include "study/remote.h"

#include "study/timing.h"

// A worker waits half of this, on average, at each trade: about 1% of the time that a range takes.
static const double LONGEST_NAP_SECONDS = 0.0004;

// A report's message is these words, two strings, and any error. An empty one says that all of a
// rank's workers have left.
static void put_report(Text *out, int thread, const Report *report) {
  const uint64_t words[] = {(uint64_t)thread, report->range.first, report->range.count,
                            report->done,     report->wanted,      report->error != NULL};
  for (size_t i = 0; i < COUNT_OF(words); i++) wire_put_word(out, words[i]);
  wire_put_bytes(out, report->batches.bytes, report->batches.length);
  wire_put_bytes(out, report->printed.bytes, report->printed.length);
  if (report->error) cluster_put_error(out, report->error);
}

static Report take_report(Cluster *cluster, Wire wire, int *thread, Error *trial_error) {
  Report report = {0};
  *thread = (int)wire_word(&wire);
  report.range.first = wire_word(&wire);
  report.range.count = wire_word(&wire);
  report.done = wire_word(&wire);
  report.wanted = wire_word(&wire);
  report.error = wire_word(&wire) ? trial_error : NULL;
  report.batches = wire_string(&wire);
  report.printed = wire_string(&wire);
  if (report.error) cluster_take_error(cluster, &wire, trial_error);
  return report;
}

// ---- Rank 0 ------------------------------------------------------------------------------------

typedef struct Request {
  int rank, thread;
  size_t wanted;
} Request;

typedef struct Server {
  Cluster *cluster;
  Coordinator *coordinator;
  LIST(Request) unanswered;
  int ranks_present;
  Text message;
  Error error;
} Server;

static bool take_message(Server *server, int from) {
  if (server->message.length == 0) {
    server->ranks_present--;
    return true;
  }
  Request request = {.rank = from};
  Error trial_error;
  Report report =
      take_report(server->cluster, wire_of(&server->message), &request.thread, &trial_error);
  coordinator_receive(server->coordinator, &report);
  request.wanted = report.wanted;
  return LIST_PUSH(&server->unanswered, request, &server->error);
}

static bool answer_requests(Server *server) {
  for (; server->unanswered.count > 0; server->unanswered.count--) {
    Request request = server->unanswered.items[server->unanswered.count - 1];
    Range range;
    if (!coordinator_assign(server->coordinator, request.wanted, &range)) break;
    wire_rewind(&server->message);
    wire_put_word(&server->message, range.first);
    wire_put_word(&server->message, range.count);
    if (!cluster_send(server->cluster, request.rank, TAG_RANGE + request.thread, &server->message,
                      &server->error))
      return false;
  }
  return true;
}

static bool serve(Server *server) {
  const Coordinator *coordinator = server->coordinator;
  double idle_since = timing_now(CLOCK_MONOTONIC);
  while (server->ranks_present > 0 && (!coordinator->over || coordinator->succeeded)) {
    int from = 0;
    if (!control_continue(coordinator->control, &server->error) ||
        !cluster_poll(server->cluster, TAG_REPORT, &server->message, &from, &server->error) ||
        (from >= 0 && !take_message(server, from)) || !answer_requests(server))
      return false;
    if (from >= 0)
      idle_since = timing_now(CLOCK_MONOTONIC);
    else
      timing_nap(idle_since, LONGEST_NAP_SECONDS);
  }
  return true;
}

void remote_serve(Cluster *cluster, Coordinator *coordinator) {
  Server server = {cluster, coordinator, .ranks_present = cluster->transport.size - 1};
  if (!serve(&server)) coordinator_abandon(coordinator, &server.error);
  free(server.unanswered.items);
  text_free(&server.message);
}

// ---- The other ranks ---------------------------------------------------------------------------

typedef struct Client {
  Cluster *cluster;
  Control control;
  atomic_bool broken; // set by the first thread whose trade fails, which then owns `error`
  Error error;
} Client;

static Range trade(void *context, int thread, const Report *report) {
  Client *client = context;
  Text message = {0};
  put_report(&message, thread, report);
  Error error;
  int from = 0;
  Range range = {0};
  if (cluster_send(client->cluster, 0, TAG_REPORT, &message, &error) &&
      cluster_await(client->cluster, TAG_RANGE + thread, &message, &from, &client->control,
                    &error)) {
    Wire wire = wire_of(&message);
    range.first = wire_word(&wire);
    range.count = wire_word(&wire);
  } else if (!atomic_exchange(&client->broken, true)) {
    client->error = error;
  }
  text_free(&message);
  return range;
}

bool remote_work(Cluster *cluster, const Design *design, StreamKey key, const Control *control,
                 Error *error) {
  Client client = {.cluster = cluster, .control = *control};
  client.control.abandoned = &client.broken;
  workers_run(design, key, &client.control, (Desk){&client, trade});
  if (!client.broken) return cluster_send(cluster, 0, TAG_REPORT, &(Text){0}, error);
  *error = client.error;
  return false;
}
