// Usage: manual page FILE   prints a Markdown page with the output of its `repro` blocks made anew
//        manual reference   prints the function reference
//        manual examples    runs every example in the help
#include <stdio.h>
#include <string.h>

#include "interp/help.h"
#include "io/file.h"
#include "syntax/diagnostic.h"

enum { PAGE_WIDTH = 100, LARGEST_PAGE = 1 << 24 };

static bool collect(void *printed, const char *bytes, size_t length, Error *error) {
  text_append_bytes(printed, bytes, length);
  return text_finish(printed, error);
}

static Session *open_session(Text *printed, Error *error) {
  SessionOptions options = {
      .control.threads = 1, .output = {collect, printed}, .seeded = true, .seed = 1};
  return session_create(&options, error);
}

static void complain(const Error *error) {
  Text text = {0};
  diagnostic_render(error, false, &text);
  fputs(text_string(&text), stderr);
  text_free(&text);
}

// ---- Pages -------------------------------------------------------------------------------------

typedef struct Page {
  Session *session;
  Text code;    // since the last output
  Text printed; // by that code
  bool shows_error;
  bool ok;
} Page;

static bool starts_with(const char *line, const char *start) {
  return strncmp(line, start, strlen(start)) == 0;
}

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

// An error passes only where the page already shows one, so that a refresh cannot hide it.
static void run_code(Page *page) {
  if (!session_run(page->session, "<repl>", text_string(&page->code), page->code.length, true)) {
    diagnostic_render(&page->session->main.error, false, &page->printed);
    if (!page->shows_error) complain(&page->session->main.error);
    page->ok = page->ok && page->shows_error;
  }
  for (const char *line = text_string(&page->printed); *line; line = next_line(line)) {
    int length = (int)strcspn(line, "\n");
    while (length > 0 && line[length - 1] == ' ') length--;
    printf("#>%s%.*s\n", length > 0 ? " " : "", length, line);
  }
  text_free(&page->code);
  text_free(&page->printed);
  page->shows_error = false;
}

// Code runs at each group of "#>" lines, and at the end of its block.
static const char *rewrite_block(Page *page, const char *line) {
  for (; *line && !starts_with(line, "```"); line = next_line(line)) {
    size_t length = next_line(line) - line;
    if (starts_with(line, "#>")) {
      page->shows_error |= memmem(line, length, "error:", strlen("error:")) != NULL;
      if (!starts_with(next_line(line), "#>")) run_code(page);
    } else {
      fwrite(line, 1, length, stdout);
      text_append_bytes(&page->code, line, length);
    }
  }
  run_code(page);
  return line;
}

static bool rewrite_page(const char *path) {
  Page page = {0};
  Text text = {0};
  Error error;
  page.session = open_session(&page.printed, &error);
  page.ok = page.session && file_read(path, LARGEST_PAGE, &(Control){0}, &text, &error);
  if (!page.ok) complain(&error);
  for (const char *line = text_string(&text); *line;) {
    const char *next = next_line(line);
    fwrite(line, 1, next - line, stdout);
    line = starts_with(line, "```repro\n") ? rewrite_block(&page, next) : next;
  }
  if (!page.ok) fprintf(stderr, "FAIL %s\n", path);
  if (page.session) session_free(page.session);
  text_free(&text);
  return page.ok;
}

// ---- The reference -----------------------------------------------------------------------------

// Outside code, these would be Markdown's emphasis and tags.
static void append_escaped(const Text *prose, Text *out) {
  bool in_code = false;
  for (const char *at = text_string(prose); *at; at++) {
    in_code ^= *at == '`';
    bool starts_line = at == prose->bytes || at[-1] == '\n';
    if (!in_code && (strchr("*<", *at) || (starts_line && strchr("-+>#", *at))))
      text_append(out, "\\");
    text_append_bytes(out, at, 1);
  }
}

static void append_entry(const HelpEntry *entry, Text *out) {
  text_printf(out, "\n### %s\n\n`", entry->name);
  function_signature(entry->function, out);
  text_append(out, "`\n");
  const char *rest = function_help(entry->function);
  for (HelpSection section; help_next_section(&rest, &section);) {
    if (section.kind == HELP_EXAMPLE) {
      text_printf(out, "\n```\n%.*s\n```\n", (int)section.length, section.text);
      continue;
    }
    Text prose = {0};
    help_wrap(section.text, section.length, 0, PAGE_WIDTH, &prose);
    text_append(out, section.kind == HELP_SOURCE ? "\nSource:\n" : "\n");
    append_escaped(&prose, out);
    text_free(&prose);
  }
}

static bool starts_topic(const HelpIndex *index, size_t i) {
  return i == 0 || index->items[i].topic_rank != index->items[i - 1].topic_rank;
}

static bool print_reference(const HelpIndex *index) {
  Text out = {0};
  text_append(&out, "# Functions\n\n`help(name)` shows the same text, and `make docs` makes this "
                    "page from it.\n\n| Topic | Functions |\n|---|---");
  for (size_t i = 0; i < index->count; i++) {
    const HelpEntry *entry = &index->items[i];
    if (starts_topic(index, i)) text_printf(&out, "|\n| %s | ", entry->topic);
    text_printf(&out, "[%s](#%s) ", entry->name, entry->name);
  }
  text_append(&out, "|\n");
  for (size_t i = 0; i < index->count; i++) {
    if (starts_topic(index, i)) text_printf(&out, "\n## %s\n", index->items[i].topic);
    append_entry(&index->items[i], &out);
  }
  bool ok = fputs(text_string(&out), stdout) >= 0 && !out.failed;
  text_free(&out);
  return ok;
}

// ---- The help's examples -----------------------------------------------------------------------

// A function's examples share a session of their own, as when a user tries them.
static bool run_examples_of(const HelpEntry *entry) {
  Text printed = {0};
  Error error;
  Session *session = open_session(&printed, &error);
  bool ok = session;
  size_t count = 0;
  const char *rest = function_help(entry->function);
  for (HelpSection section; ok && help_next_section(&rest, &section);) {
    if (section.kind != HELP_EXAMPLE) continue;
    count++;
    ok = session_run(session, entry->name, section.text, section.length, true);
  }
  if (!ok) complain(session ? &session->main.error : &error);
  if (ok && count == 0) fprintf(stderr, "the help of `%s` has no example\n", entry->name);
  if (session) session_free(session);
  text_free(&printed);
  return ok && count > 0;
}

static bool run_examples(const HelpIndex *index) {
  bool ok = index->count > 0;
  for (size_t i = 0; i < index->count; i++) ok = run_examples_of(&index->items[i]) && ok;
  return ok;
}

static bool with_index(bool (*use)(const HelpIndex *index)) {
  Error error;
  HelpIndex index = {0};
  Session *session = open_session(NULL, &error);
  bool ok = session && help_index(session, &index, &error);
  if (!ok) complain(&error);
  ok = ok && use(&index);
  free(index.items);
  if (session) session_free(session);
  return ok;
}

int main(int argc, char **argv) {
  if (argc == 3 && strcmp(argv[1], "page") == 0) return !rewrite_page(argv[2]);
  if (argc == 2 && strcmp(argv[1], "reference") == 0) return !with_index(print_reference);
  if (argc == 2 && strcmp(argv[1], "examples") == 0) return !with_index(run_examples);
  fputs("usage: manual page FILE | manual reference | manual examples\n", stderr);
  return 2;
}
