#include "io/sheet.h"

#include <csv.h>
#include <math.h>
#include <string.h>

// What libcsv's callbacks share. They cannot stop the parser, so they note a failure.
typedef struct Cutter {
  struct csv_parser parser;
  Sheet *sheet;
  Record record;  // the one being read
  bool has_value; // whether it is more than a blank row
  size_t line;
  int terminator; // of the previous row
  bool ok;
  Error *error;
} Cutter;

bool sheet_lists(CsvWords words, const char *text) {
  for (size_t i = 0; i < words.count; i++)
    if (strcmp(words.items[i], text) == 0) return true;
  return false;
}

// `parser.quoted` dates from the end of the previous piece of input. It describes this field
// because a field only ever ends at the first byte of a piece.
static void end_field(void *bytes, size_t length, void *context) {
  Cutter *cutter = context;
  Sheet *sheet = cutter->sheet;
  bool quoted = cutter->parser.quoted;
  // NumPy starts its header with a #.
  bool is_mark = cutter->record.count == 0 && length == 1 && *(const char *)bytes == '#';
  if (sheet->separator == ' ' && (length == 0 || is_mark) && !quoted) return;
  Cell cell = cell_classify(bytes, length);
  cell.quoted = quoted;
  if (length > 0) {
    cell.text = (uint32_t)sheet->store.length;
    text_append_bytes(&sheet->store, bytes, length + 1);
    if (sheet_lists(sheet->input->options.missing, bytes))
      cell.kind = CELL_MISSING, cell.value = NAN;
  }
  cutter->ok = cutter->ok && LIST_PUSH(&sheet->cells, cell, cutter->error);
  cutter->record.count++;
  if (cell.kind != CELL_BLANK) cutter->record.filled = cutter->record.count;
  cutter->has_value |= cell.kind != CELL_BLANK || quoted;
}

static void end_record(int terminator, void *context) {
  Cutter *cutter = context;
  Sheet *sheet = cutter->sheet;
  // libcsv reports both halves of CRLF, and the second is no blank row.
  bool is_second_half =
      terminator == '\n' && cutter->terminator == '\r' && cutter->record.count == 0;
  size_t blank_cells = is_second_half ? 0 : size_max(cutter->record.count, 1);
  size_t gap = cutter->has_value ? 0 : size_max(cutter->record.gap, blank_cells);
  cutter->terminator = terminator;
  if (cutter->has_value)
    cutter->ok = cutter->ok && LIST_PUSH(&sheet->records, cutter->record, cutter->error);
  else
    sheet->cells.count = cutter->record.first;
  cutter->record = (Record){
      .first = (uint32_t)sheet->cells.count, .line = (uint32_t)cutter->line, .gap = (uint32_t)gap};
  cutter->has_value = false;
}

// Strict parsing finds a quote that was left open or not doubled. It also stops at a quote inside
// an unquoted field, as in `5" pipe`, which can only stand for itself.
static bool feed(Cutter *cutter, const char *at, const char *end) {
  struct csv_parser *parser = &cutter->parser;
  while (true) {
    at += csv_parse(parser, at, (size_t)(end - at), end_field, end_record, cutter);
    if (at == end) return true;
    if (csv_error(parser) != CSV_EPARSE) {
      cutter->ok = memory_exhausted(parser->blk_size, 1, cutter->error);
      return true;
    }
    if (parser->quoted) return false;
    int options = csv_get_opts(parser);
    csv_set_opts(parser, options & ~CSV_STRICT);
    at += csv_parse(parser, at, 1, end_field, end_record, cutter);
    csv_set_opts(parser, options);
  }
}

// A piece runs from one byte that can end a field up to the next.
static const char *piece_end(const char *at, const char *end, char separator) {
  do at++;
  while (at < end && *at != separator && *at != '\n' && *at != '\r');
  return at;
}

// False if the quotes are malformed.
static bool cut_records(Cutter *cutter, SheetText text, size_t most) {
  Sheet *sheet = cutter->sheet;
  while (text.at < text.end) {
    cutter->ok = cutter->ok && control_continue(sheet->input->control, cutter->error);
    if (!cutter->ok || sheet->records.count >= most) return true;
    const char *end = piece_end(text.at, text.end, sheet->separator);
    cutter->line += sheet_ends_line(text.at, text.end);
    if (!feed(cutter, text.at, end)) return false;
    text.at = end;
  }
  return csv_fini(&cutter->parser, end_field, end_record, cutter) == 0;
}

bool sheet_cut(Sheet *sheet, SheetText text, size_t most, bool *malformed, Error *error) {
  Cutter cutter = {.sheet = sheet, .line = text.line, .ok = true, .error = error};
  cutter.record.line = (uint32_t)text.line;
  text_append_bytes(&sheet->store, "", 1); // the text of every empty cell
  csv_init(&cutter.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
  csv_set_delim(&cutter.parser, (unsigned char)sheet->separator);
  // The field buffer grows by this step, so a small one would make a long field quadratic.
  csv_set_blk_size(&cutter.parser, (size_t)(text.end - text.at) + 2);
  bool well_formed = cut_records(&cutter, text, most);
  csv_free(&cutter.parser);
  if (!cutter.ok || !text_finish(&sheet->store, error)) return false;
  *malformed = !well_formed;
  if (well_formed) return true;
  sheet_error(sheet->input, cutter.record.line, error, "field %u opens a quote that %s",
              cutter.record.count + 1, "does not close at the field's end");
  return error_help(error, "close the quote, and write each quote inside the field twice");
}

void sheet_free(Sheet *sheet) {
  free(sheet->records.items);
  free(sheet->cells.items);
  text_free(&sheet->store);
}

size_t sheet_usual_count(const Sheet *sheet) {
  const Record *records = sheet->records.items;
  size_t sample = size_min(sheet->records.count, SHEET_SAMPLE);
  size_t usual = 1;
  size_t most_votes = 0;
  for (size_t i = 0; i < sample; i++) {
    size_t votes = 0;
    for (size_t j = 0; j < sample; j++) votes += records[j].count == records[i].count;
    // The later one wins a tie, because titles come first.
    if (records[i].count > 1 && votes >= most_votes) usual = records[i].count, most_votes = votes;
  }
  return usual;
}

Excerpt sheet_excerpt(const char *text) {
  Excerpt excerpt;
  text_excerpt(text, excerpt.text, sizeof excerpt.text);
  return excerpt;
}
