// Values as people read them.
#pragma once

#include "base/text.h"
#include "interp/value.h"

enum { PRINT_DIGITS = 7 };

// With at most `digits` significant digits, whatever the locale. Whole numbers keep all theirs.
void print_number(double x, int digits, Text *out);

// The value as the top level shows it, without a final newline.
void print_value(Value value, Text *out);

// The value on one line, as it would be written in a script; long vectors are cut short.
void print_inline(Value value, Text *out);
