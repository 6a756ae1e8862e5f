#include <string.h>

#include "interp/value.h"

void heap_start(Heap *heap, Error *error) {
  *heap = (Heap){.limit = memory_limit(), .error = error};
}

void heap_finish(Heap *heap) {
  heap_unwind(heap, 0, NONE);
  free(heap->temporaries.items);
}

static bool has_room(Heap *heap, size_t bytes) {
  if (bytes <= heap->limit - heap->bytes) return true;
  error_set(heap->error, "the script's values are past the limit of half this machine's memory");
  return error_help(heap->error,
                    "make the data smaller, or rebind large values that are done with");
}

bool heap_charge(Heap *heap, Object *object, size_t bytes) {
  if (!has_room(heap, bytes)) return false;
  object->bytes += bytes;
  heap->bytes += bytes;
  return true;
}

Value heap_new(Heap *heap, ValueKind kind, size_t size, size_t zeroed, size_t child_count) {
  size_t children_at = size_round_up(size, sizeof(Value));
  size_t bytes = children_at + child_count * sizeof(Value);
  Object *object = has_room(heap, bytes) ? memory_raw(1, bytes, heap->error) : NULL;
  if (!object || !LIST_PUSH(&heap->temporaries, object, heap->error)) {
    free(object);
    return FAILED;
  }
  if (zeroed > sizeof *object) memset(object + 1, 0, zeroed - sizeof *object);
  *object = (Object){heap, 1, bytes, 0, (Value *)((char *)object + children_at), child_count, NULL};
  for (size_t i = 0; i < child_count; i++) object->children[i] = NONE;
  heap->bytes += bytes;
  return (Value){.kind = kind, .object = object};
}

void *heap_scratch(Heap *heap, size_t count, size_t size) {
  if (!value_check_length((double)count, heap->error)) return NULL;
  size_t bytes = sizeof(Array) + count * size;
  Value holder = heap_new(heap, VALUE_ARRAY, bytes, bytes, 0);
  return failed(holder) ? NULL : holder.array->data;
}

bool heap_adopt(Heap *heap, Value parent, size_t index, Value child) {
  if (failed(child)) return false;
  size_t depth = value_is_object(child) ? child.object->depth + 1 : 0;
  if (depth > VALUE_MAX_DEPTH) {
    error_set(heap->error, "values are nested past the limit of %d levels", VALUE_MAX_DEPTH);
    return error_help(heap->error, "keep a long sequence in a vector or a table");
  }
  child.fresh = false;
  heap_retain(heap, child);
  heap_release(heap, parent.object->children[index]);
  parent.object->children[index] = child;
  parent.object->depth = size_max(parent.object->depth, depth);
  return true;
}

void heap_destroy(Heap *heap, Object *object) {
  if (object->finalize) object->finalize(object);
  for (size_t i = 0; i < object->child_count; i++) heap_release(heap, object->children[i]);
  heap->bytes -= object->bytes;
  free(object);
}

Value heap_hold(Heap *heap, Value value) {
  if (!value_is_object(value) || value.object->owner != heap) return value;
  if (!LIST_PUSH(&heap->temporaries, value.object, heap->error)) return FAILED;
  value.object->references++;
  return value;
}

Value heap_release_temporaries(Heap *heap, size_t mark, Value kept) {
  bool owned = value_is_object(kept) && kept.object->owner == heap;
  if (owned) kept.object->references++;
  while (heap->temporaries.count > mark) {
    Object *object = heap->temporaries.items[--heap->temporaries.count];
    if (--object->references == 0) heap_destroy(heap, object);
  }
  if (owned) heap->temporaries.items[heap->temporaries.count++] = kept.object;
  return kept;
}
