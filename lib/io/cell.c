#include "io/cell.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum {
  LONGEST_NUMBER = 400,      // the largest double has 309 digits when written out
  LARGEST_EXPONENT = 100000, // far beyond where a double overflows
  EXACT_DIGITS = 15,         // a double holds any integer this long
  GROUP_DIGITS = 3,
};

static const double LARGEST_EXACT_INTEGER = 0x1p53;

typedef struct Scanner {
  const char *at, *end;
} Scanner;

// A number without its marks: the digits, times ten to the exponent.
typedef struct Digits {
  char text[LONGEST_NUMBER + sizeof "e-2147483648"];
  size_t count;
  int exponent;
} Digits;

static bool at_digit(const Scanner *scanner) {
  return scanner->at < scanner->end && *scanner->at >= '0' && *scanner->at <= '9';
}

static inline bool accept(Scanner *scanner, const char *expected) {
  size_t length = strlen(expected);
  bool found =
      (size_t)(scanner->end - scanner->at) >= length && memcmp(scanner->at, expected, length) == 0;
  if (found) scanner->at += length;
  return found;
}

static bool accept_minus(Scanner *scanner) {
  return !accept(scanner, "+") && (accept(scanner, "-") || accept(scanner, "\u2212"));
}

static size_t scan_digits(Scanner *scanner, Digits *digits) {
  size_t before = digits->count;
  while (at_digit(scanner)) digits->text[digits->count++] = *scanner->at++;
  return digits->count - before;
}

// Thousands are grouped by the other mark, or by a no-break space.
static bool accept_grouping(Scanner *scanner, char decimal) {
  return (decimal == '.' ? accept(scanner, ",") : accept(scanner, ".")) ||
         accept(scanner, "\u00a0") || accept(scanner, "\u202f");
}

static bool scan_exponent(Scanner *scanner, Digits *digits) {
  if (!accept(scanner, "e") && !accept(scanner, "E")) return true;
  bool negative = accept_minus(scanner);
  if (!at_digit(scanner)) return false;
  int size = 0;
  for (; at_digit(scanner); scanner->at++)
    if (size < LARGEST_EXPONENT) size = 10 * size + (*scanner->at - '0');
  digits->exponent += negative ? -size : size;
  return true;
}

// Whether all the rest of the text is an unsigned number under this decimal mark.
static bool scan_number(Scanner scanner, char decimal, Digits *digits) {
  digits->count = 0;
  digits->exponent = 0;
  size_t leading = scan_digits(&scanner, digits);
  if (leading >= 1 && leading <= GROUP_DIGITS && digits->text[0] != '0')
    while (accept_grouping(&scanner, decimal))
      if (scan_digits(&scanner, digits) != GROUP_DIGITS) return false;
  if (scanner.at < scanner.end && *scanner.at == decimal) {
    scanner.at++;
    digits->exponent = -(int)scan_digits(&scanner, digits);
  }
  return digits->count > 0 && scan_exponent(&scanner, digits) && scanner.at == scanner.end;
}

// When the digits and the power of ten are both exact, one operation rounds correctly (Clinger
// 1990). Otherwise `strtod` sees no decimal mark, so the locale cannot matter.
static double digits_value(Digits *digits) {
  static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  size_t power = (size_t)abs(digits->exponent);
  if (digits->count > EXACT_DIGITS || power >= COUNT_OF(POWERS)) {
    snprintf(digits->text + digits->count, sizeof digits->text - digits->count, "e%d",
             digits->exponent);
    return strtod(digits->text, NULL);
  }
  int64_t whole = 0;
  for (size_t i = 0; i < digits->count; i++) whole = 10 * whole + (digits->text[i] - '0');
  return digits->exponent < 0 ? (double)whole / POWERS[power] : (double)whole * POWERS[power];
}

static CellKind number_kind(Scanner scanner, const Digits *point, const Digits *comma) {
  if (!comma) return CELL_POINT;
  if (!point) return CELL_COMMA;
  if (point->exponent == comma->exponent) return CELL_NUMBER;
  bool has_exponent = memchr(scanner.at, 'e', (size_t)(scanner.end - scanner.at)) ||
                      memchr(scanner.at, 'E', (size_t)(scanner.end - scanner.at));
  if (point->exponent < comma->exponent) return has_exponent ? CELL_POINT : CELL_POINT_OR_GROUP;
  return has_exponent ? CELL_COMMA : CELL_COMMA_OR_GROUP;
}

