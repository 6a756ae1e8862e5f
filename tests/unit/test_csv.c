// Reading and writing CSV. A table is compared as text: "name=1|2 name=<a>|<b>".
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "io/csv.h"

typedef bool (*Reader)(const CsvInput *input, Arena *arena, Table *table, Error *error);

typedef struct Case {
  const char *file;
  const char *expected; // the table, or "!" and the start of the message after the file's name
  CsvOptions options;
} Case;

static const Control CONTROL = {0};

static void describe(const Table *table, Text *out) {
  for (size_t j = 0; j < table->column_count; j++) {
    const Column *column = &table->columns[j];
    text_printf(out, "%s%s%s=", j > 0 ? " " : "", column->name, column->logical ? "?" : "");
    for (size_t i = 0; i < table->row_count; i++) {
      text_append(out, i > 0 ? "|" : "");
      if (column->numbers) text_printf(out, "%.15g", column->numbers[i]);
      if (column->strings) text_printf(out, "<%s>", column->strings[i]);
    }
  }
}

static void check(Reader read, const Case *cases, size_t count) {
  size_t wrong = 0;
  for (const Case *test = cases; test < cases + count; test++) {
    CsvInput input = {"f", test->file, strlen(test->file), test->options, &CONTROL};
    Arena arena = {0};
    Table table;
    Error error;
    Text got = {0};
    if (read(&input, &arena, &table, &error))
      describe(&table, &got);
    else
      text_printf(&got, "!%s", error.message + strspn(error.message, "f, "));
    size_t compared = strlen(test->expected) + (*test->expected != '!');
    if (strncmp(text_string(&got), test->expected, compared) != 0) {
      print_error("%s\n  gave %s\n  not  %s\n", test->file, text_string(&got), test->expected);
      wrong++;
    }
    text_free(&got);
    arena_free(&arena);
  }
  assert_int_equal(wrong, 0);
}

#define CHECK(read, ...)                                                                           \
  check(read, (const Case[]){__VA_ARGS__}, sizeof((const Case[]){__VA_ARGS__}) / sizeof(Case))
#define WORDS(word)                                                                                \
  { (const char *const[]){word}, 1 }

static void one_table_in_many_dialects(void **state) {
  (void)state;
  static const char *const FILES[] = {
      "id,x\na,1.5\nb,-2\n",
      "id,x\na,1.5\nb,-2",
      "\ufeffid,x\r\na,1.5\r\nb,-2\r\n",
      "id,x\ra,1.5\rb,-2\r",
      "\"id\",\"x\"\n\"a\",\"1.5\"\n\"b\",\"-2\"\n",
      "\"\",\"id\",\"x\"\n\"1\",\"a\",1.5\n\"2\",\"b\",-2\n",
      "\"\";\"id\";\"x\"\n\"1\";\"a\";1,5\n\"2\";\"b\";-2\n",
      "\"id\" \"x\"\n\"1\" \"a\" 1.5\n\"2\" \"b\" -2\n",
      "\"id\"\t\"x\"\n\"1\"\t\"a\"\t1.5\n\"2\"\t\"b\"\t-2\n",
      ",id,x\n0,a,1.5\n1,b,-2.0\n",
      "id\tx\na\t1,5\nb\t-2\n",
      "id;x\na;1,5\nb;-2\n",
      "id;x\na;1.5\nb;-2\n",
      "id|x\na|1.5\nb|-2\n",
      "id,x\na,\"1,5\"\nb,-2\n",
      "  id     x\n   a   1.5\n   b    -2  \n",
      "\"id\" \"x\"\n\"a\" 1,5\n\"b\" -2\n",
      "id , x\n a, 1.5 \n\"b\" , \u22122\n",
      "\n\nid,x\n\na,1.5\n   \n,\nb,-2\n,,\n\n",
      "id,x,\na,1.5,\nb,-2,\n",
      "id,x\na,1.5,\nb,-2,\n",
      ",id,x\n,a,1.5\n,b,-2\n",
      "Noisy counts\nid,x\na,1.5\nb,-2\n",
      "Counts, by area, 2020\nid,x\na,1.5\nb,-2\n",
      "Noisy counts,\n,\nid,x\na,1.5\nb,-2\n",
      "Table 1: \"noisy\"\n# made in 2020\n\nid;x\na;1,5\nb;-2\n",
      "\"id\" \"x\"\r\n\"1\" \"a\" 1.5\r\n\"2\" \"b\" -2\r\n",
      "# id x\na 1.5\nb -2\n",
      "sep=;\nid;x\na;15E-1\nb;-2\n",
  };
  for (size_t i = 0; i < COUNT_OF(FILES); i++)
    CHECK(csv_read_table, {FILES[i], "id=<a>|<b> x=1.5|-2", {0}});
}

