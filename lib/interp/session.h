// Everything that lasts from one piece of source text to the next.
#pragma once

#include "interp/interp.h"

typedef struct SessionOptions {
  Control control;
  Output output;
  bool seeded; // whether the user chose `seed`; if not, the host got it from the operating system
  uint64_t seed;
  const char *const *arguments; // "NAME=VALUE" each, for `arg`; they must outlive the session
  size_t argument_count;
  struct Cluster *cluster; // the other ranks that run this script; may be NULL
} SessionOptions;

struct Session {
  SessionOptions options;
  Symbols symbols;
  Arena arena;
  // These two are indexed by their symbols' ids, and hold FAILED where a name is not bound.
  Scope library; // built-ins and the standard library
  Scope globals;
  Interp main;
  struct Resume *resume; // set while a script may have to start again with a checkpoint's seed
  Value last;            // the value of the last statement that ran
  LIST(Value) units;     // kept at least until the next run, so that an error can show its line
  LIST(const char *) importing; // the real paths of the files being run, outermost first
  bool *arguments_read;         // which of the options' arguments `arg` has asked for
};

Session *session_create(const SessionOptions *options, Error *error);
void session_free(Session *session);

// Runs source text, of which it takes a copy. With `echo`, prints each top-level expression's
// value. Imports are relative to `name`, taken as a path. After a failure, `session->main.error`
// and the text that it points into last until the next run, and all finished statements stand.
bool session_run(Session *session, const char *name, const char *text, size_t length, bool echo);
bool session_run_file(Session *session, const char *path, bool echo);

// Parse without running. The unit lasts until the next run.
Unit *session_parse(Session *session, const char *name, const char *text, size_t length);
Unit *session_parse_file(Session *session, const char *path);

// The path that `import "path"` means in a unit.
void session_import_path(const Unit *importer, const char *path, Text *out);

static inline Value scope_get(const Scope *scope, const Symbol *name) {
  return name && name->id < scope->count ? scope->items[name->id].value : FAILED;
}

// What a name means at the top level, or FAILED, without an error, if nothing.
Value session_lookup(const Session *session, const char *name);

// Binds the built-ins, and runs the standard library.
bool library_load(Session *session);

// The heading under which a built-in or a function of the standard library is listed.
const char *library_topic(const Function *function);

// Fails with the error for an undefined name, using the scopes, and also `locals`, for near misses.
bool session_undefined(const Session *session, const char *name, const Symbol *const *locals,
                       size_t local_count, Error *error);
