#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

typedef struct ArenaBlock {
  struct ArenaBlock *older;
  max_align_t room[];
} ArenaBlock;

// Blocks grow with the arena, so that small arenas stay small and large ones allocate seldom.
enum { SMALLEST_BLOCK = 1024, LARGEST_SHARED_BLOCK = 256 * 1024 };

static char *add_block(Arena *arena, size_t bytes, Error *error) {
  ArenaBlock *block = memory_zeroed(1, sizeof *block + bytes, error);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  block->older = arena->blocks;
  arena->blocks = block;
  arena->held += bytes;
  return (char *)block->room;
}

void *arena_array(Arena *arena, size_t count, size_t size, Error *error) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) {
    arena->failed = !memory_exhausted(count, size, error);
    return NULL;
  }
  bytes = size_round_up(size_max(bytes, 1), alignof(max_align_t));
  if (bytes > arena->left) {
    size_t shared = size_min(size_max(arena->held, SMALLEST_BLOCK), LARGEST_SHARED_BLOCK);
    if (bytes > shared / 2) return add_block(arena, bytes, error);
    char *room = add_block(arena, shared, error);
    if (!room) return NULL;
    arena->next = room;
    arena->left = shared;
  }
  void *items = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return items;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size, Error *error) {
  void *copy = arena_array(arena, count, size, error);
  if (copy && count > 0) memcpy(copy, items, count * size);
  return copy;
}

char *arena_string(Arena *arena, const char *text, size_t length, Error *error) {
  char *copy = arena_array(arena, length + 1, 1, error);
  if (copy && length > 0) memcpy(copy, text, length);
  return copy;
}

char *arena_printf(Arena *arena, Error *error, const char *format, ...) {
  va_list measured;
  va_list written;
  va_start(measured, format);
  va_copy(written, measured);
  size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
  char *text = arena_array(arena, size, 1, error);
  if (text) vsnprintf(text, size, format, written);
  va_end(written);
  va_end(measured);
  return text;
}

void arena_free(Arena *arena) {
  while (arena->blocks) {
    ArenaBlock *older = arena->blocks->older;
    free(arena->blocks);
    arena->blocks = older;
  }
  *arena = (Arena){0};
}
