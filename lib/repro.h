// librepro: exact p-values and confidence intervals for privatised data, by simulation.
// Compile and link with `pkg-config --cflags --libs repro`.
//
// A call that fails gives false or NULL, and `repro_error` says why. The library never prints or
// exits. One thread at a time may use a session and its fits; separate sessions share nothing.
#ifndef REPRO_H
#define REPRO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *repro_version(void);

// ---- Sessions ----------------------------------------------------------------------------------

typedef struct repro_session repro_session;

// All zeros are the defaults.
typedef struct repro_options {
  bool seeded; // whether to use `seed`, and not one from the operating system
  uint64_t seed;
  int threads; // 0 counts as 1
  // Receives what scripts print, and gives false if it could not take it. May be NULL.
  bool (*write)(void *context, const char *bytes, size_t length);
  void *context;
} repro_options;

// `options` may be NULL. Gives NULL, and sets errno, if there is no memory or no seed to be had.
repro_session *repro_open(const repro_options *options);
void repro_close(repro_session *session);

// The last failure, with its place and any help; "" if the last call succeeded.
const char *repro_error(const repro_session *session);

// Makes the call that is running fail soon. Safe from any thread, and from a signal handler.
void repro_interrupt(repro_session *session);

// ---- The language ------------------------------------------------------------------------------

// Definitions last until the session is closed, also after a failure.
bool repro_run(repro_session *session, const char *code);
bool repro_run_file(repro_session *session, const char *path);

// Binds a name to a copy of a vector.
bool repro_set_numbers(repro_session *session, const char *name, const double *values,
                       size_t count);

// Each evaluates an expression, such as "interval.lower". A matrix comes row by row. What they
// point to lasts until the next call on the session.
bool repro_number(repro_session *session, const char *expression, double *value);
const double *repro_numbers(repro_session *session, const char *expression, size_t *count);
const char *repro_string(repro_session *session, const char *expression);

// ---- Models written in C -----------------------------------------------------------------------

typedef struct repro_parameter {
  const char *name;
  double lower, upper; // may be infinite
  bool integer;
} repro_parameter;

typedef struct repro_model {
  const repro_parameter *parameters;
  size_t parameter_count, release_count;
  size_t normal_count, uniform_count; // a seed row: standard normals, then uniforms on (0, 1)
  // Writes one release, which must depend on nothing but `theta` and the seed row, or gives false.
  // A session with several threads calls it from all of them at once.
  bool (*generate)(void *context, const double *theta, const double *seeds, double *release);
  void *context;
} repro_model;

typedef struct repro_fit repro_fit;

// Pairs a model with its observed release and `rows` seed rows: a copy of `seeds`, or fresh ones if
// that is NULL. The session and the model's context must outlive the fit.
repro_fit *repro_observe(repro_session *session, const repro_model *model, const double *observed,
                         size_t rows, const double *seeds);
void repro_fit_free(repro_fit *fit);

// All zeros, or a NULL pointer, are the defaults.
typedef struct repro_search {
  double alpha;      // 0 for 0.05
  double tolerance;  // of an interval's ends; 0 to scale it to the interval
  const char *depth; // the name of a built-in depth; NULL for "auto"
} repro_search;

// The arrays in a result have a value per parameter, and last until the next call on the fit.
typedef struct repro_test {
  double p;
  const double *theta; // a point of the null that has this p-value
  size_t evaluations;
} repro_test;

typedef struct repro_interval {
  double lower, upper; // infinity and minus infinity when empty
  bool empty;
  bool limited;                            // some parameter's declared bound holds an end back
  const double *theta_lower, *theta_upper; // accepted points at the ends; NULL when empty
  size_t evaluations;
} repro_interval;

typedef struct repro_grid {
  const double *lower, *upper; // the box that the cells divide
  size_t cell_count;           // of accepted cells
  const size_t *cells;         // for each of them, an index from 0 per parameter
  const double *witnesses;     // for each of them, an accepted point in it
  size_t evaluations;
} repro_grid;

// The null is the box from `lower` to `upper`. An infinite end stands for the declared bound.
bool repro_p_value(repro_fit *fit, const double *lower, const double *upper,
                   const repro_search *search, repro_test *result);

// `parameter` counts from 0.
bool repro_confidence_interval(repro_fit *fit, size_t parameter, const repro_search *search,
                               repro_interval *result);

// `resolution` cells along each parameter, in a box just around the confidence set.
bool repro_confidence_grid(repro_fit *fit, size_t resolution, const repro_search *search,
                           repro_grid *result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
