// One thread's means of trying values of theta, and its record of those that were accepted.
//
// A failure is sticky: after it every trial is rejected without running, so the searches need only
// stop their long loops on `failed`, and their caller reports the error.
#pragma once

#include "base/memory.h"
#include "infer/depth.h"

// How one value of theta fared.
typedef struct Verdict {
  size_t count;
  double margin; // at least 0 when it is accepted; -inf when it could not be tried
  double threshold;
} Verdict;

typedef struct Trial {
  Point theta;
  Verdict verdict;
  Cloud cloud;
  Ranking ranking;
} Trial;

// A place that a search has reached, with the local shape of the problem there or nearby.
typedef struct Site {
  Point theta;
  Verdict verdict;
  Point steps; // per parameter: a change that moves the cloud by about half its spread
  // Moving x[j] steps in each parameter costs about x' metric x of margin, beyond the linear part.
  double metric[INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS];
} Site;

typedef struct Find {
  Point theta;
  Verdict verdict;
} Find;

typedef struct Search {
  const Problem *problem;
  const Control *control;
  size_t size;   // the number of parameters
  size_t needed; // the count at which theta is accepted
  const char *task;
  bool exact; // theta is given, not searched for, so no failure of the model is excused

  Trial *latest; // the last one
  Trial *kept;   // the one at the site that is being improved
  size_t kept_needed;
  const Site *known; // a peak at which local searches may stop, having nothing to add; or NULL
  struct Stencil *stencil;
  LIST(Find) accepted;
  double doubt; // the default depth's highest, where a fit of the mean has ended
  size_t evaluations;
  uint64_t random_state;

  bool failed;
  Error *error;
  bool ran;      // whether the model has run anywhere
  Error excused; // its first failure at a remote theta
  void *simulator;
  Ranker ranker;
  Arena arena;
} Search;

// Whether the problem is within the limits of a search.
bool search_check_problem(const Problem *problem, Error *error);

// Close the search also after a failure. It starts with `needed` at 1.
bool search_open(Search *search, const Problem *problem, const Depth *depth, Targets targets,
                 const Control *control, Error *error);
void search_close(Search *search);

// Sets `needed` so that theta is accepted when its p-value is above alpha.
bool search_set_level(Search *search, double alpha, Error *error);

// Makes what follows independent of all earlier trials, with a random sequence of its own.
void search_forget(Search *search, uint64_t sequence);

// Takes the outcome of a call that can fail, and returns whether all is still well.
bool search_check(Search *search, bool succeeded);

// Runs the model at theta, which lies within the declared bounds, into `latest`.
Verdict search_try(Search *search, const Point *theta);

// As above, but leaves only the cloud, and spares the depth. False if the model cannot be run.
bool search_peek(Search *search, const Point *theta);

// Moves the site to the latest trial, which becomes the kept one.
void search_adopt(Search *search, Site *site);

// Makes the kept trial that of the site, running it if need be. False if it cannot be run.
bool search_visit(Search *search, Site *site);

// Whether the depth may change with theta in ways that the cloud does not show.
bool search_is_unsteady(const Search *search);

// A site at theta, which is not yet tried, with a first guess at the shape.
void site_start(Site *site, const Problem *problem, const Point *theta);

// Where `length` times a move, counted in the site's steps, leads from it.
Point site_moved(const Site *site, const Point *move, double length, size_t size);

// The squared distance from the site to theta, in a metric whose floor parts points that lie far
// apart along a ridge.
double site_distance(const Site *site, const Point *theta, size_t size);

// NaN after a failure.
double search_read(Search *search, const Reader *reader, const Point *theta);

// Strictly between 0 and 1, from a sequence that is the same in every search.
double search_random(Search *search);

static inline bool verdict_accepts(Verdict verdict) { return verdict.margin >= 0; }

// Whether theta is accepted, or close enough that a better point nearby may be.
static inline bool verdict_is_near(Verdict verdict) {
  return verdict.margin > -10 - verdict.threshold;
}
