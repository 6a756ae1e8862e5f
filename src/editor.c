#include "editor.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Keeps readline from declaring an obsolete type named `Function`.
#define _FUNCTION_DEF // NOLINT(bugprone-reserved-identifier): the name is readline's
#include <readline/history.h>
#include <readline/readline.h>

#include "console.h"
#include "interp/completion.h"

enum { HISTORY_LINES = 5000, POLL_MILLISECONDS = 200 };

// Readline's callbacks take no context.
static struct {
  const Session *session;
  const Text *entry; // the lines before the one being edited
  Completions completions;
  Text history_path; // empty if there is no file
} editor;

// ---- Keys --------------------------------------------------------------------------------------

// Readline would go on reading after Ctrl-C. The time limit covers a signal that comes between the
// test and the wait, or to another thread.
static int read_key(FILE *input) {
  struct pollfd keyboard = {.fd = fileno(input), .events = POLLIN};
  for (bool ready = false;; ready = poll(&keyboard, 1, POLL_MILLISECONDS) > 0) {
    rl_check_signals();
    if (atomic_load(&console_interrupted)) return READERR;
    if (ready) return rl_getc(input);
  }
}

// Tab indents at the start of a line, so that pasted code stays as it was.
static int indent_or_complete(int count, int key) {
  int start = rl_point;
  while (start > 0 && strchr(" \t", rl_line_buffer[start - 1])) start--;
  if (start == 0 || rl_line_buffer[start - 1] == '\n') return rl_insert(count, key);
  return rl_complete_internal('!'); // lists the choices at the first press
}

// ---- Completion --------------------------------------------------------------------------------

static char *next_completion(const char *word, int index) {
  (void)word;
  const Completions *completions = &editor.completions;
  return (size_t)index < completions->words.count ? strdup(completions->words.items[index]) : NULL;
}

static char **complete(const char *word, int start, int end) {
  (void)start;
  Text before = {0};
  Error ignored;
  text_append(&before, text_string(editor.entry));
  text_append_bytes(&before, rl_line_buffer, end);
  char **matches = NULL;
  if (completion_find(editor.session, text_string(&before), &editor.completions, &ignored))
    matches = rl_completion_matches(word, next_completion);
  // Within a string, readline goes on to try file names.
  rl_attempted_completion_over = !editor.completions.in_string;
  rl_completion_suppress_append = 1;
  completion_free(&editor.completions);
  text_free(&before);
  return matches;
}

// ---- History -----------------------------------------------------------------------------------

// A history that cannot be saved is no reason to stop a session, so failures pass in silence.
static void load_history(void) {
  const char *chosen = getenv("REPRO_HISTORY"), *home = getenv("HOME");
  if (chosen)
    text_append(&editor.history_path, chosen);
  else if (home)
    text_printf(&editor.history_path, "%s/.repro_history", home);
  // Time stamps in the file keep the lines of one entry together.
  history_comment_char = '#';
  history_write_timestamps = history_multiline_entries = 1;
  using_history();
  stifle_history(HISTORY_LINES);
  const char *path = text_string(&editor.history_path);
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
  history_truncate_file(path, HISTORY_LINES);
  read_history(path);
}

void editor_remember(const Text *entry) {
  const char *text = text_string(entry);
  if (!text[strspn(text, " \t\n")]) return;
  char *lines = strndup(text, entry->length - 1);
  const HIST_ENTRY *last = history_get(history_base + history_length - 1);
  if (lines && !(last && strcmp(last->line, lines) == 0)) {
    add_history(lines);
    append_history(1, text_string(&editor.history_path));
  }
  free(lines);
}

// ---- Lines -------------------------------------------------------------------------------------

void editor_start(const Session *session) {
  editor.session = session;
  rl_readline_name = "repro";
  rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
  rl_getc_function = read_key;
  rl_attempted_completion_function = complete;
  rl_completer_word_break_characters = COMPLETION_BREAKS;
  rl_completer_quote_characters = "\"'";
  rl_bind_key('\t', indent_or_complete);
  load_history();
}

void editor_finish(void) {
  rl_clear_history();
  text_free(&editor.history_path);
}

bool editor_read_line(const char *prompt, Text *entry) {
  editor.entry = entry;
  char *line = readline(prompt);
  bool entered = line && !atomic_load(&console_interrupted);
  if (entered) text_printf(entry, "%s\n", line);
  // Readline ends an unfinished line itself only when it leaves the mode for pasting.
  if (!line && strcmp(rl_variable_value("enable-bracketed-paste"), "on") != 0)
    fputc('\n', rl_outstream);
  free(line);
  return entered;
}
