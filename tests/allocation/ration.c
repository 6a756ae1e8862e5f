#include "ration.h"

#include "wrap.h"

WRAP(void *, malloc, size_t size) { return ration_allows(size) ? REAL(malloc)(size) : NULL; }

WRAP(void *, calloc, size_t count, size_t size) {
  return ration_allows(count * size) ? REAL(calloc)(count, size) : NULL;
}

WRAP(void *, realloc, void *memory, size_t size) {
  return ration_allows(size) ? REAL(realloc)(memory, size) : NULL;
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
  return ration_allows(size) ? REAL(aligned_alloc)(alignment, size) : NULL;
}
