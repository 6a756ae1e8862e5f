#include "interp/help.h"

#include <string.h>

#include "interp/builtin.h"

enum { WIDTH = 80, INDENT = 2 };

// ---- Sections ----------------------------------------------------------------------------------

static const char *const LABELS[] = {
    [HELP_PROSE] = "", [HELP_SOURCE] = "Source:", [HELP_EXAMPLE] = "Example:"};

static HelpKind kind_of_line(const char *line) {
  for (HelpKind kind = HELP_SOURCE; kind <= HELP_EXAMPLE; kind++)
    if (strncmp(line, LABELS[kind], strlen(LABELS[kind])) == 0) return kind;
  return HELP_PROSE;
}

bool help_next_section(const char **rest, HelpSection *section) {
  if (!*rest || !**rest) return false;
  HelpKind kind = kind_of_line(*rest);
  const char *start = *rest + strlen(LABELS[kind]);
  start += strspn(start, " \n");
  const char *end = start;
  do {
    end += strcspn(end, "\n");
    end += *end == '\n';
  } while (*end && kind_of_line(end) == HELP_PROSE);
  *rest = end;
  while (end > start && end[-1] == '\n') end--;
  *section = (HelpSection){kind, start, end - start};
  return true;
}

void help_wrap(const char *text, size_t length, size_t indent, size_t width, Text *out) {
  const char *end = text + length;
  size_t column = 0;
  while ((text += strspn(text, " \n")) < end) {
    size_t bytes = size_min(strcspn(text, " \n"), end - text), letters = text_width(text, bytes);
    if (column > 0 && column + 1 + letters > width) {
      text_append(out, "\n");
      column = 0;
    }
    size_t gap = column == 0 ? indent : 1;
    text_repeat(out, ' ', gap);
    text_append_bytes(out, text, bytes);
    column += gap + letters;
    text += bytes;
  }
  text_append(out, "\n");
}

// ---- The index ---------------------------------------------------------------------------------

static bool is_public_function(const Binding *binding) {
  return binding->value.kind == VALUE_FUNCTION && binding->name->name[0] != '_';
}

static int compare_entries(const void *first, const void *second) {
  const HelpEntry *a = first, *b = second;
  if (a->topic_rank != b->topic_rank) return a->topic_rank < b->topic_rank ? -1 : 1;
  return strcmp(a->name, b->name);
}

// Topics come in the order in which the library loaded them.
static size_t rank_of(const Session *session, const char *topic) {
  size_t rank = 0;
  while (strcmp(session->units.items[rank].unit->topic, topic) != 0) rank++;
  return rank;
}

bool help_index(const Session *session, HelpIndex *index, Error *error) {
  for (size_t i = 0; i < session->library.count; i++) {
    const Binding *binding = &session->library.items[i];
    if (!is_public_function(binding)) continue;
    const Function *function = binding->value.function;
    const char *topic = library_topic(function);
    HelpEntry entry = {topic, binding->name->name, function, rank_of(session, topic)};
    if (!LIST_PUSH(index, entry, error)) return false;
  }
  if (index->count > 0) qsort(index->items, index->count, sizeof *index->items, compare_entries);
  return true;
}

// ---- Pages -------------------------------------------------------------------------------------

static void append_indented(HelpSection section, size_t indent, Text *out) {
  for (const char *line = section.text; line < section.text + section.length;) {
    size_t length = strcspn(line, "\n");
    text_repeat(out, ' ', length > 0 ? indent : 0);
    text_printf(out, "%.*s\n", (int)length, line);
    line += length + (line[length] == '\n');
  }
}

// The library's prose is filled to the page. A user's keeps its lines, which may be a list.
static void describe_function(const Function *function, Text *out) {
  const char *rest = function_help(function);
  bool is_library = function->builtin || function_unit(function)->library;
  function_signature(function, out);
  text_append(out, "\n");
  if (!rest) text_append(out, "\n  Comment lines just above its definition would be shown here.\n");
  HelpKind previous = HELP_PROSE;
  for (HelpSection section; help_next_section(&rest, &section); previous = section.kind) {
    if (section.kind == HELP_PROSE)
      text_append(out, "\n");
    else if (section.kind != previous)
      text_printf(out, "\n%s\n", LABELS[section.kind]);
    if (section.kind == HELP_EXAMPLE || !is_library)
      append_indented(section, INDENT, out);
    else
      help_wrap(section.text, section.length, INDENT, WIDTH, out);
  }
}

