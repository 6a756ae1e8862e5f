// The parser: trees, written out with every bracket, and the first lines of errors.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "syntax/diagnostic.h"
#include "syntax/spelling.h"
#include "syntax/syntax.h"

typedef struct Parse {
  Source source;
  Symbols symbols;
  Arena arena;
  Error error;
  Text text;
  const Syntax *tree;
} Parse;

static void parse_bytes(Parse *parse, const char *text, size_t length) {
  *parse = (Parse){.source = {"t", text, length}};
  parse->tree = syntax_parse(&parse->source, &parse->symbols, &parse->arena, &parse->error);
}

static void parse_text(Parse *parse, const char *text) { parse_bytes(parse, text, strlen(text)); }

static void parse_free(Parse *parse) {
  symbols_free(&parse->symbols);
  arena_free(&parse->arena);
  text_free(&parse->text);
}

static void show(const Syntax *syntax, Text *out);

static bool show_child(const Syntax *child, void *out) {
  text_append(out, " ");
  show(child, out);
  return true;
}

static void show_items(Items list, Text *out) {
  for (size_t i = 0; i < list.count; i++) {
    text_append(out, " ");
    if (list.items[i].name) text_printf(out, "%s:", list.items[i].name->name);
    show(list.items[i].value, out);
  }
}

static void show_parts(const Syntax *syntax, Text *out) {
  static const char *const HEADS[] = {
      [SYNTAX_VECTOR] = "vector", [SYNTAX_RECORD] = "record", [SYNTAX_BLOCK] = "do",
      [SYNTAX_CALL] = "call",     [SYNTAX_INDEX] = "index",   [SYNTAX_FIELD] = ".",
      [SYNTAX_IF] = "if",         [SYNTAX_FOR] = "for",       [SYNTAX_WHILE] = "while",
      [SYNTAX_FUNCTION] = "fn",   [SYNTAX_ASSIGN] = "=",      [SYNTAX_RELEASE] = "release",
      [SYNTAX_PARAM] = "param",   [SYNTAX_IMPORT] = "import"};
  SyntaxKind kind = syntax->kind;
  text_append(out, HEADS[kind] ? HEADS[kind] : syntax_operator_name(syntax->operation.kind));
  if (kind == SYNTAX_FIELD) text_append(out, syntax->field.name->name);
  if (kind == SYNTAX_IMPORT) text_printf(out, " %s", syntax->string);
  if (kind == SYNTAX_FOR) text_printf(out, " %s", syntax->loop.variable->name);
  if (kind == SYNTAX_PARAM)
    text_printf(out, " %s%s", syntax->param.name->name, syntax->param.integer ? " integer" : "");
  if (kind == SYNTAX_RECORD) {
    show_items(syntax->list, out);
  } else if (kind == SYNTAX_CALL || kind == SYNTAX_INDEX) {
    show_child(syntax->apply.subject, out);
    show_items(syntax->apply.arguments, out);
  } else if (kind == SYNTAX_FUNCTION) {
    if (syntax->function->is_model) text_append(out, " model");
    if (syntax->function->name) text_printf(out, " %s", syntax->function->name->name);
    show_items(syntax->function->parameters, out);
    show_child(syntax->function->body, out);
  } else {
    syntax_each_child(syntax, show_child, out);
  }
}

static void show(const Syntax *syntax, Text *out) {
  if (!syntax) {
    text_append(out, "_");
  } else if (syntax->kind == SYNTAX_NUMBER || syntax->kind == SYNTAX_LOGICAL) {
    text_printf(out, "%g", syntax->number);
  } else if (syntax->kind == SYNTAX_STRING) {
    text_printf(out, "<%s>", syntax->string);
  } else if (syntax->kind == SYNTAX_NAME) {
    text_append(out, syntax->name->name);
  } else {
    text_append(out, "(");
    show_parts(syntax, out);
    text_append(out, ")");
  }
}

static void expect_tree(const char *text, const char *statements) {
  Parse parse;
  parse_text(&parse, text);
  if (parse.tree)
    show_items(parse.tree->list, &parse.text);
  else
    diagnostic_render(&parse.error, false, &parse.text);
  assert_string_equal(text_string(&parse.text) + (parse.text.length > 0), statements);
  parse_free(&parse);
}

// The rendered error must hold `part`.
static void expect_failure(const char *text, ErrorKind kind, const char *part) {
  Parse parse;
  parse_text(&parse, text);
  if (parse.tree) fail_msg("accepted: %s", text);
  diagnostic_render(&parse.error, false, &parse.text);
  if (!strstr(text_string(&parse.text), part))
    fail_msg("no \"%s\" in:\n%s", part, text_string(&parse.text));
  assert_int_equal(parse.error.kind, kind);
  parse_free(&parse);
}