static bool classify_number(Scanner scanner, Cell *cell) {
  size_t length = (size_t)(scanner.end - scanner.at);
  if (length > LONGEST_NUMBER) return false;
  bool negative = accept_minus(&scanner);
  Digits point;
  Digits comma;
  bool with_point = scan_number(scanner, '.', &point);
  bool only_digits = with_point && point.count == length;
  bool with_comma = !only_digits && scan_number(scanner, ',', &comma);
  if (!with_point && !with_comma) return false;
  cell->kind = only_digits
                   ? CELL_NUMBER
                   : number_kind(scanner, with_point ? &point : NULL, with_comma ? &comma : NULL);
  bool comma_is_decimal = cell->kind == CELL_COMMA || cell->kind == CELL_COMMA_OR_GROUP;
  double size = digits_value(comma_is_decimal ? &comma : &point);
  cell->value = negative ? -size : size;
  if (only_digits && ((length > 1 && *scanner.at == '0') || size >= LARGEST_EXACT_INTEGER))
    cell->kind = CELL_CODE;
  return true;
}

static Cell classify_word(const char *text, size_t length) {
  static const struct {
    char spelling[10];
    CellKind kind;
    double value;
  } WORDS[] = {
      {"NA", CELL_MISSING, NAN},           {"NaN", CELL_MISSING, NAN},
      {"nan", CELL_MISSING, NAN},          {"N/A", CELL_MISSING, NAN},
      {"n/a", CELL_MISSING, NAN},          {"#N/A", CELL_MISSING, NAN},
      {"TRUE", CELL_LOGICAL, 1},           {"FALSE", CELL_LOGICAL, 0},
      {"True", CELL_LOGICAL, 1},           {"False", CELL_LOGICAL, 0},
      {"true", CELL_LOGICAL, 1},           {"false", CELL_LOGICAL, 0},
      {"Inf", CELL_NUMBER, INFINITY},      {"-Inf", CELL_NUMBER, -INFINITY},
      {"inf", CELL_NUMBER, INFINITY},      {"-inf", CELL_NUMBER, -INFINITY},
      {"Infinity", CELL_NUMBER, INFINITY}, {"-Infinity", CELL_NUMBER, -INFINITY},
  };
  for (size_t i = 0; i < COUNT_OF(WORDS) && length < sizeof WORDS->spelling; i++)
    if (WORDS[i].spelling[0] == *text && WORDS[i].spelling[length] == '\0' &&
        memcmp(WORDS[i].spelling, text, length) == 0)
      return (Cell){.kind = WORDS[i].kind, .value = WORDS[i].value};
  return (Cell){.kind = CELL_TEXT, .value = NAN};
}

Cell cell_classify(const char *text, size_t length) {
  Scanner scanner = {text, text + length};
  while (scanner.at < scanner.end && *scanner.at == ' ') scanner.at++;
  while (scanner.at < scanner.end && scanner.end[-1] == ' ') scanner.end--;
  Cell cell = {.kind = CELL_BLANK, .value = NAN};
  if (scanner.at == scanner.end || classify_number(scanner, &cell)) return cell;
  return classify_word(scanner.at, (size_t)(scanner.end - scanner.at));
}

double cell_value(const Cell *cell, char decimal) {
  bool grouped = cell->kind == (decimal == '.' ? CELL_COMMA_OR_GROUP : CELL_POINT_OR_GROUP);
  return grouped ? round(1000 * cell->value) : cell->value;
}

bool cell_resembles_formula(const char *text) {
  text += strspn(text, "' \n");
  return *text && strchr("=+-@\t\r", *text);
}

bool cell_resembles_value(const char *text) {
  text += strspn(text, "'");
  CellKind kind = cell_classify(text, strlen(text)).kind;
  return kind != CELL_BLANK && kind != CELL_TEXT;
}
