#include "syntax/symbol.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 2048 }; // a power of two, with room for the standard library

// FNV-1a.
static size_t hash(const char *name, size_t length) {
  uint64_t state = 0xCBF29CE484222325;
  for (size_t i = 0; i < length; i++) state = (state ^ (unsigned char)name[i]) * 0x100000001B3;
  return state ^ state >> 32;
}

// The slot that holds the name, or the empty one where it belongs. The table is never half full.
static const Symbol **slot_of(const Symbols *symbols, const char *name, size_t length) {
  for (size_t i = hash(name, length);; i++) {
    const Symbol **slot = &symbols->slots[i & (symbols->capacity - 1)];
    if (!*slot || (strncmp((*slot)->name, name, length) == 0 && !(*slot)->name[length]))
      return slot;
  }
}

static bool grow(Symbols *symbols, Error *error) {
  Symbols grown = *symbols;
  grown.capacity = size_max(FIRST_CAPACITY, 2 * symbols->capacity);
  grown.slots = (const Symbol **)memory_zeroed(grown.capacity, sizeof *grown.slots, error);
  if (!grown.slots) return false;
  for (size_t i = 0; i < symbols->capacity; i++) {
    const Symbol *symbol = symbols->slots[i];
    if (symbol) *slot_of(&grown, symbol->name, strlen(symbol->name)) = symbol;
  }
  free((void *)symbols->slots);
  *symbols = grown;
  return true;
}

const Symbol *symbols_intern(Symbols *symbols, const char *name, size_t length, Error *error) {
  if (2 * symbols->count >= symbols->capacity && !grow(symbols, error)) return NULL;
  const Symbol **slot = slot_of(symbols, name, length);
  if (*slot) return *slot;
  Symbol symbol = {arena_string(&symbols->arena, name, length, error), symbols->count};
  if (symbol.name) *slot = arena_copy(&symbols->arena, &symbol, 1, sizeof symbol, error);
  symbols->count += *slot != NULL;
  return *slot;
}

const Symbol *symbols_find(const Symbols *symbols, const char *name) {
  return symbols->capacity > 0 ? *slot_of(symbols, name, strlen(name)) : NULL;
}

void symbols_free(Symbols *symbols) {
  arena_free(&symbols->arena);
  free((void *)symbols->slots);
  *symbols = (Symbols){0};
}
