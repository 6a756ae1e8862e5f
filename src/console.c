#include "console.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "syntax/diagnostic.h"

atomic_bool console_interrupted;

static const Control INTERRUPTIBLE = {.interrupted = &console_interrupted};

static void note_interrupt(int signal_number) {
  (void)signal_number;
  atomic_store(&console_interrupted, true);
}

void console_catch_signals(void) {
  // Without SA_RESTART, so that a blocked read or write stops too.
  sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

// Whether standard error can show colour and redraw a line.
static bool has_screen(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool has_colour(void) {
  const char *refusal = getenv("NO_COLOR");
  return has_screen() && !(refusal && refusal[0]);
}

Control console_control(Console *console, int threads) {
  return (Control){.threads = threads,
                   .interrupted = &console_interrupted,
                   .progress =
                       has_screen() && cluster_leads(console->cluster) ? progress_report : NULL,
                   .context = &console->progress};
}

// After a read or write that failed: whether to try it again, once the stream is ready.
static bool may_retry(int stream, short readiness) {
  if (errno == EAGAIN) poll(&(struct pollfd){.fd = stream, .events = readiness}, 1, -1);
  return errno == EAGAIN || errno == EINTR;
}

// Unbuffered, so that a long run's log is always current, and in order with its errors.
static bool write_output(void *context, const char *bytes, size_t length, Error *error) {
  Console *console = context;
  if (!cluster_leads(console->cluster)) return true;
  progress_hide(&console->progress);
  while (length > 0) {
    if (!control_continue(&INTERRUPTIBLE, error)) return false;
    ssize_t written = write(STDOUT_FILENO, bytes, length);
    if (written >= 0) {
      bytes += written;
      length -= written;
    } else if (!may_retry(STDOUT_FILENO, POLLOUT)) {
      console->reader_left = errno == EPIPE;
      return error_set(error, "could not write to standard output: %s", strerror(errno));
    }
  }
  return true;
}

Output console_output(Console *console) { return (Output){write_output, console}; }

bool console_read(Text *text, Error *error) {
  char chunk[1 << 16];
  // The parser refuses whatever is past its limit.
  while (text->length <= SYNTAX_MAX_BYTES && text_finish(text, error)) {
    if (!control_continue(&INTERRUPTIBLE, error)) return false;
    ssize_t length = read(STDIN_FILENO, chunk, sizeof chunk);
    if (length == 0) break;
    if (length > 0)
      text_append_bytes(text, chunk, length);
    else if (!may_retry(STDIN_FILENO, POLLIN))
      return error_set(error, "could not read standard input: %s", strerror(errno));
  }
  return text_finish(text, error);
}

void console_report(Console *console, const Error *error) {
  progress_report(&console->progress, NULL, 0, 0);
  if (console->reader_left) return;
  if (!cluster_leads(console->cluster)) {
    cluster_fail(console->cluster, error);
    return;
  }
  Text text = {0};
  diagnostic_render(error, has_colour(), &text);
  if (text.failed)
    fprintf(stderr, "error: %s\n", error->message);
  else
    fputs(text_string(&text), stderr);
  text_free(&text);
}
