// How the cloud and the scores change around a site. The secants are as wide as half the cloud's
// spread, so they see the trend through the steps of a discrete model, and have no units.
#pragma once

#include "infer/region.h"

typedef struct Stencil {
  size_t releases;
  // The yardstick: the repro samples' covariance at the site, widened where the observed release is
  // very far away so that it is never singular in a direction that matters.
  double *units, *factor;
  double *gap;    // the observed release less the repro samples' mean, by the yardstick
  double *shifts; // per parameter: the change in that mean per step, by the yardstick

  // Only stencil_measure_scores fills the rest. Contenders are the repro samples with the highest
  // scores, and a lead is a contender's score less the observed one.
  size_t contenders, stride;
  size_t *rows;
  double *leads;
  double *lead_slopes; // per parameter: `stride` changes per step

  double *sides[2]; // scratch
} Stencil;

Stencil *stencil_create(const Problem *problem, Arena *arena, Error *error);

// These set the site's steps and metric for each parameter that the region frees. The site must be
// that of the kept trial. The first takes about one trial per parameter, and the second two.
void stencil_measure_mean(Search *search, const Region *region, Site *site);
void stencil_measure_scores(Search *search, const Region *region, Site *site);

// The gap of any cloud, by the yardstick of the latest measurement. Returns its squared length.
double stencil_gap(const Stencil *stencil, const Cloud *cloud, double *gap);
