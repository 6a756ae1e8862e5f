#include "interp/completion.h"

#include <string.h>

#include "interp/model.h"
#include "interp/record.h"

enum { MOST_BRACKETS = 64 };

typedef struct Completer {
  const Session *session;
  const char *text;
  const char *word; // the part to complete, which ends the text
  // The open brackets. Deeper ones are counted, but not kept.
  const char *brackets[MOST_BRACKETS];
  size_t depth;
  bool in_comment;
  Completions *found;
  Error *error;
} Completer;

// ---- Where the word stands ---------------------------------------------------------------------

static const char *start_of_word(const Completer *completer, const char *end) {
  while (end > completer->text && !strchr(COMPLETION_BREAKS, end[-1])) end--;
  return end;
}

// The closing quote, or the end of the text.
static const char *end_of_string(const char *quote) {
  const char *at = quote + 1;
  while (*at && *at != *quote) at += at[0] == '\\' && at[1] ? 2 : 1;
  return at;
}

static void find_place(Completer *completer) {
  completer->word = start_of_word(completer, strchr(completer->text, '\0'));
  for (const char *at = completer->text; *at; at += *at != '\0') {
    if (*at == '#') {
      at += strcspn(at, "\n");
      completer->in_comment = !*at;
    } else if (*at == '"' || *at == '\'') {
      const char *contents = at + 1;
      at = end_of_string(at);
      completer->found->in_string = !*at;
      if (!*at) completer->word = contents;
    } else if (strchr("([{", *at)) {
      if (completer->depth++ < MOST_BRACKETS) completer->brackets[completer->depth - 1] = at;
    } else if (strchr(")]}", *at) && completer->depth > 0) {
      completer->depth--;
    }
  }
}

// The bracket that is `levels` outside the innermost, or "".
static const char *bracket(const Completer *completer, size_t levels) {
  bool kept = levels < completer->depth && completer->depth <= MOST_BRACKETS;
  return kept ? completer->brackets[completer->depth - 1 - levels] : "";
}

static bool starts_entry(const Completer *completer) {
  const char *at = completer->word;
  while (at > completer->text && strchr(" \t\n", at[-1])) at--;
  return at > completer->text && (at[-1] == ',' || at - 1 == bracket(completer, 0));
}

// ---- What the text before it means -------------------------------------------------------------

// The record that lists a value's fields, or FAILED.
static Value fields_of(Value value) {
  if (value.kind == VALUE_MODEL || value.kind == VALUE_FIT) return value.object->children[0];
  return value.kind == VALUE_RECORD || value.kind == VALUE_TABLE ? value : FAILED;
}

static const char *copy_of(Completer *completer, const char *start, const char *end) {
  const char *copy = arena_string(&completer->found->arena, start, end - start, completer->error);
  return copy ? copy : "";
}

// The value of the name, with any fields, that ends at `end`; or FAILED.
static Value value_before(Completer *completer, const char *end) {
  const char *start = start_of_word(completer, end);
  const char *name = copy_of(completer, start, end);
  if (!name[0] || start == completer->text || start[-1] != '.')
    return session_lookup(completer->session, name);
  Value fields = fields_of(value_before(completer, start - 1));
  if (failed(fields)) return FAILED;
  size_t index = record_find(fields, name);
  return index < record_count(fields) ? record_value(fields, index) : FAILED;
}

static const Function *function_called(Completer *completer, const char *opening) {
  Value callee = value_before(completer, opening);
  if (callee.kind != VALUE_FUNCTION) {
    const char *name = copy_of(completer, start_of_word(completer, opening), opening);
    callee =
        scope_get(&completer->session->library, symbols_find(&completer->session->symbols, name));
  }
  return callee.kind == VALUE_FUNCTION ? callee.function : NULL;
}

