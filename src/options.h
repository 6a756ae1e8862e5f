// The command line.
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum { OPTIONS_MAX_THREADS = 1024 };

typedef struct Options {
  const char *file; // NULL for standard input
  bool has_code;
  Text code; // of every -e, a line each
  LIST(const char *) arguments;
  bool seeded;
  uint64_t seed;
  int threads; // 0 if not given
  bool check, help, version;
} Options;

extern const char OPTIONS_USAGE[];

// The options must be freed, also after a failure.
bool options_parse(int count, char **words, Options *options, Error *error);
void options_free(Options *options);
