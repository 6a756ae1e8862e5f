// Where the table lies in a sheet: below any title, with or without a header and row names.
#pragma once

#include "io/sheet.h"

typedef struct Layout {
  size_t first_row, end_row;       // the records of data
  size_t first_column, end_column; // the cells that any of them, or the header, fills
  bool has_header;                 // the record before `first_row`
  bool short_header;               // it has no cell above the row names, as from R's write.table
} Layout;

// `expects_header` says what to think of a first row that shows no sign either way.
bool layout_find(const Sheet *sheet, bool expects_header, Layout *layout, Error *error);

// The header's cell above a column; a blank one if there is none.
const Cell *layout_heading(const Sheet *sheet, const Layout *layout, size_t column);
