// Many allocations that are freed together. Zero-initialise an arena before use.
#pragma once

#include "base/error.h"

typedef struct Arena {
  struct ArenaBlock *blocks;
  char *next;  // free room in the newest shared block
  size_t left; // its size
  size_t held; // bytes in all blocks
  bool failed; // whether any request has failed: one test can then cover a run of requests
} Arena;

// Zeroed room for `count` items, aligned for any standard type.
void *arena_array(Arena *arena, size_t count, size_t size, Error *error);

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size, Error *error);

// A copy of `length` bytes, with a NUL after them.
char *arena_string(Arena *arena, const char *text, size_t length, Error *error);

// As by printf.
char *arena_printf(Arena *arena, Error *error, const char *format, ...) PRINTF_LIKE(3);

void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count, error)                                                       \
  ((Type *)arena_array(arena, count, sizeof(Type), error))
