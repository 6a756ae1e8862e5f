// The parser, the checker and the evaluator on any text. A script reaches no file, gets little
// memory, and is interrupted after a moment, so that one which then goes on shows as a timeout.
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "../allocation/ration.h"
#include "../allocation/wrap.h"
#include "fuzz.h"
#include "interp/check.h"
#include "io/file.h"
#include "syntax/diagnostic.h"

enum {
  SCRIPTS_PER_SESSION = 1000,
  CPU_MICROSECONDS = 30000,
  LARGEST_ALLOCATION = 8 << 20,
  MOST_ALLOCATED = 512 << 20
};

// The stand-ins act only while a script runs, because libFuzzer and replay.c are linked to them
// too.
static bool confined;
static atomic_size_t allocated;
static atomic_bool interrupted;

bool ration_allows(size_t bytes) {
  return !confined ||
         (bytes <= LARGEST_ALLOCATION && atomic_fetch_add(&allocated, bytes) <= MOST_ALLOCATED);
}

static bool denied(void) {
  if (confined) errno = EACCES;
  return confined;
}

WRAP(int, open, const char *path, int flags, unsigned mode) {
  return denied() ? -1 : REAL(open)(path, flags, mode);
}

WRAP(char *, realpath, const char *path, char *resolved) {
  return denied() ? NULL : REAL(realpath)(path, resolved);
}

WRAP(bool, file_read, const char *path, size_t limit, const Control *control, Text *out,
     Error *error) {
  if (!confined) return REAL(file_read)(path, limit, control, out, error);
  text_append(out, "area,n,rate\nnorth,3,0.5\nsouth,NA,-2\n");
  return text_finish(out, error);
}

WRAP(bool, file_replace, const char *path, const char *bytes, size_t length, Error *error) {
  (void)error;
  REQUIRE(path && (bytes || length == 0));
  return true;
}

static bool discard(void *context, const char *bytes, size_t length, Error *error) {
  (void)context, (void)error;
  REQUIRE(bytes || length == 0);
  return true;
}

static void interrupt(int signal) {
  (void)signal;
  interrupted = true;
}

static void set_timer(long microseconds) {
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static void render(const Error *error) {
  REQUIRE(error->kind != ERROR_NONE && error->message[0]);
  Text text = {0};
  diagnostic_render(error, false, &text);
  text_free(&text);
}

static void check_and_run(Session *session, const char *text, size_t length) {
  const Unit *unit = session_parse(session, "input", text, length);
  if (!unit || !check_unit(session, unit)) render(&session->main.error);
  if (unit && !session_run(session, "input", text, length, true)) render(&session->main.error);
}

// Also shows that the session still works, whatever the script did.
static void reset(Session *session) {
  static const char SEED[] = "set_seed(1)";
  for (size_t i = 0; i < session->globals.count; i++) {
    heap_release(&session->main.heap, session->globals.items[i].value);
    session->globals.items[i].value = FAILED;
  }
  interrupted = false;
  REQUIRE(session_run(session, "reset", SEED, strlen(SEED), true));
}

// Loading the standard library takes longer than most scripts, so a session serves many.
static Session *fresh_session(void) {
  static Session *session;
  static size_t uses;
  if (uses++ % SCRIPTS_PER_SESSION != 0) return session;
  session_free(session);
  SessionOptions options = {.control.interrupted = &interrupted, .output.write = discard};
  Error error;
  session = session_create(&options, &error);
  REQUIRE(session);
  reset(session);
  return session;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Session *session = fresh_session();
  size_t held = session->main.heap.bytes;
  allocated = 0;
  confined = true;
  set_timer(CPU_MICROSECONDS);
  check_and_run(session, (const char *)data, size);
  set_timer(0);
  confined = false;
  reset(session);
  REQUIRE(session->main.heap.bytes == held);
  return 0;
}
