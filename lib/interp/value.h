// The language's values, and the heap that owns them.
//
// Every new object starts as a temporary, which the evaluator releases when the expression that
// made it is done. So built-ins make values freely and never release one.
#pragma once

#include "base/memory.h"
#include "base/text.h"

typedef enum ValueKind {
  VALUE_FAILED, // not a value: what a function returns after it has set the interpreter's error
  VALUE_NONE,
  VALUE_NUMBER,
  VALUE_UNSETTLED, // a variable that a branch or loop on symbolic values left without one value
  // The rest are objects.
  VALUE_ARRAY,
  VALUE_SYMBOLIC,
  VALUE_STRING,
  VALUE_STRINGS,
  VALUE_RECORD,
  VALUE_TABLE,
  VALUE_FUNCTION,
  VALUE_MODEL,
  VALUE_FIT,
  VALUE_UNIT, // parsed source text; scripts never see one
} ValueKind;

typedef struct Object Object;

typedef struct Value {
  ValueKind kind;
  bool logical; // its numbers stand for true and false
  bool fresh;   // a single draw that has not been given a name
  union {
    double number;
    Object *object;
    struct Array *array;
    struct Symbolic *symbolic;
    struct String *string;
    struct Record *record; // also for a table
    struct Function *function;
    struct Model *model;
    struct Fit *fit;
    struct Unit *unit;
  };
} Value;

// Each thread has a heap. A worker may read its parent's objects, which the parent keeps alive
// meanwhile, but only the owner counts references, so counts need no locks.
typedef struct Heap {
  LIST(Object *) temporaries;
  size_t bytes, limit;
  Error *error;
} Heap;

struct Object {
  const Heap *owner;
  size_t references;
  size_t bytes;
  size_t depth;    // of the objects nested in it
  Value *children; // the values that it holds: a list's strings, a record's fields, and so on
  size_t child_count;
  void (*finalize)(Object *object); // frees what else it owns; may be NULL
};

enum { VALUE_MAX_LENGTH = 500000000, VALUE_MAX_DEPTH = 200 };

typedef enum Rank { RANK_NUMBER, RANK_VECTOR, RANK_MATRIX } Rank;

typedef struct Shape {
  Rank rank;
  size_t rows, columns; // a vector is one column
} Shape;

typedef struct Array {
  Object object;
  Shape shape;   // a vector or a matrix
  double data[]; // by rows
} Array;

// Numbers that are not known yet: the elements of a node, unless `edits` holds a newer one.
// Assigning to elements one at a time thus costs no copy of the whole.
typedef struct Symbolic {
  Object object;
  Shape shape;
  const struct Node *node;
  const struct Node **edits; // NULL, or a node or NULL per element
} Symbolic;

typedef struct String {
  Object object;
  size_t length;
  char text[];
} String;

// The results of inference are records that know how to print themselves.
typedef enum Role { ROLE_PLAIN, ROLE_TEST, ROLE_INTERVAL, ROLE_GRID } Role;

// The fields are the object's children. A table's are vectors or lists of strings of one length.
typedef struct Record {
  Object object;
  Role role;
  const char **names;
} Record;

#define FAILED ((Value){.kind = VALUE_FAILED})
#define NONE ((Value){.kind = VALUE_NONE})
#define UNSETTLED ((Value){.kind = VALUE_UNSETTLED})

static inline bool failed(Value value) { return value.kind == VALUE_FAILED; }
static inline bool value_is_object(Value value) { return value.kind >= VALUE_ARRAY; }
static inline Value value_number(double x) { return (Value){.kind = VALUE_NUMBER, .number = x}; }
static inline Value value_logical(bool x) {
  return (Value){.kind = VALUE_NUMBER, .logical = true, .number = x};
}

static inline Shape shape_number(void) { return (Shape){RANK_NUMBER, 1, 1}; }
static inline Shape shape_vector(size_t length) { return (Shape){RANK_VECTOR, length, 1}; }
static inline Shape shape_matrix(size_t rows, size_t columns) {
  return (Shape){RANK_MATRIX, rows, columns};
}
static inline size_t shape_length(Shape shape) { return shape.rows * shape.columns; }
static inline bool shapes_match(Shape a, Shape b) {
  return a.rows == b.rows && a.columns == b.columns;
}

