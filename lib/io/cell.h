// What the text of one CSV field can mean, before its neighbours are known.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum CellKind {
  CELL_BLANK,
  CELL_MISSING, // NA and its kin
  CELL_TEXT,
  CELL_LOGICAL,
  CELL_CODE,   // digits that a number would not keep: leading zeros, or too many
  CELL_NUMBER, // the same under either decimal mark
  CELL_POINT,  // a number only if the decimal mark is a point: 1.5 or 1,234,567
  CELL_COMMA,  // a number only if it is a comma
  // One mark that may be decimal or may group thousands. The value takes it as decimal.
  CELL_POINT_OR_GROUP, // 1.234
  CELL_COMMA_OR_GROUP, // 1,234
  CELL_KINDS,
} CellKind;

typedef struct Cell {
  double value;  // NaN unless it is a logical, a code or a number
  uint32_t text; // where its text starts in the sheet's store
  uint8_t kind;
  bool quoted;
} Cell;

// Gives a cell its kind and value. Spaces around the text do not count.
Cell cell_classify(const char *text, size_t length);

// The cell's value in a file with this decimal mark.
double cell_value(const Cell *cell, char decimal);

static inline bool cell_is_number(const Cell *cell) { return cell->kind >= CELL_CODE; }

// An apostrophe before a text is the spreadsheets' sign that it is no formula and no number. These
// say which texts may carry one, however many apostrophes they already start with.
bool cell_resembles_formula(const char *text);
bool cell_resembles_value(const char *text);
