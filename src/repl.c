#include "repl.h"

#include <stdio.h>
#include <string.h>

#include "editor.h"

static const char NAME[] = "<repl>";

typedef enum Entry { ENTRY_READY, ENTRY_WRONG, ENTRY_ABANDONED, ENTRY_END } Entry;

// Comment lines wait for the statement below them, since they may be its help. Output that was
// pasted from the manual is not.
static bool awaits_statement(const Unit *unit, const char *last_line) {
  return unit->syntax->list.count == 0 && strchr(last_line, '#') && !strstr(last_line, "#>");
}

// The ways to leave other REPLs work here too, unless the user has given the name a meaning.
static bool is_farewell(const Session *session, const Unit *unit) {
  if (unit->syntax->list.count != 1) return false;
  const Syntax *word = unit->syntax->list.items[0].value;
  bool called = word->kind == SYNTAX_CALL;
  if (called) word = word->apply.subject;
  if (word->kind != SYNTAX_NAME || !failed(session_lookup(session, word->name->name))) return false;
  const char *name = word->name->name;
  return strcmp(name, "quit") == 0 || strcmp(name, "exit") == 0 ||
         (called && strcmp(name, "q") == 0);
}

// Reads lines until they can be run, or until no further line could mend them.
static Entry read_entry(Session *session, Text *entry) {
  for (bool unfinished = false;;) {
    size_t line = entry->length;
    if (!editor_read_line(unfinished ? "+ " : "> ", entry)) {
      if (atomic_load(&console_interrupted)) return ENTRY_ABANDONED;
      return unfinished ? ENTRY_WRONG : ENTRY_END;
    }
    if (!text_finish(entry, &session->main.error)) return ENTRY_WRONG;
    const Unit *unit = session_parse(session, NAME, entry->bytes, entry->length);
    if (unit && is_farewell(session, unit)) return ENTRY_END;
    if (unit && !awaits_statement(unit, entry->bytes + line)) return ENTRY_READY;
    unfinished = !unit;
    if (unfinished && session->main.error.kind != ERROR_INCOMPLETE) return ENTRY_WRONG;
  }
}

// Gives false when the user leaves.
static bool take_turn(Session *session, Console *console, Text *entry) {
  Entry outcome = read_entry(session, entry);
  if (outcome == ENTRY_END) return false;
  editor_remember(entry);
  if (outcome == ENTRY_ABANDONED) return true;
  if (outcome == ENTRY_READY && session_run(session, NAME, entry->bytes, entry->length, true))
    return true;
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
