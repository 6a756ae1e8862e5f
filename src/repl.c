#include "repl.h"

#include <stdio.h>
#include <string.h>

#include "editor.h"

static const char NAME[] = "<repl>";

typedef enum Entry { ENTRY_READY, ENTRY_WRONG, ENTRY_ABANDONED, ENTRY_END } Entry;

// Reads lines until they can be run, or until no further line could mend them.
static Entry read_entry(Session *session, Text *entry) {
  for (;;) {
    if (!editor_read_line(entry->length == 0 ? "> " : "+ ", entry)) {
      if (atomic_load(&console_interrupted)) return ENTRY_ABANDONED;
      return entry->length == 0 ? ENTRY_END : ENTRY_WRONG;
    }
    if (!text_finish(entry, &session->main.error)) return ENTRY_WRONG;
    if (session_parse(session, NAME, entry->bytes, entry->length)) return ENTRY_READY;
    if (session->main.error.kind != ERROR_INCOMPLETE) return ENTRY_WRONG;
  }
}

// The words with which other REPLs are left, unless the user has given one a meaning.
static bool is_farewell(const Session *session, const char *entry) {
  static const char *const WORDS[] = {"quit", "exit", "q"};
  for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
    size_t length = strlen(WORDS[i]);
    if (strncmp(entry, WORDS[i], length) != 0) continue;
    if (strcmp(entry + length, "()\n") == 0 || (length > 1 && strcmp(entry + length, "\n") == 0))
      return failed(session_lookup(session, WORDS[i]));
  }
  return false;
}

// Gives false when the user leaves.
static bool take_turn(Session *session, Console *console, Text *entry) {
  Entry outcome = read_entry(session, entry);
  if (outcome == ENTRY_END) return false;
  editor_remember(entry);
  if (outcome == ENTRY_ABANDONED) return true;
  if (outcome == ENTRY_READY) {
    if (is_farewell(session, entry->bytes)) return false;
    if (session_run(session, NAME, entry->bytes, entry->length, true)) return true;
  }
  if (session->main.error.kind == ERROR_INTERRUPTED) fputc('\n', stderr); // after the echoed ^C
  console_report(console, &session->main.error);
  return !console->reader_left;
}

void repl_run(Session *session, Console *console) {
  fputs("repro " REPRO_VERSION ". help() lists the functions, Tab completes, and Ctrl-D leaves.\n",
        stderr);
  editor_start(session);
  for (bool staying = true; staying;) {
    Text entry = {0};
    atomic_store(&console_interrupted, false);
    staying = take_turn(session, console, &entry);
    text_free(&entry);
  }
  editor_finish();
}