static void expect_error(const char *text, const char *part) {
  expect_failure(text, ERROR_FAILED, part);
}

static void precedence_is_that_of_r(void **state) {
  (void)state;
  expect_tree("-2^2", "(- (^ 2 2))");
  expect_tree("2^-1*3", "(* (^ 2 (- 1)) 3)");
  expect_tree("2^3^2", "(^ 2 (^ 3 2))");
  expect_tree("-1:3", "(: (- 1) 3)");
  expect_tree("1:n-1", "(- (: 1 n) 1)");
  expect_tree("2*1:3%2", "(* 2 (% (: 1 3) 2))");
  expect_tree("-a%b/c@d", "(/ (% (- a) b) (@ c d))");
  expect_tree("a-b-+c", "(- (- a b) c)");
  expect_tree("not a==b and c or d", "(or (and (not (== a b)) c) d)");
  expect_tree("-f(x).a[1]^2", "(- (^ (index (.a (call f x)) 1) 2))");
  expect_tree("(a<b)<c; a< -1", "(< (< a b) c) (< a (- 1))");
  expect_error("a < b <= c", "do not chain");
}

static void newlines_end_only_statements(void **state) {
  (void)state;
  expect_tree("\n;\n# nothing", "");
  expect_tree("a =\n 1 + # more\n\n 2\n-3", "(= a (+ 1 2)) (- 3)");
  expect_tree("f(a\n+ b, [1\n,2], {x\n: 1\n})", "(call f (+ a b) (vector 1 2) (record x:1))");
  expect_tree("f(fn() {\n a\n (b)\n}\n)", "(call f (fn (do a b)))");
  expect_tree("if a {1}\n# why\n\nelse if b {2}\nelse\n{3}", "(if a (do 1) (if b (do 2) (do 3)))");
  expect_tree("if a {1}\nelsewhere", "(if a (do 1)) elsewhere");
  expect_tree("\xEF\xBB\xBFx = 1\r\ny\r\n", "(= x 1) y");
  expect_error("a\n* b", "end it with the operator");
  expect_error("if a\n{1}", "at the end of this line");
}

static void braces_open_blocks_or_records(void **state) {
  (void)state;
  expect_tree("if x == {a: 1} {{b: 2}} else {}", "(if (== x (record a:1)) (do (record b:2)) (do))");
  expect_tree("for i in 1:n {f(i)}; while true {}",
              "(for i (: 1 n) (do (call f i))) (while 1 (do))");
  expect_tree("{}; {a: 1:2, \"b[1]\": 3,}", "(record) (record a:(: 1 2) b[1]:3)");
  expect_error("{a = 1}", "{name: value}");
}

static void keywords_depend_on_their_place(void **state) {
  (void)state;
  expect_tree("model = param(release); model or param",
              "(= model (call param release)) (or model param)");
  expect_tree("model m(model = 1,) {param param; release release = 1}",
              "(fn model m model:1 (do (param param) (release release 1)))");
  expect_tree("r.in.true\n{if: 1, return: 2}", "(.true (.in r)) (record if:1 return:2)");
  expect_tree("f(true, for = 1, fn = 2,)", "(call f 1 for:1 fn:2)");
  expect_error("fn f(true = 1) {}", "is a keyword");
  expect_error("in = 1", "is a keyword");
  expect_error("for = 1", "is a keyword");
}

static void declarations_and_targets(void **state) {
  (void)state;
  expect_tree("param a in [-inf, 1]; param n in -1:k",
              "(param a (- inf) 1) (param n integer (- 1) k)");
  expect_tree("param c[k + 1] in [0, 1]; param d[2]", "(param c (+ k 1) 0 1) (param d 2)");
  expect_tree("r.a[1].b = m[i, ] + m[, j]",
              "(= (.b (index (.a r) 1)) (+ (index m i _) (index m _ j)))");
  expect_tree("import 'a.repro'", "(import a.repro)");
  expect_error("param n in 1:n+1", "not the bounds");
  expect_error("f(x) = 1", "fn name(x)");
  expect_error("x[]", "index is missing");
  expect_error("fn f(a, a) {}", "t:1:9: error: the parameter `a` appears twice");
  expect_error("{a: {b: 1, a: 1}, \"a\": 2}", "t:1:19: error: the field `a` appears twice");
  expect_error("f(a = 1, a = 2)", "the argument `a` appears twice");
}

