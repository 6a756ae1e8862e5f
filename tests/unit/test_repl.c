// The REPL, driven through a pseudo-terminal.
#include <poll.h>
#include <pty.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/text.h"

#define CONTROL_C "\003"
#define CONTROL_D "\004"
#define CONTROL_R "\022"
#define UP "\033[A"
#define COIN "model coin(n = 50) { param prob in [0, 1]; release heads = normal(n * prob, 3) }"

enum { PATIENCE_MILLISECONDS = 60000 };

typedef struct Terminal {
  pid_t program;
  int line;
  Text screen;
  size_t seen; // how much of the screen earlier waits have matched
  char history[32];
} Terminal;

static bool read_more(Terminal *terminal) {
  char chunk[4096];
  struct pollfd line = {.fd = terminal->line, .events = POLLIN};
  ssize_t length =
      poll(&line, 1, PATIENCE_MILLISECONDS) > 0 ? read(line.fd, chunk, sizeof chunk) : 0;
  if (length > 0) text_append_bytes(&terminal->screen, chunk, length);
  return length > 0;
}

static void await(Terminal *terminal, const char *text) {
  do {
    const char *screen = text_string(&terminal->screen);
    const char *found = strstr(screen + terminal->seen, text);
    if (!found) continue;
    terminal->seen = found - screen + strlen(text);
    return;
  } while (read_more(terminal));
  fail_msg("no \"%s\" in:\n%s", text, text_string(&terminal->screen) + terminal->seen);
}

static void type(Terminal *terminal, const char *keys, const char *response) {
  assert_int_equal(write(terminal->line, keys, strlen(keys)), strlen(keys));
  await(terminal, response);
}

// Types a line, and waits for `response` and then for the next prompt.
static void enter(Terminal *terminal, const char *line, const char *response) {
  type(terminal, line, "");
  type(terminal, "\r", "\n");
  await(terminal, response);
  await(terminal, "> ");
}

static void launch(Terminal *terminal, const char *no_colour) {
  struct winsize size = {.ws_row = 24, .ws_col = 200};
  terminal->program = forkpty(&terminal->line, NULL, NULL, &size);
  assert_true(terminal->program >= 0);
  if (terminal->program == 0) {
    const char *program = getenv("REPRO");
    setenv("TERM", "xterm", 1);
    setenv("INPUTRC", "/dev/null", 1);
    setenv("NO_COLOR", no_colour, 1);
    setenv("REPRO_HISTORY", terminal->history, 1);
    if (program) execl(program, "repro", "--seed", "1", NULL);
    _exit(127);
  }
  await(terminal, "> ");
}

static void leave(Terminal *terminal, const char *keys) {
  type(terminal, keys, "");
  while (read_more(terminal)) continue;
  close(terminal->line);
  int status = -1;
  waitpid(terminal->program, &status, 0);
  terminal->program = 0;
  terminal->seen = 0;
  text_free(&terminal->screen);
  assert_int_equal(status, 0);
}

static int open_terminal(void **state) {
  Terminal *terminal = *state = test_malloc(sizeof *terminal);
  *terminal = (Terminal){.history = "/tmp/repro-history-XXXXXX"};
  close(mkstemp(terminal->history));
  unlink(terminal->history);
  launch(terminal, "1");
  return 0;
}

static int close_terminal(void **state) {
  Terminal *terminal = *state;
  if (terminal->program > 0) leave(terminal, CONTROL_D);
  unlink(terminal->history);
  test_free(terminal);
  return 0;
}

static void an_entry_may_span_lines(void **state) {
  type(*state, "fn twice(x) {\r", "+ ");
  type(*state, "\tx *\r", "+ ");
  enter(*state, "2 }", "");
  enter(*state, "twice(21)", "42");
  // A paste comes as one entry, so its `else` may start a line.
  enter(*state, "\033[200~if false { 1 }\nelse { 50 + 5 }\033[201~", "55");
}

static void errors_keep_definitions(void **state) {
  enter(*state, "a = 20; b = missing; a = 0", "`missing` is not defined");
  enter(*state, "#> pasted output", "");
  enter(*state, "a <- 1", "<repl>:1:3:");
  type(*state, "f(1,\r", "+ ");
  type(*state, CONTROL_D, "never closed");
  await(*state, "> ");
  enter(*state, "a + 1", "21");
}