static void columns_get_their_types(void **state) {
  (void)state;
  CHECK(csv_read_table, //
        {"a,b\n,1\nNA,2\n3,#N/A\n", "a=nan|nan|3 b=1|2|nan", {0}},
        {"fips,n\n01001,0\n36061,0.5\n", "fips=<01001>|<36061> n=0|0.5", {0}},
        {"id\n12345678901234567890\n", "id=<12345678901234567890>", {0}},
        {"iso,n\nNA,Inf\nFR,-inf\n", "iso=<NA>|<FR> n=inf|-inf", {0}},
        {"a,b\nTRUE,True\nFALSE,\n", "a?=1|0 b=1|nan", {0}},
        {"\"a\",\"b\"\n\"1\",1\n\"2\",2\n", "a=<1>|<2> b=1|2", {0}},
        {"a,b\n\"x, \"\"y\"\"\nz\",5\" pipe\n", "a=<x, \"y\"\nz> b=<5\" pipe>", {0}},
        {"a,b\n0x10,2020-01-02\n", "a=<0x10> b=<2020-01-02>", {0}},
        {"a,b\n\"1,234\",\"1,234,567\"\n", "a=1234 b=1234567", {0}},
        {"a;b\n1.234;1.234,5\n", "a=1234 b=1234.5", {0}},
        {"a;b\n1,234;1\u00a0234\n", "a=1.234 b=1234", {0}},
        {"a;b\n1.234;0.125\n", "a=1.234 b=0.125", {0}},
        {"name\nNew York\nDistrict 9\n", "name=<New York>|<District 9>", {0}},
        {"x\n1\n\"\"\n3\n", "x=1|nan|3", {0}}, //
        {"My title\n\nx\n1\n2\n", "x=1|2", {0}},
        {",x\nann,1\nbob,2\n", "row=<ann>|<bob> x=1|2", {0}},
        {"a,,c\n1,2,3\n", "a=1 V2=2 c=3", {0}},
        {"area,2019,2020\nx,1,2\n", "area=<x> 2019=1 2020=2", {0}}, //
        {"a,b\n", "a= b=", {0}});
}

static void what_is_unclear_is_refused_until_settled(void **state) {
  (void)state;
  CHECK(csv_read_table, //
        {"", "!holds no table", {0}},
        {"a,b\n1,\"1,234\"\n", "!line 2: \"1,234\" in column `b` may have a decimal mark", {0}},
        {"a,b\n1,\"1,234\"\n", "a=1 b=1234", {.decimal = '.'}},
        {"a,b\n1,\"1,234\"\n", "a=1 b=1.234", {.decimal = ','}},
        {"a;b\n1;1.234\n", "!line 2: \"1.234\" in column `b` may have", {0}},
        {"a;b\n1,5;2\n3;2.5\n", "!line 3: \"2.5\" in column `b` does not have the same", {0}},
        {"a;b\n1,5;2\n", "!line 2: \"1,5\" in column `a` is not a number", {.decimal = '.'}},
        {"x\n1,5\n2,25\n", "!line 2: the comma may separate", {0}},
        {"x\n1\n2,25\n", "!line 3: the comma may separate", {0}},
        {"x\n1,5\n2\n", "x=1.5|2", {.decimal = ','}},
        {"x\r\n1\r\n\r\n<5\r\n", "!line 4: \"<5\" in column `x` is not a number", {0}},
        {"x\n1\n<5\n", "x=1|nan", {.missing = WORDS("<5")}},
        {"x\n1\n<5\n", "x=<1>|<<5>", {.strings = WORDS("x")}},
        {"x\n1\n", "!has no column `y`", {.strings = WORDS("y")}},
        {"1,2\n3,4\n", "!line 1: this row holds numbers", {0}},
        {"a,2\nb,4\n", "!line 1: this row holds numbers", {0}},
        {"1,2\n3,4\n", "V1=1|3 V2=2|4", {.header = CSV_HEADER_ABSENT}},
        {"1,2\n3,4\n", "1=3 2=4", {.header = CSV_HEADER_PRESENT}},
        {"a,b\n\"x\ny\",2\n3\n", "!line 4: this row has 1 field, but the table has 2", {0}},
        {"a,b\n1,2\n3,4,5\n6,7\n", "!line 3: this row has 3 fields", {0}},
        {"a,b,c\nx,y\nz,w\n", "!line 1: this row has 3 fields", {0}},
        {"a,b\n1,234,5\n2,345,6\n", "!line 1: this row has 2 fields", {0}},
        {"a,b\n1,2\n3,\"4\n5,6\n", "!line 3: field 2 opens a quote", {0}},
        {"a,a\n1,2\n", "!line 1: two columns are named `a`", {0}},
        {"a,b\nx,1\ny,2\nTotal,3\n", "!line 4: this row is the total", {0}},
        {"a,b\nx,1\ny,2\nSource: us\n", "a=<x>|<y> b=1|2", {.has_rows = true, .rows = 2}},
        {"a,b\nx,1\ny,2\nSource: us,\n", "!line 4: this row holds only text", {0}},
        {"a,b\nx,1\n,\nRounded,\nBy us,\n", "!line 4: this row holds only text", {0}},
        {"a,b\nx,1\ny,\n", "a=<x>|<y> b=1|nan", {0}},
        {"\"a\",\"b\"\n1,2\n,\n3,4\n", "!line 3: this row is blank", {0}},
        {"\"a\"\r\n1\r\n\r\n3\r\n", "!line 3: this row is blank", {0}},
        {"a,b\n1,\n,\n3,4\n", "!line 3: this row is blank", {0}},
        {"a,b\n1,2\n,\n3,4\n", "a=1|3 b=2|4", {0}},
        {"a,b\nx,1,234\ny,2,500\n", "!line 1: this row has 2 fields", {0}},
        {"a,\nx,p\ny,q\n", "!line 1: this row is mostly empty", {0}},
        {"a,\nx,p\ny,q\n", "a=<x>|<y> V2=<p>|<q>", {.has_skip = true}},
        {"made,today\na,b\n1,2\n", "!line 2: \"a\" in column `made` is not a number", {0}},
        {"made,today\na,b\n1,2\n", "a=1 b=2", {.has_skip = true, .skip = 1}},
        {"a\nx\ncaf\xe9\n", "!line 3: this is not UTF-8 text", {0}},
        {"a\ncaf\xe9\n", "a=<caf\u00e9>", {.encoding = "windows-1252"}});
}

