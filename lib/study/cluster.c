#include "study/cluster.h"

#include <stdio.h>

#include "base/memory.h"
#include "study/timing.h"

// MPI's own waits spin, which would take a processor from the threads that compute.
static const double LONGEST_NAP_SECONDS = 0.002;

enum { SHARED_PIECE = 1 << 24 };

void cluster_free(Cluster *cluster) { arena_free(&cluster->arena); }

// ---- Errors ------------------------------------------------------------------------------------

void cluster_put_error(Text *out, const Error *error) {
  const Source *source = error->span.source;
  wire_put_word(out, error->kind);
  wire_put_string(out, error->message);
  wire_put_string(out, error->note);
  wire_put_string(out, error->help);
  wire_put_word(out, source != NULL);
  if (!source) return;
  wire_put_string(out, source->name);
  wire_put_bytes(out, source->text, source->length);
  wire_put_word(out, error->span.start);
  wire_put_word(out, error->span.end);
}

static void take_error_text(Wire *wire, char text[ERROR_TEXT_SIZE]) {
  Wire string = wire_string(wire);
  snprintf(text, ERROR_TEXT_SIZE, "%.*s", (int)string.length, string.bytes);
}

// Without the memory for the source text, the error merely has no place.
static Span take_span(Arena *arena, Wire *wire) {
  Wire name = wire_string(wire);
  Wire text = wire_string(wire);
  uint32_t start = (uint32_t)wire_word(wire);
  uint32_t end = (uint32_t)wire_word(wire);
  Error ignored;
  Source source = {arena_string(arena, name.bytes, name.length, &ignored),
                   arena_string(arena, text.bytes, text.length, &ignored), text.length};
  if (!source.name || !source.text) return (Span){0};
  return (Span){arena_copy(arena, &source, 1, sizeof source, &ignored), start, end};
}

void cluster_take_error(Cluster *cluster, Wire *wire, Error *error) {
  error->kind = (ErrorKind)wire_word(wire);
  take_error_text(wire, error->message);
  take_error_text(wire, error->note);
  take_error_text(wire, error->help);
  error->span = wire_word(wire) ? take_span(&cluster->arena, wire) : (Span){0};
}

// ---- Messages ----------------------------------------------------------------------------------

static void send_bytes(const Cluster *cluster, int to, int tag, Wire bytes) {
  cluster->transport.send(cluster->transport.context, to, tag, bytes.bytes, bytes.length);
}

bool cluster_send(const Cluster *cluster, int to, int tag, const Text *message, Error *error) {
  if (!text_finish(message, error)) return false;
  if (message->length > TRANSPORT_MAX_MESSAGE)
    return error_set(error, "one replicate gave or printed more than the limit of 1 GiB");
  send_bytes(cluster, to, tag, wire_of(message));
  return true;
}

void cluster_fail(Cluster *cluster, const Error *error) {
  Text message = {0};
  cluster_put_error(&message, error);
  // Even an empty message ends the job.
  size_t length = message.failed ? 0 : size_min(message.length, TRANSPORT_MAX_MESSAGE);
  send_bytes(cluster, 0, TAG_FAILURE, (Wire){text_string(&message), length, false});
  text_free(&message);
}

static bool take_message(const Transport *transport, int tag, Text *message, int *from,
                         Error *error) {
  size_t length = 0;
  if (!transport->peek(transport->context, tag, from, &length)) {
    *from = -1;
    return true;
  }
  wire_rewind(message);
  text_repeat(message, '\0', length);
  if (!text_finish(message, error)) return false;
  transport->receive(transport->context, *from, tag, message->bytes, length);
  return true;
}

bool cluster_poll(Cluster *cluster, int tag, Text *message, int *from, Error *error) {
  if (!take_message(&cluster->transport, tag, message, from, error)) return false;
  if (*from >= 0 || !cluster_leads(cluster)) return true;
  if (!take_message(&cluster->transport, TAG_FAILURE, message, from, error)) return false;
  if (*from < 0) return true;
  Wire wire = wire_of(message);
  cluster_take_error(cluster, &wire, error);
  if (wire.overrun) error_set(error, "out of memory");
  return error_note(error, "on rank %d", *from);
}

bool cluster_await(Cluster *cluster, int tag, Text *message, int *from, const Control *control,
                   Error *error) {
  for (double start = timing_now(CLOCK_MONOTONIC);; timing_nap(start, LONGEST_NAP_SECONDS)) {
    if (!cluster_poll(cluster, tag, message, from, error)) return false;
    if (*from >= 0) return true;
    if (!control_continue(control, error)) return false;
  }
}

// ---- Steps that all ranks take -----------------------------------------------------------------

static bool await_arrival(Cluster *cluster, const Text *own, const Control *control, Error *error) {
  Text message = {0};
  int from = 0;
  bool ok = cluster_await(cluster, TAG_MEET, &message, &from, control, error);
  if (ok && !wire_equal(wire_of(&message), wire_of(own))) {
    error_set(error, "rank %d and rank 0 are not running the same thing", from);
    ok = error_help(error, "all ranks need the same script, arguments and files, and nothing that "
                           "a trial reads may come from `clock`");
  }
  text_free(&message);
  return ok;
}

bool cluster_meet(Cluster *cluster, uint64_t purpose, const Control *control, Error *error) {
  if (!cluster_is_shared(cluster)) return true;
  Text own = {0};
  wire_put_word(&own, purpose);
  bool leads = cluster_leads(cluster);
  bool ok = leads ? text_finish(&own, error) : cluster_send(cluster, 0, TAG_MEET, &own, error);
  for (int arrived = 1; ok && leads && arrived < cluster->transport.size; arrived++)
    ok = await_arrival(cluster, &own, control, error);
  text_free(&own);
  return ok;
}

// The ranks form a binary tree, so that rank 0 does not send everything to everyone.
static void pass_on(const Cluster *cluster, Wire piece) {
  int rank = cluster->transport.rank;
  for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < cluster->transport.size; child++)
    send_bytes(cluster, child, TAG_SHARE, piece);
}

// The text travels in pieces, of which only the last is short.
bool cluster_share(Cluster *cluster, Text *text, const Control *control, Error *error) {
  if (!cluster_is_shared(cluster)) return true;
  if (!text_finish(text, error)) return false;
  if (!cluster_leads(cluster)) wire_rewind(text);
  Wire rest = wire_of(text);
  Text message = {0};
  bool ok = true;
  for (Wire piece = {.length = SHARED_PIECE}; piece.length == SHARED_PIECE;) {
    int from = 0;
    if (cluster_leads(cluster)) {
      piece = wire_take(&rest, size_min(rest.length, SHARED_PIECE));
    } else {
      ok = cluster_await(cluster, TAG_SHARE, &message, &from, control, error);
      if (!ok) break;
      piece = wire_of(&message);
      text_append_bytes(text, piece.bytes, piece.length);
    }
    pass_on(cluster, piece);
  }
  text_free(&message);
  return ok && text_finish(text, error);
}

bool cluster_share_word(Cluster *cluster, uint64_t *word, const Control *control, Error *error) {
  if (!cluster_is_shared(cluster)) return true;
  Text text = {0};
  wire_put_word(&text, *word);
  bool ok = cluster_share(cluster, &text, control, error);
  Wire wire = wire_of(&text);
  *word = wire_word(&wire);
  text_free(&text);
  return ok;
}
