// The one allocator. Every request can fail with an error, and `free` gives the memory back.
#pragma once

#include <stdlib.h>

#include "base/error.h"

// The size of a cache line, and of the widest vector register.
enum { MEMORY_ALIGNMENT = 64 };

// Half of the machine's memory: the most for one request, and for all of a script's values.
size_t memory_limit(void);

// Sets the error for a request that could not be met, and returns false.
bool memory_exhausted(size_t count, size_t size, Error *error);

// Zeroed room for `count` items. A count of 0 is allowed.
void *memory_zeroed(size_t count, size_t size, Error *error);

// As above, but not zeroed.
void *memory_raw(size_t count, size_t size, Error *error);

// Not zeroed, and aligned to MEMORY_ALIGNMENT.
void *memory_aligned(size_t count, size_t size, Error *error);

// Makes the array that `items_address` points at hold at least `needed` items. On failure the
// array is as it was.
bool memory_reserve(void *items_address, size_t *capacity, size_t needed, size_t size,
                    Error *error);

// A growable array: zero-initialise it, and free its `items`.
#define LIST(Type)                                                                                 \
  struct {                                                                                         \
    Type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot take them */                 \
    size_t count, capacity;                                                                        \
  }

#define LIST_PUSH(list, item, error)                                                               \
  ((((list)->items && (list)->count < (list)->capacity) ||                                         \
    memory_reserve(&(list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items,    \
                   error)) &&                                                                      \
   ((list)->items[(list)->count] = (item), (list)->count++, true))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t size_ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }
static inline size_t size_round_up(size_t a, size_t step) { return size_ceil_div(a, step) * step; }