static void literals(void **state) {
  (void)state;
  expect_tree("[1., .5, 1e-6, 2.5E+3, 007, μ_é2]", "(vector 1 0.5 1e-06 2500 7 μ_é2)");
  expect_tree("\"a'\\\"\\\\\\t#\"; 'b\"\\u00e9\\u20ACc'; ''", "<a'\"\\\t#> <b\"é€c> <>");
  expect_error("5L", "`5L` is not a number");
  expect_error("1e999", "too large");
  expect_error("\"C:\\data\"", "t:1:4: error: this escape");
  expect_error("'\\u0000'", "this escape");
  expect_error("'\\ud800'", "this escape");
  expect_error("x = \"abc\ny", "t:1:5: error: this string is not closed");
  expect_error("'caf\xE9'", "0xE9 is not UTF-8");
  expect_error("1 \xE2\x88\x92 2", "U+2212");
  expect_error("# old Mac\rx", "U+000D");
}

static void arithmetic_is_not_thrown_away(void **state) {
  (void)state;
  expect_error("fn f() {\n y = a\n - b\n y\n}", "t:3:2: error: the value of this arithmetic");
  expect_error("fn f() {\n sum(a)\n + b\n}", "t:3:2: error: this does not continue");
  expect_error("fn f() {\n a\n - b\n}", "does not continue");
  expect_error("fn f() {\n sum(a)\n - sum(b)\n}", "does not continue");
  expect_tree("fn() { print(a)\n -a }; fn() { a; - b }",
              "(fn (do (call print a) (- a))) (fn (do a (- b)))");
  expect_error("model m() {\n release y = a\n - b\n}", "thrown away");
  expect_error("for i in x { if c { s = 1 } else { s + i } }", "thrown away");
  expect_tree("fn f() { y = 1\n -y }\n1 + 2\n3", "(fn f (do (= y 1) (- y))) (+ 1 2) 3");
}

static void habits_from_r_get_our_spelling(void **state) {
  (void)state;
  static const char *const CASES[][2] = {{"x <- 1", "`< -`"},
                                         {"?mean", "help(name)"},
                                         {"x.1", "`_`"},
                                         {"param a, b", "one parameter"},
                                         {"x = (1, 2)", "[1, 2]"},
                                         {"x ~ normal()", "x = normal"},
                                         {"r$mu", "r.mu"},
                                         {"a && b", "`and`"},
                                         {"a | b", "`or`"},
                                         {"!a", "`not`"},
                                         {"a %% b", "`%`"},
                                         {"a %*% b", "`@`"},
                                         {"a %in% b", "any("},
                                         {"a ** b", "`^`"},
                                         {"f = function(x) x", "fn(x)"},
                                         {"f(TRUE)", "`true`"},
                                         {"return(1)", "its last"},
                                         {"break", "while"},
                                         {"f(log.p = 1)", "lower_tail"},
                                         {"x += 1", "x = x + 1"},
                                         {"for (i in x) {}", "for i in"},
                                         {"if (a) b", "`{` and `}`"},
                                         {"if a = 1 {}", "`==`"},
                                         {"a <<- 1", "caller"},
                                         {"1 -> a", "name = value"},
                                         {"a |> f()", "f(x)"},
                                         {"a %/% b", "floor"},
                                         {"`a b`", "quotes"},
                                         {"\\(x) x", "fn(x)"},
                                         {"[1, 2; 3, 4]", "[[1, 2]"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) expect_error(CASES[i][0], CASES[i][1]);
  assert_non_null(strstr(spelling_of_r_name("rnorm"), "normal("));
  assert_null(spelling_of_r_name("norm"));
  assert_null(spelling_of_r_name(""));
}

static void unfinished_text_is_told_from_wrong_text(void **state) {
  (void)state;
  expect_failure("x = f(1,\n [2]\n", ERROR_INCOMPLETE, "t:1:6: error: this `(` is never closed");
  expect_failure("fn f() {\n 1\n", ERROR_INCOMPLETE, "t:1:8: error: this `{` is never closed");
  expect_failure("1 +\n\n", ERROR_INCOMPLETE, "t:1:4: error: expected a value");
  expect_error("x = f(1\ny = 2", "the `(` at line 1, column 6 is still open");
  expect_error("[f(1]", "the `(` at line 1, column 3 is still open");
  expect_error("[1 2]", "expected `,` or `]`, but found `2`");
  expect_error("f(for)", "did not expect `for`");
  expect_error("f(1))", "did not expect `)`");
}

static void functions_keep_help_and_mentions(void **state) {
  (void)state;
  Parse parse;
  parse_text(&parse,
             "# not this\n\n# One.\r\n#\n#   Two\n  fn f(a = b) { c = a; d[1] = fn() { e(a) } }\n"
             "# Three\ng = fn() {}\nx = 1 # no\nfn h() {}");
  const Item *statements = parse.tree->list.items;
  const FunctionSyntax *f = statements[0].value->function;
  assert_string_equal(f->help, "One.\n\n  Two");
  assert_memory_equal(span_text(f->signature), "f(a = b)", span_length(f->signature));
  for (size_t i = 0; i < f->mention_count; i++) text_append(&parse.text, f->mentions[i]->name);
  assert_string_equal(text_string(&parse.text), "bade");
  assert_string_equal(statements[1].value->assign.value->function->help, "Three");
  assert_null(statements[3].value->function->help);
  parse_free(&parse);
}

static Text repeated(const char *start, const char *middle, size_t times, const char *end) {
  Text text = {0};
  text_append(&text, start);
  for (size_t i = 0; i < times; i++) text_append(&text, middle);
  text_append(&text, end);
  return text;
}

static void depth_is_limited_but_length_is_not(void **state) {
  (void)state;
  static const char *const DEEP[] = {"(", "-", "1+", "2^", "f(a=", "if a {} else ", "fn(){"};
  for (size_t i = 0; i < COUNT_OF(DEEP); i++) {
    Text text = repeated("", DEEP[i], 20000, "1");
    expect_error(text.bytes, "limit of 1000 levels");
    text_free(&text);
  }
  Text texts[] = {repeated("[", "1,", 100000, "]"), repeated("", "fn f(a) {a};", 20000, ""),
                  repeated("", "1+", 990, "1")};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    Parse parse;
    parse_text(&parse, texts[i].bytes);
    assert_non_null(parse.tree);
    parse_free(&parse);
    text_free(&texts[i]);
  }
}

