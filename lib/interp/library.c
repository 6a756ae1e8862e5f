// What every session starts with: the built-ins, a few constants, and the embedded stdlib/.
#include <string.h>

#include "interp/builtin.h"
#include "interp/eval.h"
#include "interp/session.h"

// A topic has a table of rows, or a function that makes them.
static const struct {
  const char *title;
  const Builtin *table;
  bool (*generate)(Builtins *builtins, Arena *arena, Error *error);
} TOPICS[] = {
    {"Models", BUILTINS_MODELS, NULL},
    {"Inference", BUILTINS_INFERENCE, NULL},
    {"Inference", BUILTINS_GRIDS, NULL},
    {"Experiments", BUILTINS_STUDY, NULL},
    {"Draws", NULL, builtins_for_draws},
    {"Distributions", NULL, builtins_for_distributions},
    {"Numbers and vectors", NULL, builtins_from_operations},
    {"Numbers and vectors", BUILTINS_VECTORS, NULL},
    {"Matrices", BUILTINS_MATRICES, NULL},
    {"Minimising", BUILTINS_CALCULUS, NULL},
    {"Values and scripts", BUILTINS_CORE, NULL},
    {"Values and scripts", BUILTINS_HELP, NULL},
    {"Text", BUILTINS_TEXT, NULL},
    {"Files", BUILTINS_FILES, NULL},
    {"Files", BUILTINS_JSON, NULL},
    {"Pictures", BUILTINS_PLOT, NULL},
};

// The Makefile defines STDLIB_FILES to apply a macro to each file's name. A file's first line is a
// comment that gives its topic.
#define EMBED(name)                                                                                \
  __asm__(".pushsection .rodata\nstdlib_" #name ": .incbin \"stdlib/" #name ".repro\"\n"           \
          ".byte 0\n.popsection");                                                                 \
  extern const char stdlib_##name[] __attribute__((visibility("hidden")));
STDLIB_FILES(EMBED)

#define SOURCE(name) {"stdlib/" #name ".repro", stdlib_##name, 0},
static const Source STDLIB[] = {STDLIB_FILES(SOURCE)};

static Unit *run_library_text(Session *session, const char *name, const char *text,
                              const char *topic) {
  Unit *unit = topic ? session_parse(session, name, text, strlen(text)) : NULL;
  if (!unit) return NULL;
  unit->library = true;
  unit->topic = topic;
  return eval_unit(&session->main, unit, false) ? unit : NULL;
}

static const char *variadic_part(const Builtin *builtin) {
  return strstr(builtin->signature, "(...)");
}

// The parser reads the signatures, as functions with empty bodies, which then get their C code.
static bool bind_builtins(Session *session, const Builtin *builtins, size_t count,
                          const char *topic) {
  Text text = {0};
  for (const Builtin *builtin = builtins; builtin < builtins + count; builtin++) {
    const char *dots = variadic_part(builtin);
    text_append(&text, "fn ");
    text_append_bytes(&text, builtin->signature,
                      dots ? (size_t)(dots - builtin->signature) : strlen(builtin->signature));
    text_append(&text, dots ? "() {}\n" : " {}\n");
  }
  const Unit *unit = text_finish(&text, &session->main.error)
                         ? run_library_text(session, "<built-in>", text_string(&text), topic)
                         : NULL;
  text_free(&text);
  for (size_t i = 0; unit && i < count; i++) {
    Function *function =
        scope_get(&session->library, unit->syntax->list.items[i].value->function->name).function;
    function->builtin = &builtins[i];
    function->is_variadic = variadic_part(&builtins[i]) != NULL;
  }
  return unit != NULL;
}

static bool load_topic(Session *session, size_t index) {
  const Builtin *table = TOPICS[index].table;
  size_t count = 0;
  if (table) {
    while (table[count].signature) count++;
  } else {
    Error *error = &session->main.error;
    Builtins generated = {0};
    if (TOPICS[index].generate(&generated, &session->arena, error) && !session->arena.failed)
      table = arena_copy(&session->arena, generated.items, generated.count, sizeof *table, error);
    count = generated.count;
    free(generated.items);
  }
  return table && bind_builtins(session, table, count, TOPICS[index].title);
}

static bool load_file(Session *session, const Source *file) {
  const char *title = file->text + strlen("# ");
  return run_library_text(
      session, file->name, file->text,
      arena_string(&session->arena, title, strcspn(title, ".:\n"), &session->main.error));
}

bool library_load(Session *session) {
  static const char constants[] =
      "inf = 1 / 0; nan = 0 / 0; pi = 3.141592653589793; none = if false { 0 }";
  bool ok = run_library_text(session, "<built-in>", constants, "");
  for (size_t i = 0; ok && i < COUNT_OF(TOPICS); i++) ok = load_topic(session, i);
  for (size_t i = 0; ok && i < COUNT_OF(STDLIB); i++) ok = load_file(session, &STDLIB[i]);
  return ok;
}

const char *library_topic(const Function *function) { return function_unit(function)->topic; }
