// Errors as people read them.
#pragma once

#include "base/text.h"

// Appends "name:line:column: error: message", the underlined source line, then any notes and
// help. The text ends with a newline. `colour` adds ANSI colours.
void diagnostic_render(const Error *error, bool colour, Text *out);

// The line on which a span starts, counted from 1.
size_t diagnostic_line(Span span);

// Its column there, in characters, counted from 1.
size_t diagnostic_column(Span span);
