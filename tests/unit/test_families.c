#include "laws.h"
#include "random/inverter.h"
#include "random/rmath.h"

// From R 4.2, where the Laplace and the discrete noise families are sums of their definitions.
static const struct {
  const char *name;
  double at[2], x, density, distribution;
} KNOWN[] = {
    {"normal", {1, 2}, 0.5, 0.193334058401425, 0.401293674317076},
    {"uniform", {1, 5}, 2, 0.25, 0.25},
    {"exponential", {3}, 0.5, 0.669390480445289, 0.77686983985157},
    {"binomial", {10, 0.3}, 4, 0.200120949, 0.8497316674},
    {"gamma", {2, 3}, 0.5, 1.00408572066793, 0.442174599628925},
    {"beta", {2, 5}, 0.4, 1.5552, 0.76672},
    {"poisson", {4}, 6, 0.104195634567021, 0.889326021597426},
    {"geometric", {0.3}, 2, 0.147, 0.657},
    {"negative_binomial", {2.5, 0.4}, 3, 0.143440914665238, 0.555801921551194},
    {"lognormal", {1, 0.5}, 2, 0.330464565983484, 0.26970493073491},
    {"student_t", {5}, -1.5, 0.124517344646355, 0.0969518401212366},
    {"chi_squared", {3}, 2, 0.207553748710297, 0.427593295529121},
    {"fisher_f", {3, 10}, 2, 0.148210941559118, 0.821992592624825},
    {"cauchy", {1, 2}, 4, 0.0489707517205832, 0.812832958189001},
    {"logistic", {1, 2}, 4, 0.0745732260351664, 0.817574476193644},
    {"weibull", {2, 3}, 4, 0.150234058138725, 0.830986684593934},
    {"bernoulli", {0.3}, 0, 0.7, 0.7},
    {"laplace", {1, 2}, 0, 0.151632664928158, 0.303265329856317},
    {"discrete_laplace", {3, 1}, 3, 0.46211715726001, 0.731058578630005},
    {"discrete_laplace", {3, 7}, -9, 0.0128419040341039, 0.0964671080910281},
    {"discrete_gaussian", {3, 0.4}, 3, 0.919217915691764, 0.959608957845882},
    {"discrete_gaussian", {3, 1.5}, 1, 0.109340049783996, 0.154053902851288},
    {"discrete_gaussian", {3, 9}, 8, 0.0379880326851255, 0.729541135541046},
    {"discrete_gaussian", {3, 10}, -22, 0.00175283004935685, 0.0071225778507316},
    {"discrete_gaussian", {3, 10}, -23, 0.00135829692336856, 0.00536974780137474},
    {"discrete_gaussian", {3, 18.26}, 0, 0.0215549973946942, 0.445543697112646},
    {"discrete_gaussian", {3, 300}, -5997, 1.84031612071992e-90, 2.84666224732971e-89},
};

static void functions_match_r(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
    Law law = {KNOWN[i].name, {KNOWN[i].at[0], KNOWN[i].at[1]}};
    const Family *family = family_named(law.name);
    double x = KNOWN[i].x, d = KNOWN[i].density, p = KNOWN[i].distribution;
    assert_relatively_near(law, family->density(x, law.at, false), d, 1e-12);
    assert_relatively_near(law, exp(family->density(x, law.at, true)), d, 1e-12);
    const double forms[] = {1 - p, p, log1p(-p), log(p)};
    for (int form = 0; form < 4; form++) {
      bool lower_tail = form & 1, log_p = form & 2;
      double computed = family->distribution(x, law.at, lower_tail, log_p);
      assert_relatively_near(law, computed, forms[form], 1e-12);
      if (computed != 1)
        assert_relatively_near(law, 1 + family->quantile(computed, law.at, lower_tail, log_p),
                               1 + x, 1e-12);
    }
  }
}