// ---- Ownership (heap.c) ------------------------------------------------------------------------

void heap_start(Heap *heap, Error *error);
void heap_finish(Heap *heap);

// A temporary of `size` bytes, of which the first `zeroed` are zero, with children that are none.
Value heap_new(Heap *heap, ValueKind kind, size_t size, size_t zeroed, size_t child_count);

// Zeroed memory that lasts as long as the temporaries made now.
void *heap_scratch(Heap *heap, size_t count, size_t size);

// Whether only one variable or container refers to it, so that it can be updated in place.
static inline bool heap_is_sole(const Heap *heap, Value value) {
  return value_is_object(value) && value.object->owner == heap && value.object->references == 1;
}

// Counts memory that the object owns elsewhere against the heap's limit.
bool heap_charge(Heap *heap, Object *object, size_t bytes);

// Makes `child` the parent's child `index`. Fails if it is FAILED or nested too deeply.
bool heap_adopt(Heap *heap, Value parent, size_t index, Value child);

void heap_destroy(Heap *heap, Object *object);

static inline void heap_retain(Heap *heap, Value value) {
  if (value_is_object(value) && value.object->owner == heap) value.object->references++;
}

static inline void heap_release(Heap *heap, Value value) {
  if (value_is_object(value) && value.object->owner == heap && --value.object->references == 0)
    heap_destroy(heap, value.object);
}

// Keeps a value alive as a temporary.
Value heap_hold(Heap *heap, Value value);

// `heap_unwind` releases the temporaries made since a mark, except `kept`, which it returns.
static inline size_t heap_mark(const Heap *heap) { return heap->temporaries.count; }
Value heap_release_temporaries(Heap *heap, size_t mark, Value kept);
static inline Value heap_unwind(Heap *heap, size_t mark, Value kept) {
  return heap_mark(heap) == mark ? kept : heap_release_temporaries(heap, mark, kept);
}

// ---- Making and reading values (value.c) -------------------------------------------------------

// Fails, with the limit in the message, if no vector can be this long.
bool value_check_length(double length, Error *error);

// A vector or matrix whose elements are not set yet.
Value value_array(Heap *heap, Shape shape);

// A number, vector or matrix with a copy of these elements.
Value value_numbers(Heap *heap, Shape shape, const double *data);

Value value_string(Heap *heap, const char *text);
Value value_string_bytes(Heap *heap, const char *bytes, size_t length);
Value value_strings(Heap *heap, const char *const *texts, size_t count);

// A string with the text's contents. Frees the text.
Value value_from_text(Heap *heap, Text *text);

// A list whose strings are still to be adopted.
Value value_list(Heap *heap, size_t count);

// Whether it is a number, vector or matrix whose elements are known.
static inline bool value_is_plain(Value value) {
  return value.kind == VALUE_NUMBER || value.kind == VALUE_ARRAY;
}
static inline bool value_is_numeric(Value value) {
  return value_is_plain(value) || value.kind == VALUE_SYMBOLIC;
}

// The elements of a plain value. A number's lives in `*value` itself.
static inline const double *value_data(const Value *value) {
  return value->kind == VALUE_NUMBER ? &value->number : value->array->data;
}

// A numeric value's shape. A list of strings counts as a vector, a table as a matrix, and a record
// as a vector of its fields.
Shape value_shape(Value value);
static inline size_t value_length(Value value) { return shape_length(value_shape(value)); }

static inline bool value_is_text(Value value) {
  return value.kind == VALUE_STRING || value.kind == VALUE_STRINGS;
}

// Element i of a list of strings, as a value. A single string spreads.
static inline Value value_text_at(Value text, size_t i) {
  return text.kind == VALUE_STRING ? text : text.object->children[i];
}

// Element i of a list of strings.
static inline const char *value_string_at(Value strings, size_t i) {
  return strings.object->children[i].string->text;
}

// For messages: "a number", "a vector of length 3", "a 2 by 2 matrix", "a function".
typedef struct Description {
  char text[96];
} Description;
Description value_describe(Value value);