static void control_c_stops_work_and_keeps_definitions(void **state) {
  static const char *const ENDLESS[] = {
      "while true {}", "experiment(fn() { while true {}; {a: 1} }, reps = 4)",
      "confidence_interval(fit, \"prob\", depth = fn(s, cloud, theta) { -sum(abs(s - cloud)) })"};
  enter(*state, COIN "; fit = observe(coin(), [20], R = 200000); a = 20", "");
  for (size_t i = 0; i < COUNT_OF(ENDLESS); i++) {
    type(*state, "1000 + 1; ", "");
    type(*state, ENDLESS[i], "");
    type(*state, "\r", "1001");
    type(*state, CONTROL_C, "interrupted");
    await(*state, "> ");
    enter(*state, "a + fit.R", "200020");
  }
}

static void control_c_abandons_what_was_typed(void **state) {
  type(*state, "a = 5; [1,\r", "+ ");
  type(*state, "2, 3", "3");
  type(*state, CONTROL_C, "> ");
  type(*state, CONTROL_R, "search");
  type(*state, CONTROL_C, "\n");
  await(*state, "> ");
  enter(*state, "a", "`a` is not defined");
}

static void tab_completes_names_fields_and_arguments(void **state) {
  enter(*state, COIN "; fit = observe(coin(), [20], R = 99); outer_most = {inner: {deepest: 77}}",
        "");
  enter(*state, "outer_m\t.inn\t.d\t", "77");
  enter(*state, "fn grow(x, multiplier = 1) { x * multiplier }", "");
  enter(*state, "grow\t3, multipl\t11)", "33");
  enter(*state, "fit.observed.he\t + 100", "120");
  enter(*state, "p_value(fit, {pr\t0.375}).theta.prob * 2", "0.75");
  enter(*state, "confidence_i\tfit, \"pr\t).empty", "false");
  type(*state, "confidence_\t", "confidence_grid(");
  type(*state, CONTROL_C, "\n");
}

static void help_describes_any_function(void **state) {
  enter(*state, "help(clamp)", "Example:");
  enter(*state, "help()", "confidence_interval");
  enter(*state, "help(\"param\")", "an integer");
  enter(*state, "mean = 1; help(\"mean\")", "mean(x");
  enter(*state, "help(\"clmap\")", "`clamp`");
  enter(*state, "# Halves a number.", "");
  enter(*state, "# Example: half(8)", "");
  enter(*state, "fn half(x) { x / 2 }", "");
  enter(*state, "help(half)", "half(x)\r\n\r\n  Halves a number.\r\n\r\nExample:\r\n  half(8)");
}

static void history_outlives_a_session(void **state) {
  Terminal *terminal = *state;
  type(terminal, "600 +\r", "+ ");
  enter(terminal, "66", "666");
  leave(terminal, CONTROL_D);
  struct stat file;
  assert_int_equal(stat(terminal->history, &file), 0);
  assert_int_equal(file.st_mode & 0077, 0);
  launch(terminal, "1");
  enter(terminal, UP, "666");
  leave(terminal, "quit()\r");
}

static void colour_can_be_refused(void **state) {
  Terminal *terminal = *state;
  enter(terminal, "oops", "error: `oops`");
  assert_null(strstr(text_string(&terminal->screen), "\033[1"));
  leave(terminal, CONTROL_D);
  launch(terminal, "");
  enter(terminal, "oops", "\033[1;31merror:");
}

static void long_work_shows_the_time_left(void **state) {
  type(*state, "experiment(fn() { {a: sum(normal(size = 1e5))} }, reps = 1e6)\r", " left");
  type(*state, CONTROL_C, "\r\033[K");
  await(*state, "> ");
}

#define ON_A_TERMINAL(test) cmocka_unit_test_setup_teardown(test, open_terminal, close_terminal)

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_A_TERMINAL(an_entry_may_span_lines),
      ON_A_TERMINAL(errors_keep_definitions),
      ON_A_TERMINAL(control_c_stops_work_and_keeps_definitions),
      ON_A_TERMINAL(control_c_abandons_what_was_typed),
      ON_A_TERMINAL(tab_completes_names_fields_and_arguments),
      ON_A_TERMINAL(help_describes_any_function),
      ON_A_TERMINAL(history_outlives_a_session),
      ON_A_TERMINAL(colour_can_be_refused),
      ON_A_TERMINAL(long_work_shows_the_time_left),
  };
  return cmocka_run_group_tests_name("repl", tests, NULL, NULL);
}
