// Interned names: two symbols are equal exactly when their addresses are.
#pragma once

#include "base/arena.h"

typedef struct Symbol {
  const char *name;
  size_t id; // counts up from 0, so that a scope can be an array
} Symbol;

// Zero-initialise before use.
typedef struct Symbols {
  Arena arena;
  const Symbol **slots;
  size_t count, capacity;
} Symbols;

const Symbol *symbols_intern(Symbols *symbols, const char *name, size_t length, Error *error);

// NULL if the name was never interned. Changes nothing, so threads may share it.
const Symbol *symbols_find(const Symbols *symbols, const char *name);

void symbols_free(Symbols *symbols);
