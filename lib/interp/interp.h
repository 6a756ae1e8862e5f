// One thread's interpreter, and the functions that it calls.
#pragma once

#include "base/control.h"
#include "base/text.h"
#include "interp/value.h"
#include "random/stream.h"
#include "syntax/syntax.h"

typedef struct Session Session;
typedef struct Builtin Builtin;

enum { INTERP_MAX_CALL_DEPTH = 2000 };

// Where results go. A failed write sets the error.
typedef struct Output {
  bool (*write)(void *context, const char *bytes, size_t length, Error *error);
  void *context;
} Output;

// Source text with its syntax tree.
typedef struct Unit {
  Object object;
  Source source;
  Arena arena;
  const Syntax *syntax;
  const char *topic; // the heading of a library unit in the reference
  bool library;      // part of the standard library, whose code never sees a user's names
} Unit;

static inline Value unit_value(Unit *unit) { return (Value){VALUE_UNIT, .unit = unit}; }

// The unit that holds the source of a span in its syntax tree.
static inline Unit *unit_of(const Source *source) {
  return (Unit *)((char *)source - offsetof(Unit, source));
}

// A function, built-in or model family. It keeps the local variables that it mentions as they were
// when it was made, and looks any other name up when it runs. Child 0 is its unit, and child 1 + i
// is the kept value of `syntax->mentions[i]`, or FAILED if that was not a local. A function made at
// the top level has only child 0.
typedef struct Function {
  Object object;
  const FunctionSyntax *syntax;
  const Builtin *builtin; // NULL if it is written in the language
  bool is_variadic;
} Function;

typedef struct Binding {
  const Symbol *name;
  Value value;
} Binding;

typedef LIST(Binding) Scope;

// A running function, or the top level of a unit.
typedef struct Frame {
  Value function; // none at the top level
  Unit *unit;
  size_t first_local;
  Span site; // the call, in the user's code, that led here
  size_t depth;
} Frame;

typedef struct Interp {
  Session *session; // which does not change while workers run
  Heap heap;
  Error error;
  Control control;
  Output output;
  Stream stream;
  bool is_worker;
  const FunctionSyntax *quick_trial; // of the last experiment, if that was quick; only compared
  Frame frame;
  Scope locals;
  struct Trace *trace;  // set while values are symbolic
  bool raised;          // the error is about values, so it counts only in rows that reach it
  size_t stack_used;    // by the calls under way, a parent's included
  uintptr_t stack_mark; // where the C stack stood at the innermost call; 0 outside any
} Interp;

// Sets the interpreter's error, at the place being evaluated, and gives FAILED.
#define interp_fail(interp, ...) (error_format(&(interp)->error, (Span){0}, __VA_ARGS__), FAILED)
#define interp_help(interp, ...) (error_format_help(&(interp)->error, __VA_ARGS__), FAILED)

// Starts an interpreter, in place, for one thread of a parallel job that `parent` waits for. It is
// serial and silent, with the parent's stream and output until the caller replaces them. Its values
// must not reach the parent. Call this on the thread that will use it.
void interp_start_worker(Interp *worker, const Interp *parent);
void interp_finish(Interp *interp);

typedef struct Argument {
  const char *name; // NULL if it goes by position
  Value value;
  Span span; // may point nowhere
} Argument;

// The result is a temporary: a caller that loops brackets each call with heap_mark and heap_unwind.
Value interp_call(Interp *interp, Value function, const Argument *arguments, size_t count);

// Calls a built-in or a function of the standard library by its name.
Value interp_call_library(Interp *interp, const char *name, const Argument *arguments,
                          size_t count);

// Writes the text to the output, and frees it.
bool interp_write(Interp *interp, Text *text);

static inline Unit *function_unit(const Function *function) {
  return function->object.children[0].unit;
}

// Its help text, or NULL; and its signature, as "clamp(x, lower, upper)".
const char *function_help(const Function *function);
void function_signature(const Function *function, Text *out);
