// Values as people read them.
#pragma once

#include "base/text.h"
#include "interp/value.h"

// The value as the top level shows it, without a final newline.
void print_value(Value value, Text *out);

// The value on one line, as it would be written in a script; long vectors are cut short.
void print_inline(Value value, Text *out);

// A test, an interval or a grid, as a sentence.
void print_result(Value result, Text *out);

// The strings of a list, as "a, b and c".
void print_joined(Value strings, Text *out);

// A model or a fit, in a few lines.
void print_model(Value model, Text *out);
void print_fit(Value fit, Text *out);