static void samplers_follow_their_laws(void **state) {
  (void)state;
  enum { COUNT = 20000, FEW = 2000 };
  static double values[COUNT];
  Stream stream = seeded_stream(1);
  for (size_t i = 0; i < LAW_COUNT; i++) {
    const Family *family = family_named(LAWS[i].name);
    assert_true(family->valid(LAWS[i].at));
    family->sample(&stream, LAWS[i].at, values, COUNT);
    assert_follows(LAWS[i], values, COUNT);
    for (size_t j = 0; j < FEW; j++) family->sample(&stream, LAWS[i].at, values + j, 1);
    assert_follows(LAWS[i], values, FEW);
  }
}

static void assert_is_quantile(Law law, double u) {
  const Family *family = family_named(law.name);
  double x = family->quantile(u, law.at, true, false);
  double doubt = family->discrete ? 0.5 : 1e-9 * fabs(x) + 1e-300;
  if (!(family->distribution(x - doubt, law.at, true, false) <= u * (1 + 1e-13) &&
        family->distribution(x + doubt, law.at, true, false) >= u * (1 - 1e-13)))
    fail_msg("%s(%.17g, %.17g) at %.17g gives %.17g", law.name, law.at[0], law.at[1], u, x);
}

static double log_uniform(Stream *stream, double lower, double upper) {
  return lower * pow(upper / lower, stream_uniform(stream));
}

static double uniform_with_tails(Stream *stream) {
  return plogis(30 * stream_uniform(stream) - 15, 0, 1, true, false);
}

static void quantiles_invert_distributions(void **state) {
  (void)state;
  Stream stream = seeded_stream(2);
  for (size_t i = 0; i < LAW_COUNT; i++)
    for (int j = 0; j < 100; j++) assert_is_quantile(LAWS[i], uniform_with_tails(&stream));
  for (int i = 0; i < 3000; i++) {
    Law law = {"beta", {log_uniform(&stream, 1e-6, 1e6)}};
    law.at[1] = log_uniform(&stream, 1e-6, 1e6);
    assert_is_quantile(law, stream_uniform(&stream));
  }
}

// Just beside a step is where an approximation goes wrong, and on it is where rounding does.
static void assert_step_is_sharp(Law law, double u) {
  const Family *family = family_named(law.name);
  double k = family->quantile(u, law.at, true, false);
  double step = family->distribution(k, law.at, true, false);
  assert_is_quantile(law, u);
  assert_is_quantile(law, fmin(step + 3e-9, step / 2 + 0.5));
  assert_is_quantile(law, fmax(step - 3e-9, step / 2));
  if (step < 1 - 1e-9)
    assert_relatively_near(law, family->quantile(step, law.at, true, false), k, 1e-7 * (k > 1e7));
}

static void count_quantiles_are_exact_beside_steps(void **state) {
  (void)state;
  Stream stream = seeded_stream(3);
  for (int i = 0; i < 10000; i++) {
    double size = log_uniform(&stream, 1, i % 4 ? 3000 : 1e9);
    double p = i % 2 ? stream_uniform(&stream) : uniform_with_tails(&stream);
    assert_step_is_sharp((Law){"binomial", {round(size), p}}, uniform_with_tails(&stream));
    assert_step_is_sharp((Law){"poisson", {size}}, uniform_with_tails(&stream));
    assert_step_is_sharp((Law){"negative_binomial", {size / 10, p}}, uniform_with_tails(&stream));
  }
}

static void invert(Law law, size_t draws, const double *uniforms, double *out, size_t count) {
  Error error;
  Inverter *inverter = inverter_create(family_named(law.name), draws, &error);
  assert_non_null(inverter);
  inverter_prepare(inverter, law.at);
  inverter_apply(inverter, uniforms, out, count);
  inverter_free(inverter);
}

static void assert_inverter_matches(Law law, size_t draws, Stream *stream) {
  enum { COUNT = 300 };
  double uniforms[COUNT] = {0, 1, 1e-300}, values[COUNT];
  for (size_t i = 3; i < COUNT; i++)
    uniforms[i] = i % 2 ? stream_uniform(stream) : uniform_with_tails(stream);
  invert(law, draws, uniforms, values, COUNT);
  const Family *family = family_named(law.name);
  for (size_t i = 0; i < COUNT; i++) {
    double exact = family->quantile(uniforms[i], law.at, true, false);
    // Where the support holds 0 inside it, the error near 0 is absolute.
    double shift = family->quantile(0, law.at, true, false) < 0 ? copysign(1, exact) : 0;
    assert_relatively_near(law, values[i] + shift, exact + shift, family->discrete ? 0 : 1e-9);
  }
}

