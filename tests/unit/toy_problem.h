// Problems for the inference engine whose models are a few lines of C.
#pragma once

#include "infer/infer.h"

enum { TOY_SEEDS = 24, TOY_MAX_RELEASES = 12 };

// Makes one row of releases from TOY_SEEDS standard normal seeds.
typedef void ToyRow(const double *theta, const double *seeds, double *releases);

typedef struct ToyModel {
  ToyRow *row;
  size_t release_count, parameter_count;
  Parameter parameters[10];
} ToyModel;

typedef struct Toy {
  Problem problem;
  Control control;
  double observed[TOY_MAX_RELEASES];
  Arena arena; // for answers
  Error error;
} Toy;

// The model must outlive the toy. A release that is not finite is an error.
void toy_open(Toy *toy, const ToyModel *model, size_t rows, unsigned seed, const double *observed);
void toy_close(Toy *toy);

// A release at theta from seeds that no toy uses.
void toy_release(const ToyModel *model, const double *theta, unsigned seed, double *releases);

// Row `row` of the repro samples at theta.
void toy_repro_sample(const Toy *toy, const double *theta, size_t row, double *releases);

// These fail the test on an error.
double toy_p_at(Toy *toy, const double *theta, Depth depth);
Interval toy_interval(Toy *toy, Quantity quantity, Depth depth);
