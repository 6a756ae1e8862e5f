// Functions and models, with their help text and the names that they mention.
#include <string.h>

#include "syntax/build.h"

// ---- Help --------------------------------------------------------------------------------------

static const char *skip_indent(const char *line) {
  return line + strspn(line, " \t\xEF\xBB\xBF"); // a byte order mark too
}

// "#!" names the interpreter and "#>" quotes output, so neither is help.
static bool is_help_line(const char *line) {
  line = skip_indent(line);
  return line[0] == '#' && line[1] != '!' && line[1] != '>';
}

// The first of the comment lines that end just before `line`.
static const char *start_of_comment(const char *text, const char *line) {
  while (line > text) {
    const char *newline = memrchr(text, '\n', line - 1 - text);
    const char *above = newline ? newline + 1 : text;
    if (!is_help_line(above)) break;
    line = above;
  }
  return line;
}

static bool read_help(Parser *parser, Span statement, FunctionSyntax *function) {
  const char *text = statement.source->text;
  const char *end = span_text(statement);
  while (end > text && (end[-1] == ' ' || end[-1] == '\t')) end--;
  if (end == text || end[-1] != '\n') return true;
  const char *line = start_of_comment(text, end);
  if (line == end) return true;
  char *out = ARENA_NEW(parser->arena, char, end - line, parser->error);
  if (!out) return false;
  function->help = out;
  for (; line < end; line = strchr(line, '\n') + 1) {
    line = skip_indent(line) + 1;
    line += *line == ' ';
    out = mempcpy(out, line, strcspn(line, "\r\n"));
    *out++ = '\n';
  }
  out[-1] = '\0';
  return true;
}

// ---- Mentions ----------------------------------------------------------------------------------

typedef struct Mentions {
  Parser *parser;
  LIST(const Symbol *) names;
} Mentions;

static bool mention(Mentions *mentions, const Symbol *name) {
  bool is_new = false;
  return build_stamp(mentions->parser, name, &is_new) &&
         (!is_new || LIST_PUSH(&mentions->names, name, mentions->parser->error));
}

static bool collect_mentions(const Syntax *syntax, void *context) {
  if (syntax->kind == SYNTAX_NAME) return mention(context, syntax->name);
  if (syntax->kind == SYNTAX_FUNCTION) {
    for (size_t i = 0; i < syntax->function->mention_count; i++)
      if (!mention(context, syntax->function->mentions[i])) return false;
    return true;
  }
  bool binds = syntax->kind == SYNTAX_ASSIGN || syntax->kind == SYNTAX_RELEASE;
  if (binds && syntax->assign.target->kind == SYNTAX_NAME)
    return collect_mentions(syntax->assign.value, context);
  return syntax_each_child(syntax, collect_mentions, context);
}

static bool find_mentions(Parser *parser, FunctionSyntax *function) {
  Mentions mentions = {.parser = parser};
  parser->stamp++;
  Syntax node = {.kind = SYNTAX_FUNCTION, .function = function};
  if (syntax_each_child(&node, collect_mentions, &mentions))
    function->mentions =
        (const Symbol **)arena_copy(parser->arena, (void *)mentions.names.items,
                                    mentions.names.count, sizeof(Symbol *), parser->error);
  function->mention_count = mentions.names.count;
  free((void *)mentions.names.items);
  return function->mentions;
}

// ---- Nodes -------------------------------------------------------------------------------------

static const Syntax *wrap(Parser *parser, Span span, const FunctionSyntax *function) {
  function = arena_copy(parser->arena, function, 1, sizeof *function, parser->error);
  if (!function) return NULL;
  return build_node(parser, (Syntax){.kind = SYNTAX_FUNCTION, .span = span, .function = function});
}

static const Syntax *complete(Parser *parser, Span span, FunctionSyntax *function) {
  if (function->name && !read_help(parser, span, function)) return NULL;
  return find_mentions(parser, function) ? wrap(parser, span, function) : NULL;
}

bool build_parameters(Parser *parser, size_t list, Items *parameters) {
  return build_distinct_items(parser, list, "parameter", parameters);
}

const Syntax *build_function(Parser *parser, Span span, Span signature, const Symbol *name,
                             Items parameters, const Syntax *body) {
  FunctionSyntax function = {
      .name = name, .parameters = parameters, .body = body, .signature = signature};
  return complete(parser, span, &function);
}

const Syntax *build_model(Parser *parser, Span span, Span signature, const Symbol *name,
                          Items parameters, const Syntax *body) {
  FunctionSyntax model = {.name = name,
                          .is_model = true,
                          .parameters = parameters,
                          .body = body,
                          .signature = signature};
  return build_discard(parser, body) ? complete(parser, span, &model) : NULL;
}

const Syntax *build_documented(Parser *parser, const Syntax *function, Span statement) {
  FunctionSyntax copy = *function->function;
  return read_help(parser, statement, &copy) ? wrap(parser, function->span, &copy) : NULL;
}