static void inverters_match_quantiles(void **state) {
  (void)state;
  Stream stream = seeded_stream(4);
  for (size_t draws = 2; draws <= 2000000; draws *= 100)
    for (size_t i = 0; i < LAW_COUNT; i++) assert_inverter_matches(LAWS[i], draws, &stream);
  for (int i = 0; i < 200; i++) {
    Law law = {i % 4 ? "beta" : "gamma", {log_uniform(&stream, 1e-3, 1e4)}};
    law.at[1] = log_uniform(&stream, 1e-3, 1e4);
    assert_inverter_matches(law, 100000, &stream);
  }
}

static void degenerate_laws_give_their_one_value(void **state) {
  (void)state;
  static const struct {
    Law law;
    double value;
  } CASES[] = {
      {{"normal", {2, 0}}, 2},
      {{"laplace", {2, 0}}, 2},
      {{"uniform", {2, 2}}, 2},
      {{"exponential", {INFINITY}}, 0},
      {{"lognormal", {0, 0}}, 1},
      {{"gamma", {0, 1}}, 0},
      {{"chi_squared", {0}}, 0},
      {{"bernoulli", {0}}, 0},
      {{"bernoulli", {1}}, 1},
      {{"binomial", {0, 0.7}}, 0},
      {{"binomial", {0, 1}}, 0},
      {{"binomial", {90, 0}}, 0},
      {{"binomial", {90, 1}}, 90},
      {{"poisson", {0}}, 0},
      {{"geometric", {1}}, 0},
      {{"negative_binomial", {0, 0.5}}, 0},
      {{"negative_binomial", {3, 1}}, 0},
      {{"discrete_laplace", {2, 0}}, 2},
      {{"discrete_gaussian", {2, 0}}, 2},
      {{"discrete_gaussian", {2, 1e-200}}, 2},
  };
  enum { COUNT = 100 };
  Stream stream = seeded_stream(5);
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Law law = CASES[i].law;
    const Family *family = family_named(law.name);
    double drawn[COUNT], inverted[COUNT];
    assert_true(family->valid(law.at));
    family->sample(&stream, law.at, drawn, COUNT);
    stream_uniforms(&stream, inverted, COUNT);
    assert_relatively_near(law, family->quantile(inverted[0], law.at, true, false), CASES[i].value,
                           0);
    invert(law, COUNT, inverted, inverted, COUNT);
    for (size_t j = 0; j < COUNT; j++)
      assert_true(drawn[j] == CASES[i].value && inverted[j] == CASES[i].value);
  }
}

static void bad_arguments_are_noticed(void **state) {
  (void)state;
  for (size_t i = 0; i < LAW_COUNT; i++) {
    const Family *family = family_named(LAWS[i].name);
    assert_true(isnan(family->quantile(1.5, LAWS[i].at, true, false)));
    assert_true(isnan(family->quantile(0.5, LAWS[i].at, true, true)));
    assert_true(family->distribution(INFINITY, LAWS[i].at, true, false) == 1);
    assert_true(family->distribution(-INFINITY, LAWS[i].at, true, false) == 0);
    if (family->discrete) assert_true(family->density(4e8 + 0.5, LAWS[i].at, false) == 0);
    for (size_t j = 0; j < family->parameter_count; j++) {
      Law law = LAWS[i];
      double value = 0.5;
      law.at[j] = NAN;
      invert(law, 1000, &value, &value, 1);
      assert_true(!family->valid(law.at) && isnan(value));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_match_r),
      cmocka_unit_test(samplers_follow_their_laws),
      cmocka_unit_test(quantiles_invert_distributions),
      cmocka_unit_test(count_quantiles_are_exact_beside_steps),
      cmocka_unit_test(inverters_match_quantiles),
      cmocka_unit_test(degenerate_laws_give_their_one_value),
      cmocka_unit_test(bad_arguments_are_noticed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