static bool list_names(const char *heading, Text *names, Text *out, Error *error) {
  if (names->length > 0) {
    text_printf(out, "%s\n", heading);
    help_wrap(names->bytes, names->length, INDENT, WIDTH, out);
  }
  bool whole = text_finish(names, error);
  text_free(names);
  return whole;
}

static bool list_functions(const Session *session, Text *out, Error *error) {
  HelpIndex index = {0};
  Text names = {0};
  bool ok = help_index(session, &index, error);
  for (size_t i = 0; ok && i < index.count; i++) {
    const HelpEntry *entry = &index.items[i];
    text_printf(&names, "%s ", entry->name);
    if (i + 1 == index.count || entry[1].topic_rank != entry->topic_rank)
      ok = list_names(entry->topic, &names, out, error);
  }
  free(index.items);
  for (size_t i = 0; i < session->globals.count; i++)
    if (is_public_function(&session->globals.items[i]))
      text_printf(&names, "%s ", session->globals.items[i].name->name);
  ok = list_names("Yours", &names, out, error) && ok;
  text_append(out, "\nhelp(observe) describes a function, and help(\"model\") a keyword.\n");
  return ok;
}

static const struct {
  const char *name, *form, *prose;
} KEYWORDS[] = {
    {"model",
     "model coin(n = 100) {\n  param p in [0, 1]\n  release heads = laplace(binomial(n, p), 1)\n}",
     "Says how a release is made from unknown parameters. Calling it gives a model, for `simulate` "
     "and `observe`."},
    {"param", "param mu in [-5, 5]\nparam n in 1:1000\nparam coef[3] in [-inf, inf]",
     "Declares an unknown of a model: a real number, an integer, or a vector."},
    {"release", "release name = value",
     "Publishes a number or a vector from a model, and binds the name."},
    {"fn", "fn name(x, scale = 1) { ... }\nfn(x) { ... }",
     "Makes a function, whose value is its last expression. The comment lines just above it are "
     "its help."},
    {"if", "if condition { ... } else { ... }",
     "Gives the value of one branch. `ifelse` chooses element by element."},
    {"for", "for i in 1:n { ... }", "Runs the block once for each element."},
    {"while", "while condition { ... }", "Runs the block for as long as the condition is true."},
    {"import", "import \"file.repro\"",
     "Loads the definitions in a file, whose path is relative to the importing file."},
};

static bool describe_name(const Session *session, const char *name, Text *out, Error *error) {
  for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
    if (strcmp(name, KEYWORDS[i].name) != 0) continue;
    text_printf(out, "%s\n\n", KEYWORDS[i].form);
    help_wrap(KEYWORDS[i].prose, strlen(KEYWORDS[i].prose), INDENT, WIDTH, out);
    return true;
  }
  Value value = session_lookup(session, name);
  Value hidden = scope_get(&session->library, symbols_find(&session->symbols, name));
  if (value.kind != VALUE_FUNCTION && hidden.kind == VALUE_FUNCTION) value = hidden;
  if (failed(value)) return session_undefined(session, name, NULL, 0, error);
  if (value.kind == VALUE_FUNCTION)
    describe_function(value.function, out);
  else
    text_printf(out, "`%s` is %s.\n", name, value_describe(value).text);
  return true;
}

static bool describe(const Session *session, Value subject, Text *out, Error *error) {
  if (subject.kind == VALUE_NONE) return list_functions(session, out, error);
  if (subject.kind == VALUE_STRING) return describe_name(session, subject.string->text, out, error);
  if (subject.kind == VALUE_FUNCTION)
    describe_function(subject.function, out);
  else
    text_printf(out, "This is %s. For a function of the same name, put the name in quotes.\n",
                value_describe(subject).text);
  return true;
}

static Value run_help(const Invocation *call) {
  Text text = {0};
  bool ok = builtin_outside_models(call) &&
            describe(call->interp->session, argument(call, 0), &text, call->error) &&
            interp_write(call->interp, &text);
  text_free(&text);
  return ok ? NONE : FAILED;
}

const Builtin BUILTINS_HELP[] = {
    {"help(name = none)", run_help,
     "Describes a function, a model or a keyword, which may be named in quotes. Without a name, "
     "lists all functions. The help of your own function is the comment just above it.\n"
     "Example: help(clamp)",
     0},
    {0},
};