static void matrices_need_no_header(void **state) {
  (void)state;
  CHECK(csv_read_numbers, //
        {"1,2\n3,4\n", "V1=1|3 V2=2|4", {0}}, {"1,5;2\n3;4,5\n", "V1=1.5|3 V2=2|4.5", {0}},
        {"1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", "V1=1|3 V2=2|4", {0}},
        {"\"1\",\"2\"\n\"3\",\"04\"\n", "V1=1|3 V2=2|4", {0}},
        {"\"NA\",\"2\"\n\"3\",\"4\"\n", "V1=nan|3 V2=2|4", {0}},
        {"Seeds,,\n\n1,2,3\n", "V1=1 V2=2 V3=3", {0}},
        {"Seeds\n0.1,2\n3,4\n", "V1=0.1|3 V2=2|4", {0}},
        {"\"\",\"V1\"\n\"1\",5\n\"2\",6\n", "V1=5|6", {0}},
        {"\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 7 8\n", "V1=5|7 V2=6|8", {0}},
        {",0,1\n0,5,6\n1,7,8\n", "0=5|7 1=6|8", {0}}, {"r,a\nx,1\ny,2\n", "a=1|2", {0}},
        {"x,1\ny,2\n", "V2=1|2", {0}}, {"1,,3\nNA,5,6\n", "V1=1|nan V2=nan|5 V3=3|6", {0}},
        {"0.5\n0.25\n", "V1=0.5|0.25", {0}}, {"1,2,3", "V1=1 V2=2 V3=3", {0}},
        {"0,1\n0.5,0.6\n", "!line 1: this row holds numbers", {0}},
        {"2019,2020\n1.5,2\n", "!line 1: this row holds numbers", {0}},
        {"1,x,3\n4,5,6\n", "!line 1: this row holds numbers", {0}},
        {"1,2\n3,4,5\n6,7,8\n", "!line 1: this row has 2 fields", {0}},
        {"1,2\n3,x\n", "!line 2: \"x\" in column `V2` is not a number", {0}},
        {"a,b\n", "!has a header but no numbers", {0}});
}

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U; // Knuth's MMIX generator
  return *state >> 32;
}