static void diagnostics_underline_the_place(void **state) {
  (void)state;
  expect_error("\n\té = 'ü' 12\r\n", "t:2:10: error: did not expect `12` here\n"
                                     "  2 |  é = 'ü' 12\n"
                                     "    |          ^^\n");
  Text text = repeated("[", "1, ", 5000, "$]");
  expect_error(text.bytes, "t:1:15002: error: `$` is not part of this language\n"
                           "  1 | ... 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, $]\n"
                           "    |                                            ^\n");
  text_free(&text);
}

static void any_bytes_give_a_tree_or_a_placed_error(void **state) {
  (void)state;
  static const char *const PIECES[] = {"(", ")",  "[",  "]",     "{",     "}",      "\n",   ",",
                                       "a", "1",  "+",  "=",     ":",     ".",      "\"",   "\\",
                                       "#", "\r", "fn", " else", "if a ", "param ", "\xC3", ""};
  uint64_t random = 1;
  for (int round = 0; round < 20000; round++) {
    Text text = {0};
    for (int i = 0; i <= round % 12; i++) {
      random = random * 6364136223846793005U + 1442695040888963407U;
      const char *piece = PIECES[(random >> 33) % COUNT_OF(PIECES)];
      text_append_bytes(&text, piece, size_max(1, strlen(piece)));
    }
    Parse parse;
    parse_bytes(&parse, text.bytes, text.length);
    if (!parse.tree) {
      assert_in_range(parse.error.span.end, parse.error.span.start, text.length);
      diagnostic_render(&parse.error, true, &parse.text);
      assert_non_null(strchr(text_string(&parse.text), '^'));
    }
    parse_free(&parse);
    text_free(&text);
  }
}

static const char *nearest(const char *wanted) {
  static const char *const NAMES[] = {"y", "R", "sigma2", "mean", "median", "_sigma", "length"};
  NearMiss search = {.wanted = wanted};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) near_miss_offer(&search, NAMES[i]);
  return search.best ? search.best : "";
}

static void near_misses(void **state) {
  (void)state;
  assert_string_equal(nearest("sigma"), "sigma2");
  assert_string_equal(nearest("lenght"), "length");
  assert_string_equal(nearest("meadian"), "median");
  assert_string_equal(nearest("r"), "R");
  assert_string_equal(nearest("x"), "");
  assert_string_equal(nearest("variance"), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(precedence_is_that_of_r),
      cmocka_unit_test(newlines_end_only_statements),
      cmocka_unit_test(braces_open_blocks_or_records),
      cmocka_unit_test(keywords_depend_on_their_place),
      cmocka_unit_test(declarations_and_targets),
      cmocka_unit_test(literals),
      cmocka_unit_test(arithmetic_is_not_thrown_away),
      cmocka_unit_test(habits_from_r_get_our_spelling),
      cmocka_unit_test(unfinished_text_is_told_from_wrong_text),
      cmocka_unit_test(functions_keep_help_and_mentions),
      cmocka_unit_test(depth_is_limited_but_length_is_not),
      cmocka_unit_test(diagnostics_underline_the_place),
      cmocka_unit_test(any_bytes_give_a_tree_or_a_placed_error),
      cmocka_unit_test(near_misses),
  };
  return cmocka_run_group_tests_name("syntax", tests, NULL, NULL);
}
