// Changes to a script that keep its syntax whole. Changed bytes seldom get past the parser.
#include <ctype.h>
#include <string.h>

#include "fuzz.h"
#include "interp/session.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

// `p` and `v` are a number and a vector, which are symbolic in the model below.
static const char *const VALUES[] = {
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "1e-300",
    "1e300",
    "1e9",
    "2^53",
    "inf",
    "-inf",
    "nan",
    "none",
    "true",
    "\"\"",
    "\"p\"",
    "[\"p\"]",
    "[]",
    "[1]",
    "[0, 1]",
    "(1:40)",
    "[nan, 1]",
    "[inf, 0]",
    "[3, -1, 3]",
    "{}",
    "{p: 1}",
    "{p: [0, 1]}",
    "sum",
    "p",
    "p",
    "v",
    "v",
    "(v > p)",
    "outer(v, v)",
    "t([])",
    "diag(2)",
    "t([1, 2])",
    "normal()",
    "fn(x) { x }",
    "table({p: 1:2, s: \"a\"})",
};

// Each has a place for one expression, between its two halves.
static const char *const FRAMES[][2] = {
    {"p = 0.5; v = [1, 2, 3]\n", "\n"},
    {"model m() { param p in [0, 2]; v = normal(p, size = 3); release r = ",
     " }\nf = observe(m(), simulate(m(), {p: 1}), R = 19)\nconfidence_interval(f, \"p\", 0.2)\n"},
};

static size_t below(size_t count, unsigned *seed) { return (size_t)rand_r(seed) % count; }

static const char *any_function(unsigned *seed) {
  static Session *session;
  Error error;
  if (!session) session = session_create(&(SessionOptions){0}, &error);
  REQUIRE(session);
  while (true) {
    const Binding *binding = &session->library.items[below(session->library.count, seed)];
    if (binding->value.kind == VALUE_FUNCTION) return binding->name->name;
  }
}

static void write_expression(unsigned *seed, int depth, Text *out) {
  static const char *const JOINTS[][2] = {{" + ", ""}, {" * ", ""}, {" / ", ""}, {" ^ ", ""},
                                          {" @ ", ""}, {":", ""},   {"[", "]"},  {"[, ", "]"}};
  size_t choice = below(8, seed);
  if (depth == 0 || choice < (depth == 1 ? 6 : 2)) {
    text_append(out, VALUES[below(COUNT_OF(VALUES), seed)]);
  } else if (below(4, seed) == 0) {
    const char *const *joint = JOINTS[below(COUNT_OF(JOINTS), seed)];
    write_expression(seed, depth - 1, out);
    text_append(out, joint[0]);
    write_expression(seed, depth - 1, out);
    text_append(out, joint[1]);
  } else {
    text_printf(out, "%s(", any_function(seed));
    for (size_t left = 1 + below(2, seed) + below(3, seed); left > 0; left--) {
      write_expression(seed, depth - 1, out);
      text_append(out, left > 1 ? ", " : ")");
    }
  }
}

static bool in_word(char byte) { return isalnum((unsigned char)byte) || byte == '_'; }

// Replaces one name or number: by a function where it is called, and else by an expression.
static void replace_word(const char *text, size_t size, unsigned *seed, Text *out) {
  size_t start = below(size, seed);
  while (start < size && !in_word(text[start])) start++;
  size_t end = start;
  while (start > 0 && in_word(text[start - 1])) start--;
  while (end < size && in_word(text[end])) end++;
  text_append_bytes(out, text, start);
  if (end < size && text[end] == '(')
    text_append(out, any_function(seed));
  else
    write_expression(seed, (int)below(3, seed), out);
  text_append_bytes(out, text + end, size - end);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  size_t choice = below(4, &seed);
  if (choice == 0) return LLVMFuzzerMutate(data, size, most);
  Text script = {0};
  if (choice == 1 || size == 0) {
    const char *const *frame = FRAMES[below(COUNT_OF(FRAMES), &seed)];
    text_append(&script, frame[0]);
    write_expression(&seed, 2, &script);
    text_append(&script, frame[1]);
  } else {
    replace_word((const char *)data, size, &seed, &script);
  }
  size = size_min(script.length, most);
  memcpy(data, text_string(&script), size);
  text_free(&script);
  return size;
}
