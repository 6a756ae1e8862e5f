// Sessions and the language, for programs in C.
#include "api/host.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "interp/eval.h"
#include "syntax/diagnostic.h"

const char *repro_version(void) { return REPRO_VERSION; }

static bool write_output(void *context, const char *bytes, size_t length, Error *error) {
  const repro_options *options = context;
  return !options->write || options->write(options->context, bytes, length) ||
         error_set(error, "the output could not be written");
}

static bool start(repro_session *host, Error *error) {
  const repro_options *options = &host->options;
  SessionOptions settings = {
      .control = {.threads = options->threads > 0 ? options->threads : 1,
                  .interrupted = &host->interrupted},
      .output = {write_output, &host->options},
      .seeded = options->seeded,
      .seed = options->seed,
  };
  if (!settings.seeded && getentropy(&settings.seed, sizeof settings.seed) != 0) return false;
  host->session = session_create(&settings, error);
  if (!host->session) errno = ENOMEM;
  return host->session;
}

repro_session *repro_open(const repro_options *options) {
  Error error;
  repro_session *host = memory_zeroed(1, sizeof *host, &error);
  if (!host) return NULL;
  if (options) host->options = *options;
  if (start(host, &error)) return host;
  free(host);
  return NULL;
}

void repro_close(repro_session *session) {
  if (!session) return;
  session_free(session->session);
  text_free(&session->failure);
  free(session);
}

Error *host_begin(repro_session *host) {
  atomic_store(&host->interrupted, false);
  return &host->session->main.error;
}

bool host_end(repro_session *host, bool ok) {
  text_free(&host->failure);
  host->failed = !ok;
  if (!ok) diagnostic_render(&host->session->main.error, false, &host->failure);
  return ok;
}

const char *repro_error(const repro_session *session) {
  if (!session->failed) return "";
  return session->failure.failed ? session->session->main.error.message : session->failure.bytes;
}

void repro_interrupt(repro_session *session) { atomic_store(&session->interrupted, true); }

bool repro_run(repro_session *session, const char *code) {
  host_begin(session);
  return host_end(session, session_run(session->session, "<code>", code, strlen(code), true));
}

bool repro_run_file(repro_session *session, const char *path) {
  host_begin(session);
  return host_end(session, session_run_file(session->session, path, true));
}

static bool bind_numbers(Session *session, const char *name, const double *values, size_t count) {
  Heap *heap = &session->main.heap;
  const Unit *unit = session_parse(session, "<name>", name, strlen(name));
  if (!unit && !session->main.error.span.source) return false; // no fault of the text
  const Items *statements = unit ? &unit->syntax->list : NULL;
  if (!unit || statements->count != 1 || statements->items[0].value->kind != SYNTAX_NAME)
    return error_set(&session->main.error, "`%s` is not a name", name);
  size_t mark = heap_mark(heap);
  Value vector = value_numbers(heap, shape_vector(count), values);
  bool ok = !failed(vector) && scope_bind(&session->main, statements->items[0].value->name, vector);
  heap_unwind(heap, mark, NONE);
  return ok;
}

bool repro_set_numbers(repro_session *session, const char *name, const double *values,
                       size_t count) {
  host_begin(session);
  return host_end(session, bind_numbers(session->session, name, values, count));
}

// The session keeps the value until its next run. NULL after a failure.
static const Value *evaluate(repro_session *host, const char *expression, bool (*fits)(Value),
                             const char *wanted) {
  Error *error = host_begin(host);
  Session *session = host->session;
  bool ok = session_run(session, "<expression>", expression, strlen(expression), false) &&
            (fits(session->last) || error_set(error, "`%s` is %s, not %s", expression,
                                              value_describe(session->last).text, wanted));
  return host_end(host, ok) ? &session->last : NULL;
}

static bool is_one_number(Value value) { return value_is_plain(value) && value_length(value) == 1; }
static bool is_string(Value value) { return value.kind == VALUE_STRING; }

bool repro_number(repro_session *session, const char *expression, double *value) {
  const Value *result = evaluate(session, expression, is_one_number, "a number");
  if (result) *value = *value_data(result);
  return result;
}

const double *repro_numbers(repro_session *session, const char *expression, size_t *count) {
  const Value *result = evaluate(session, expression, value_is_plain, "numbers");
  *count = result ? value_length(*result) : 0;
  return result ? value_data(result) : NULL;
}

const char *repro_string(repro_session *session, const char *expression) {
  const Value *result = evaluate(session, expression, is_string, "a string");
  return result ? result->string->text : NULL;
}
