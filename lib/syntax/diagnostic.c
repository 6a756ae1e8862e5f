#include "syntax/diagnostic.h"

#include <string.h>

#include "base/memory.h"

// Of a longer line, only the part around the error is shown. Both count bytes.
enum { WIDEST_EXCERPT = 120, LEAD_IN = 40 };

typedef struct Palette {
  const char *strong, *error, *aside, *reset;
} Palette;

static const Palette COLOURED = {"\033[1m", "\033[1;31m", "\033[1;36m", "\033[0m"};
static const Palette PLAIN = {"", "", "", ""};

size_t diagnostic_line(Span span) {
  size_t line = 1;
  for (size_t i = 0; i < span.start; i++) line += span.source->text[i] == '\n';
  return line;
}

static const char *start_of_line(Span span) {
  static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
  const size_t mark_length = strlen(BYTE_ORDER_MARK);
  const char *text = span.source->text;
  const char *newline = memrchr(text, '\n', span.start);
  if (newline) return newline + 1;
  bool marked = span.start >= mark_length && strncmp(text, BYTE_ORDER_MARK, mark_length) == 0;
  return marked ? text + mark_length : text;
}

size_t diagnostic_column(Span span) {
  const char *line = start_of_line(span);
  return 1 + text_width(line, span_text(span) - line);
}

// Scripts and data may hold control characters, which a terminal would obey.
static void append_printable(Text *out, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    bool is_control = (unsigned char)text[i] < ' ' || text[i] == '\x7F';
    text_append_bytes(out, is_control ? " " : text + i, 1);
  }
}

static const char *start_of_character(const char *at, const char *floor) {
  while (at > floor && (*at & 0xC0) == 0x80) at--;
  return at;
}

static void render_excerpt(Span span, const Palette *palette, Text *out) {
  const char *line = start_of_line(span), *start = span_text(span);
  const char *line_end = start + strcspn(start, "\r\n");
  const char *from = line, *to = line_end;
  if (to - from > WIDEST_EXCERPT && start - from > LEAD_IN)
    from = start_of_character(start - LEAD_IN, line);
  if (to - from > WIDEST_EXCERPT) to = start_of_character(from + WIDEST_EXCERPT, start);
  if (to < start) to = start;
  const char *ellipsis = from > line ? "..." : "";

  size_t number = diagnostic_line(span);
  int gutter = 3;
  for (size_t rest = number / 1000; rest > 0; rest /= 10) gutter++;
  text_printf(out, "%*zu | %s", gutter, number, ellipsis);
  append_printable(out, from, to - from);
  text_printf(out, "%s\n%*s | ", to < line_end ? "..." : "", gutter, "");
  text_repeat(out, ' ', strlen(ellipsis) + text_width(from, start - from));
  text_append(out, palette->error);
  text_repeat(out, '^', size_max(1, text_width(start, size_min(span_length(span), to - start))));
  text_printf(out, "%s\n", palette->reset);
}

// Every note has its label; help has one, and its later lines are indented below it.
static void render_lines(const char *first_label, const char *later_label, const char *lines,
                         const Palette *palette, Text *out) {
  for (const char *label = first_label; *lines; label = later_label) {
    size_t length = strcspn(lines, "\n");
    text_printf(out, "%s%s%s ", palette->aside, label, palette->reset);
    append_printable(out, lines, length);
    text_append(out, "\n");
    lines += length + (lines[length] == '\n');
  }
}

void diagnostic_render(const Error *error, bool colour, Text *out) {
  const Palette *palette = colour ? &COLOURED : &PLAIN;
  Span span = error->span;
  if (span.source)
    text_printf(out, "%s%s:%zu:%zu:%s ", palette->strong, span.source->name, diagnostic_line(span),
                diagnostic_column(span), palette->reset);
  text_printf(out, "%serror:%s %s", palette->error, palette->reset, palette->strong);
  append_printable(out, error->message, strlen(error->message));
  text_printf(out, "%s\n", palette->reset);
  if (span.source) render_excerpt(span, palette, out);
  render_lines("note:", "note:", error->note, palette, out);
  render_lines("help:", "     ", error->help, palette, out);
}