// The model that the innermost call's first argument names, itself or as a fit; or NULL.
static const Model *model_in_call(Completer *completer) {
  const char *opening = bracket(completer, *bracket(completer, 0) == '(' ? 0 : 1);
  const char *comma = *opening == '(' ? strchr(opening, ',') : NULL;
  Value first = comma ? value_before(completer, comma) : FAILED;
  if (first.kind == VALUE_FIT) return first.fit->model;
  return first.kind == VALUE_MODEL ? first.model : NULL;
}

// ---- Offers ------------------------------------------------------------------------------------

static bool offer(Completer *completer, const char *name, const char *ending) {
  const char *word = completer->word;
  if (strncmp(name, word, strlen(word)) != 0 || (name[0] == '_' && !word[0])) return true;
  Completions *found = completer->found;
  char *whole = ARENA_NEW(&found->arena, char, strlen(name) + strlen(ending) + 1, completer->error);
  if (!whole) return false;
  stpcpy(stpcpy(whole, name), ending);
  return LIST_PUSH(&found->words, whole, completer->error);
}

static bool offer_fields(Completer *completer) {
  Value fields = fields_of(value_before(completer, completer->word - 1));
  for (size_t i = 0; !failed(fields) && i < record_count(fields); i++)
    if (!offer(completer, record_name(fields, i), "")) return false;
  return true;
}

static bool offer_members(Completer *completer, const Members *members, const char *ending) {
  for (size_t i = 0; i < members->count; i++)
    if (member_is_quantity(&members->items[i]) && !offer(completer, members->items[i].name, ending))
      return false;
  return true;
}

static bool offer_quantities(Completer *completer, const char *ending) {
  const Model *model = model_in_call(completer);
  return !model || (offer_members(completer, &model->parameters, ending) &&
                    offer_members(completer, &model->variables, ending));
}

static bool offer_arguments(Completer *completer) {
  const Function *function = function_called(completer, bracket(completer, 0));
  for (size_t i = 0; function && i < function->syntax->parameters.count; i++)
    if (!offer(completer, function->syntax->parameters.items[i].name->name, " = ")) return false;
  return true;
}

static bool offer_scope(Completer *completer, const Scope *scope, bool as_calls) {
  for (size_t i = 0; i < scope->count; i++) {
    const Binding *binding = &scope->items[i];
    if (failed(binding->value)) continue;
    bool is_call = as_calls && binding->value.kind == VALUE_FUNCTION;
    if (!offer(completer, binding->name->name, is_call ? "(" : "")) return false;
  }
  return true;
}

static bool offer_names(Completer *completer) {
  static const char *const KEYWORDS[] = {"else ",  "false",    "for ", "import ", "model ",
                                         "param ", "release ", "true", "while "};
  for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
    if (!offer(completer, KEYWORDS[i], "")) return false;
  const char *opening = bracket(completer, 0);
  bool in_help =
      *opening == '(' && strncmp(start_of_word(completer, opening), "help(", strlen("help(")) == 0;
  return offer_scope(completer, &completer->session->globals, !in_help) &&
         offer_scope(completer, &completer->session->library, !in_help);
}

bool completion_find(const Session *session, const char *text, Completions *found, Error *error) {
  Completer completer = {.session = session, .text = text, .found = found, .error = error};
  find_place(&completer);
  if (completer.in_comment) return true;
  if (found->in_string) return offer_quantities(&completer, "");
  if (completer.word > text && completer.word[-1] == '.') return offer_fields(&completer);
  int opening = starts_entry(&completer) ? *bracket(&completer, 0) : 0;
  if (opening == '(' && !offer_arguments(&completer)) return false;
  if (opening == '{' && !offer_quantities(&completer, ": ")) return false;
  // A few choices that fit the place are more use than every name.
  bool settled = found->words.count > 0 && (opening == '{' || !completer.word[0]);
  return settled || offer_names(&completer);
}

void completion_free(Completions *found) {
  free((void *)found->words.items);
  arena_free(&found->arena);
  *found = (Completions){0};
}