static void numbers_are_rounded_as_by_strtod(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int trial = 0; trial < 3000; trial++) {
    char text[64];
    double x = ldexp((double)next_random(&seed), (int)(next_random(&seed) % 200) - 130);
    snprintf(text, sizeof text, "%.*e", (int)(next_random(&seed) % 20), x);
    CsvInput input = {"f", text, strlen(text), {0}, &CONTROL};
    Arena arena = {0};
    Table table;
    Error error;
    assert_true(csv_read_numbers(&input, &arena, &table, &error));
    assert_true(table.columns[0].numbers[0] == strtod(text, NULL));
    arena_free(&arena);
  }
}

static void assert_round_trip(const Table *table) {
  Text file = {0};
  Arena arena = {0};
  Error error;
  Table back;
  assert_true(csv_write_table(table, &CONTROL, &file, &error));
  CsvInput input = {"f", file.bytes, file.length, {0}, &CONTROL};
  if (!csv_read_table(&input, &arena, &back, &error)) fail_msg("%s\n%s", file.bytes, error.message);
  Text before = {0};
  Text after = {0};
  describe(table, &before);
  describe(&back, &after);
  assert_string_equal(text_string(&before), text_string(&after));
  for (size_t j = 0; j < table->column_count; j++)
    for (size_t i = 0; i < table->row_count && table->columns[j].numbers; i++)
      assert_true(isnan(back.columns[j].numbers[i]) ||
                  back.columns[j].numbers[i] == table->columns[j].numbers[i]);
  text_free(&before);
  text_free(&after);
  text_free(&file);
  arena_free(&arena);
}

static void written_tables_read_back_the_same(void **state) {
  (void)state;
  static const char *const TEXTS[] = {
      "a",   "b c",    "12",    "007",  "1,5", "1.234",    "NA",    "TRUE",  "=1+1", "'=1",
      "'12", "-3",     "it's",  "x\"y", "a;b", "l1\r\nl2", " pad ", "Total", "2020", "\tx",
      "0",   "\u00e9", "sep=;", "Inf",  "'",   "@sum",     "1,234", "",      " "};
  static const double NUMBERS[] = {0,     1,       2,    -1.5,       1.234,
                                   0.1,   1.0 / 3, 2020, INFINITY,   -INFINITY,
                                   1e300, 5e-324,  1e17, 0x1p53 + 2, NAN};
  enum { MOST = 3, NAMES = COUNT_OF(TEXTS) - 2 };
  uint64_t seed = 2;
  for (int trial = 0; trial < 30000; trial++) {
    Column columns[MOST];
    double numbers[MOST][MOST];
    const char *strings[MOST][MOST];
    Table table = {columns, 1 + next_random(&seed) % MOST, next_random(&seed) % (MOST + 1)};
    size_t first_name = next_random(&seed);
    for (size_t j = 0; j < MOST; j++) {
      for (size_t i = 0; i < MOST; i++) {
        numbers[j][i] = NUMBERS[next_random(&seed) % COUNT_OF(NUMBERS)];
        strings[j][i] = TEXTS[next_random(&seed) % COUNT_OF(TEXTS)];
      }
      bool is_text = next_random(&seed) % 2;
      columns[j] = (Column){TEXTS[(first_name + j) % NAMES], is_text ? NULL : numbers[j],
                            is_text ? strings[j] : NULL, false};
    }
    assert_round_trip(&table);
  }
}

static void text_cannot_become_a_formula(void **state) {
  (void)state;
  const char *const texts[] = {"=1+1", "+a", "-b", "@c", "\t=d", " =e", "a=b", "01"};
  const double numbers[] = {-1, 0.1, NAN, INFINITY, 1e21, 3, 4, 5};
  const Column columns[] = {{.name = "=x", .strings = texts}, {.name = "y", .numbers = numbers}};
  Text file = {0};
  Error error;
  assert_true(csv_write_table(&(Table){columns, 2, COUNT_OF(texts)}, &CONTROL, &file, &error));
  assert_string_equal(file.bytes,
                      "\"'=x\",\"y\"\n\"'=1+1\",-1\n\"'+a\",0.1\n\"'-b\",NA\n"
                      "\"'@c\",Inf\n\"'\t=d\",1e+21\n\"' =e\",3\n\"a=b\",4\n\"01\",5\n");
  text_free(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_table_in_many_dialects),
      cmocka_unit_test(columns_get_their_types),
      cmocka_unit_test(what_is_unclear_is_refused_until_settled),
      cmocka_unit_test(matrices_need_no_header),
      cmocka_unit_test(numbers_are_rounded_as_by_strtod),
      cmocka_unit_test(written_tables_read_back_the_same),
      cmocka_unit_test(text_cannot_become_a_formula),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
