// From a file's bytes to a sheet: the encoding, the lines to skip, and the separator.
#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "io/sheet.h"

// In the order in which they win a tie: a comma may also be a decimal mark or part of a sentence.
static const char SEPARATORS[] = "\t;|, ";

static size_t count_lines(const char *at, const char *end) {
  size_t lines = 1;
  for (; at < end; at++) lines += sheet_ends_line(at, end);
  return lines;
}

static bool not_text(const CsvInput *input, const char *encoding, const Text *before,
                     Error *error) {
  const char *start = text_string(before);
  sheet_error(input, count_lines(start, start + strlen(start)), error, "this is not %s text",
              encoding);
  return error_help(error, "save it as \"CSV UTF-8\", or name its encoding, such as "
                           "`encoding = \"windows-1252\"` or `encoding = \"UTF-16\"`");
}

static bool decode(const CsvInput *input, Text *out, Error *error) {
  const char *encoding = input->options.encoding ? input->options.encoding : "UTF-8";
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) return error_set(error, "unknown encoding \"%s\"", encoding);
  char *at = (char *)input->bytes;
  size_t left = input->length;
  bool valid = true;
  while (left > 0 && valid) {
    char chunk[16 * 1024];
    char *end = chunk;
    size_t room = sizeof chunk;
    valid = iconv(converter, &at, &left, &end, &room) != (size_t)-1 || errno == E2BIG;
    text_append_bytes(out, chunk, (size_t)(end - chunk));
  }
  iconv_close(converter);
  if (!text_finish(out, error)) return false;
  return (valid && strlen(text_string(out)) == out->length) ||
         not_text(input, encoding, out, error);
}

static void skip_line(SheetText *text) {
  while (text->at < text->end && !sheet_ends_line(text->at++, text->end)) continue;
  text->line++;
}

// Excel reads a first line such as "sep=;" as the separator. Gives it, or 0.
static char declared_separator(const char *text) {
  bool declared = strncmp(text, "sep=", 4) == 0 && text[4] && strchr(SEPARATORS, text[4]) &&
                  (text[5] == '\r' || text[5] == '\n');
  return declared ? text[4] : '\0';
}

// How much the top of the file looks like a table under one separator.
typedef struct Fitness {
  size_t regular; // records with the usual number of cells, if that is more than one
  double numbers; // the share of their cells that are numbers or quoted
} Fitness;

static Fitness measure_fitness(const Sheet *sheet) {
  size_t usual = sheet_usual_count(sheet);
  size_t regular = 0;
  size_t numbers = 0;
  for (size_t i = 0; i < sheet->records.count && usual > 1; i++) {
    if (sheet->records.items[i].count != usual) continue;
    regular++;
    for (size_t j = 0; j < usual; j++)
      numbers += cell_is_number(sheet_cell(sheet, i, j)) || sheet_cell(sheet, i, j)->quoted;
  }
  if (regular == 0) return (Fitness){0};
  Fitness fitness = {regular, (double)numbers / (double)(regular * usual)};
  if (sheet->separator != ' ') return fitness;
  // Spaces also lie between words, so they must leave numbers in a clear grid.
  bool is_grid = 2 * regular >= sheet->records.count && numbers > 0 &&
                 (sheet->records.items[0].count == usual || fitness.numbers > 0.5);
  return is_grid ? fitness : (Fitness){0};
}

static bool is_fitter(Fitness challenger, Fitness best, char separator) {
  if (separator == ' ' && challenger.numbers <= best.numbers) return false;
  return challenger.regular > best.regular ||
         (challenger.regular == best.regular && challenger.numbers > best.numbers);
}

static bool find_separator(Sheet *sheet, SheetText text, Error *error) {
  const CsvInput *input = sheet->input;
  Fitness best = {0};
  sheet->separator = input->options.decimal == ',' ? ';' : ',';
  for (const char *separator = SEPARATORS; *separator; separator++) {
    Sheet trial = {.input = input, .separator = *separator};
    bool malformed = false;
    bool ok = sheet_cut(&trial, text, SHEET_SAMPLE, &malformed, error) || malformed;
    Fitness fitness = ok ? measure_fitness(&trial) : (Fitness){0};
    // With decimal commas, commas can separate only fields that are quoted.
    bool splits_numbers =
        *separator == input->options.decimal && !memchr(text.at, '"', (size_t)(text.end - text.at));
    sheet_free(&trial);
    if (!ok) return false;
    if (!splits_numbers && is_fitter(fitness, best, *separator))
      best = fitness, sheet->separator = *separator;
  }
  return true;
}

static bool cut_all(Sheet *sheet, const Text *decoded, Error *error) {
  static const char BYTE_ORDER_MARK[] = "\ufeff";
  const CsvOptions *options = &sheet->input->options;
  SheetText text = {text_string(decoded), text_string(decoded) + decoded->length, 1};
  if (strncmp(text.at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    text.at += strlen(BYTE_ORDER_MARK);
  char declared = declared_separator(text.at);
  size_t skip = size_max(options->skip, declared != '\0');
  while (text.line <= skip && text.at < text.end) skip_line(&text);
  sheet->separator = options->separator ? options->separator : declared;
  bool malformed = false;
  return (sheet->separator || find_separator(sheet, text, error)) &&
         sheet_cut(sheet, text, SIZE_MAX, &malformed, error);
}

bool sheet_load(const CsvInput *input, Sheet *sheet, Error *error) {
  *sheet = (Sheet){.input = input};
  Text decoded = {0};
  bool ok = decode(input, &decoded, error) && cut_all(sheet, &decoded, error);
  text_free(&decoded);
  return ok;
}
