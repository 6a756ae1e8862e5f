// Random points over the box, then for each end differential evolution (Storn and Price 1997), then
// random points of every nearness around the best.
#include "brute.h"

#include <math.h>

#include "infer/matrix.h"

enum { POPULATION = 40 };

typedef struct Member {
  Point theta;
  double margin, value;
} Member;

typedef struct Brute {
  Search *search;
  const Reader *reader;
  Extreme *extremes;
} Brute;

static double uniform(const Brute *brute) { return search_random(brute->search); }
static size_t pick(const Brute *brute) { return (size_t)(uniform(brute) * POPULATION); }

static Member try(const Brute *brute, Point theta) {
  Search *search = brute->search;
  for (size_t j = 0; j < search->size; j++) {
    const Parameter *parameter = &search->problem->parameters[j];
    double value = parameter->integer ? floor(theta.at[j] + uniform(brute)) : theta.at[j];
    theta.at[j] = clamped(value, parameter->lower, parameter->upper);
  }
  search->accepted.count = 0;
  Member member = {theta, search_try(search, &theta).margin,
                   search_read(search, brute->reader, &theta)};
  for (int end = 0; end < 2 && member.margin >= 0; end++) {
    Extreme *extreme = &brute->extremes[end];
    if (!extreme->found || (end ? member.value > extreme->value : member.value < extreme->value))
      *extreme = (Extreme){true, member.value, theta};
  }
  return member;
}

// Anywhere in the box, or at any scale around a hint.
static Point random_point(const Brute *brute, Point theta) {
  bool anywhere = uniform(brute) < 0.5;
  double scale = pow(10, -7 * uniform(brute));
  for (size_t j = 0; j < brute->search->size; j++) {
    const Parameter *parameter = &brute->search->problem->parameters[j];
    double lower = larger(parameter->lower, -1e7), width = smaller(parameter->upper, 1e7) - lower;
    if (anywhere)
      theta.at[j] = lower + width * uniform(brute);
    else if (uniform(brute) < 0.5)
      theta.at[j] += scale * width * (uniform(brute) - 0.5);
    else
      theta.at[j] *= exp(8 * pow(scale, 0.2) * (uniform(brute) - 0.5));
  }
  return theta;
}

static bool is_better(const Member *a, const Member *b, double sign) {
  if (a->margin < 0 || b->margin < 0) return a->margin >= b->margin;
  return sign * a->value >= sign * b->value;
}

static Point add_difference(const Brute *brute, Point theta, const Member *members, double scale) {
  const Point *a = &members[pick(brute)].theta, *b = &members[pick(brute)].theta;
  for (size_t j = 0; j < brute->search->size; j++)
    theta.at[j] += scale * (a->at[j] - b->at[j]) * (0.98 + 0.04 * uniform(brute));
  return theta;
}

static void push_end(const Brute *brute, const Member *start, int end, size_t trials) {
  Member members[POPULATION];
  memcpy(members, start, sizeof members);
  for (size_t trial = 0; trial < trials; trial++) {
    Member *member = &members[trial % POPULATION];
    Point base = uniform(brute) < 0.5 ? member->theta : members[pick(brute)].theta;
    Member next = try(brute, add_difference(brute, base, members, uniform(brute)));
    if (is_better(&next, member, end ? 1 : -1)) *member = next;
  }
  for (size_t trial = 0; trial < trials && brute->extremes[end].found; trial++) {
    Point theta =
        add_difference(brute, brute->extremes[end].theta, start, pow(10, -3 * uniform(brute)));
    try(brute, add_difference(brute, theta, start, pow(10, -3 * uniform(brute))));
  }
}

void brute_force(Search *search, const Reader *reader, const Point *hints, size_t hint_count,
                 size_t trials, Extreme extremes[2]) {
  Brute brute = {search, reader, extremes};
  extremes[0] = extremes[1] = (Extreme){0};
  Member members[POPULATION];
  for (size_t i = 0; i < POPULATION; i++) members[i] = try(&brute, hints[i % hint_count]);
  // An accepted point always takes a place, so that the members spread over the whole set.
  for (size_t trial = 0; trial < trials / 3; trial++) {
    Member *member = &members[trial % POPULATION];
    Member next = try(&brute, trial < trials / 6 ? random_point(&brute, hints[trial % hint_count])
                                                 : add_difference(&brute, member->theta, members,
                                                                  uniform(&brute)));
    if (next.margin >= smaller(member->margin, 0) || trial < POPULATION / 2) *member = next;
  }
  for (int end = 0; end < 2; end++) push_end(&brute, members, end, trials / 6);
}
