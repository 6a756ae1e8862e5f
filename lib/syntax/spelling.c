#include "syntax/spelling.h"

#include <string.h>

#include "base/memory.h"

// A change of case costs less than any other slip.
enum { LONGEST_NAME = 63, CASE_COST = 1, EDIT_COST = 4 };

static int folded(char letter) { return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter; }

static size_t change_cost(char a, char b) {
  if (a == b) return 0;
  return folded(a) == folded(b) ? CASE_COST : EDIT_COST;
}

// Levenshtein's distance, in which a swap of two neighbours is also one edit.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t rows[3][LONGEST_NAME + 1] = {0};
  for (size_t j = 0; j <= b_length; j++) rows[0][j] = j * EDIT_COST;
  for (size_t i = 1; i <= a_length; i++) {
    size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    row[0] = i * EDIT_COST;
    for (size_t j = 1; j <= b_length; j++) {
      row[j] = size_min(size_min(above[j], row[j - 1]) + EDIT_COST,
                        above[j - 1] + change_cost(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = size_min(row[j], two_above[j - 2] + EDIT_COST);
    }
  }
  return rows[a_length % 3][b_length];
}

void near_miss_offer(NearMiss *search, const char *candidate) {
  size_t wanted_length = strlen(search->wanted), length = strlen(candidate);
  size_t longer = size_max(wanted_length, length);
  bool is_private = candidate[0] == '_' && search->wanted[0] != '_';
  if (longer > LONGEST_NAME || is_private) return;
  size_t distance = edit_distance(search->wanted, wanted_length, candidate, length);
  // One edit in three letters, and any change of case: `x` is no slip for `y`, but `X` is.
  size_t allowed = longer / 3 * EDIT_COST + EDIT_COST - 1;
  if (distance == 0 || distance > allowed || (search->best && distance >= search->distance)) return;
  search->best = candidate;
  search->distance = distance;
}

// Each row's names are separated by spaces. `is`, `set` and so on start R's dotted names.
static const struct {
  const char *names, *help;
} R_NAMES[] = {
    {"<-", "write `=` to bind a name, or `< -` to compare with a negative number"},
    {"<<-", "a function cannot change its caller's variables: give the new value as its result"},
    {"->", "bind a name with `name = value`"},
    {"~", "a draw is a call: write `x = normal(mu, sigma, size = n)`"},
    {"$", "read a field or a column with a dot: `r.mu`"},
    {"& &&", "write `and`"},
    {"| ||", "write `or`"},
    {"!", "write `not`"},
    {"?", "write `help(name)` to read about a function"},
    {"**", "write `^`"},
    {"%%", "write `%` for the remainder"},
    {"%/% //", "write `floor(a / b)` to divide whole numbers; a comment starts with `#`"},
    {"%*%", "write `@` for the matrix product"},
    {"%in%", "write `any(values == x)`"},
    {"%>% |>", "write `f(x)`, or name each step"},
    {"+= -= *= /=", "write it in full, as in `x = x + 1`"},
    {"`", "a field may have any name in quotes: `{\"my name\": 1}` and `r[\"my name\"]`"},
    {"function \\ def lambda", "write `fn(x) { ... }`, or `fn name(x) { ... }`"},
    {"return", "a function's value is its last expression; choose one with `if` and `else`"},
    {"break next repeat continue", "loop with `while condition { ... }`, and skip with `if`"},
    {"TRUE T True", "write `true`"},
    {"FALSE F False", "write `false`"},
    {"Inf", "write `inf`"},
    {"NULL None", "write `none`"},
    {"NA NaN", "a missing number is `nan`, and `is_nan` tests for it"},
    {"c", "write a vector as `[1, 2, 3]`, and join vectors with `concat`"},
    {"list", "write a record as `{mu: 0, sigma: 1}`"},
    {"data", "R's `data.frame(x = a)` is `table({x: a})`"},
    {"is", "names have `_` for R's `.`, as in `is_nan`"},
    {"set", "R's `set.seed(1)` is `set_seed(1)`"},
    {"read", "R's `read.csv` is `read_csv`"},
    {"write", "R's `write.csv` is `write_csv`"},
    {"library require source", "load a file with `import \"file.repro\"`; the standard library is "
                               "always there"},
    {"optim optimize optimise nlm", "write `minimize(f, start)`"},
    {"seq_len seq_along", "write `1:n`, which is empty when n is 0"},
    {"apply sapply lapply vapply",
     "most functions work element by element; otherwise fill a vector in a `for` loop"},
    {"replicate", "write `experiment(fn() { {name: value} }, reps = n)`"},
    {"model param release", "this word starts a declaration; `help(\"model\")` shows one"},
    {"numeric", "write `rep(0, n)`"},
    {"cat message", "write `print`"},
    {"hist", "count with `histogram(x, bins, lower, upper)`, and draw with `plot`"},
    {"get_CI", "write `confidence_interval(fit, \"name\")`"},
    {"plot_grid", "write `plot(grid)`"},
    {"rnorm", "write `normal(mean, sd, size = n)`"},
    {"runif", "write `uniform(lower, upper, size = n)`"},
    {"rexp", "write `exponential(rate, size = n)`"},
    {"rlaplace", "write `laplace(location, scale, size = n)`"},
    {"rbeta", "write `beta(a, b, size = n)`"},
    {"rgamma", "write `gamma(shape, rate, size = n)`"},
    {"rbinom", "write `binomial(trials, p, size = n)`"},
    {"rpois", "write `poisson(lambda, size = n)`"},
    {"rmultinom", "write `multinomial(trials, probs)`"},
    {"rlnorm", "write `lognormal(meanlog, sdlog, size = n)`"},
    {"rt", "write `student_t(df, size = n)`"},
    {"rcauchy", "write `cauchy(location, scale, size = n)`"},
    {"rchisq", "write `chi_squared(df, size = n)`"},
    {"rgeom", "write `geometric(p, size = n)`"},
    {"rnbinom", "write `negative_binomial(successes, p, size = n)`"},
};

const char *spelling_of_r_name(const char *name) {
  size_t length = strlen(name);
  for (size_t i = 0; i < COUNT_OF(R_NAMES); i++) {
    for (const char *word = R_NAMES[i].names; *word; word += *word == ' ') {
      size_t word_length = strcspn(word, " ");
      if (word_length == length && strncmp(word, name, length) == 0) return R_NAMES[i].help;
      word += word_length;
    }
  }
  return NULL;
}
