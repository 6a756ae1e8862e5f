// Whole files, read and written in one step.
#pragma once

#include "base/control.h"
#include "base/text.h"

// Appends the file's bytes. One that is longer than `limit` bytes is refused.
bool file_read(const char *path, size_t limit, const Control *control, Text *out, Error *error);

// Afterwards the file holds either all of the bytes or, on failure, exactly what it held before.
// It keeps its permissions, and a symbolic link keeps pointing at it.
bool file_replace(const char *path, const char *bytes, size_t length, Error *error);
