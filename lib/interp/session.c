#include "interp/session.h"

#include <string.h>

#include "interp/eval.h"
#include "io/file.h"

enum { IMPORT_MAX_DEPTH = 100 };

Session *session_create(const SessionOptions *options, Error *error) {
  Session *session = memory_zeroed(1, sizeof *session, error);
  if (!session) return NULL;
  Interp *interp = &session->main;
  session->options = *options;
  // A checkpoint's refusal may name this seed, so `set_seed` must be able to take it.
  if (!options->seeded) session->options.seed %= UINT64_C(1) << 53;
  session->last = NONE;
  interp->session = session;
  interp->frame.function = NONE;
  heap_start(&interp->heap, &interp->error);
  stream_start(&interp->stream, stream_key(session->options.seed));
  session->arguments_read =
      ARENA_NEW(&session->arena, bool, options->argument_count, &interp->error);
  if (!session->arguments_read || !library_load(session)) {
    *error = interp->error;
    if (error->span.source)
      error_note(error, "in %s, at byte %u", error->span.source->name, error->span.start);
    error->span = (Span){0};
    session_free(session);
    return NULL;
  }
  interp->control = options->control;
  interp->output = options->output;
  return session;
}

static void free_scope(Heap *heap, Scope *scope) {
  for (size_t i = 0; i < scope->count; i++) heap_release(heap, scope->items[i].value);
  free(scope->items);
}

void session_free(Session *session) {
  if (!session) return;
  Heap *heap = &session->main.heap;
  heap_release(heap, session->last);
  free_scope(heap, &session->globals);
  free_scope(heap, &session->library);
  for (size_t i = 0; i < session->units.count; i++) heap_release(heap, session->units.items[i]);
  interp_finish(&session->main);
  free(session->units.items);
  free(session->importing.items);
  symbols_free(&session->symbols);
  arena_free(&session->arena);
  free(session);
}

static void finalize_unit(Object *object) { arena_free(&((Unit *)object)->arena); }

Unit *session_parse(Session *session, const char *name, const char *text, size_t length) {
  Heap *heap = &session->main.heap;
  Error *error = heap->error;
  size_t mark = heap_mark(heap);
  Value value = heap_new(heap, VALUE_UNIT, sizeof(Unit), sizeof(Unit), 0);
  bool kept = !failed(value) && LIST_PUSH(&session->units, value, error);
  if (kept) heap_retain(heap, value);
  heap_unwind(heap, mark, NONE);
  if (!kept) return NULL;
  Unit *unit = value.unit;
  unit->object.finalize = finalize_unit;
  unit->source = (Source){arena_string(&unit->arena, name, strlen(name), error),
                          arena_string(&unit->arena, text, length, error), length};
  if (!unit->arena.failed)
    unit->syntax = syntax_parse(&unit->source, &session->symbols, &unit->arena, error);
  return unit->syntax ? unit : NULL;
}

Unit *session_parse_file(Session *session, const char *path) {
  Interp *interp = &session->main;
  Text text = {0};
  Unit *unit = file_read(path, SYNTAX_MAX_BYTES, &interp->control, &text, &interp->error)
                   ? session_parse(session, path, text_string(&text), text.length)
                   : NULL;
  text_free(&text);
  return unit;
}

// Lets go of the source texts that no function or model refers to any more.
static void start_run(Session *session) {
  Heap *heap = &session->main.heap;
  heap_release(heap, session->last);
  session->last = NONE;
  size_t kept = 0;
  for (size_t i = 0; i < session->units.count; i++) {
    Value unit = session->units.items[i];
    if (heap_is_sole(heap, unit))
      heap_release(heap, unit);
    else
      session->units.items[kept++] = unit;
  }
  session->units.count = kept;
  session->main.error.kind = ERROR_NONE;
  session->main.error.span = (Span){0};
}

bool session_run(Session *session, const char *name, const char *text, size_t length, bool echo) {
  start_run(session);
  Unit *unit = session_parse(session, name, text, length);
  return unit && eval_unit(&session->main, unit, echo);
}

static bool may_import(Session *session, const char *path, const char *real_path) {
  Error *error = &session->main.error;
  if (session->importing.count > IMPORT_MAX_DEPTH)
    return error_set(error, "imports are nested past the limit of %d", IMPORT_MAX_DEPTH);
  for (size_t i = 0; i < session->importing.count; i++)
    if (strcmp(session->importing.items[i], real_path) == 0)
      return error_set(error, "%s imports itself, directly or through other files", path);
  return true;
}

static bool run_file(Session *session, const char *path, bool echo) {
  Unit *unit = session_parse_file(session, path);
  if (!unit) return false;
  char *real_path = realpath(path, NULL); // a pipe has none
  const char *identity = real_path ? real_path : path;
  bool ok = may_import(session, path, identity) &&
            LIST_PUSH(&session->importing, identity, &session->main.error);
  if (ok) {
    ok = eval_unit(&session->main, unit, echo);
    session->importing.count--;
  }
  free(real_path);
  return ok;
}

bool session_run_file(Session *session, const char *path, bool echo) {
  start_run(session);
  return run_file(session, path, echo);
}

void session_import_path(const Unit *importer, const char *path, Text *out) {
  const char *slash = strrchr(importer->source.name, '/');
  if (slash && path[0] != '/')
    text_append_bytes(out, importer->source.name, (size_t)(slash + 1 - importer->source.name));
  text_append(out, path);
}

Value eval_import(Interp *interp, const Syntax *import) {
  if (interp->frame.function.kind != VALUE_NONE)
    return interp_fail(interp, "`import` belongs at the top level, not in a function or model");
  Text path = {0};
  session_import_path(interp->frame.unit, import->string, &path);
  bool ok =
      text_finish(&path, &interp->error) && run_file(interp->session, text_string(&path), false);
  text_free(&path);
  if (interp->error.kind == ERROR_INCOMPLETE) interp->error.kind = ERROR_FAILED;
  return ok ? NONE : FAILED;
}
