// The margin has a peak for each set of contenders that can be kept ahead together. Each contender
// has a favourite move, and a peak is a mixture of the favourites of those that bind there. So the
// search keeps mixing in the favourite of whichever binds now (Frank and Wolfe 1956, on the dual),
// and starts over from the favourites of several contenders.
#include "infer/standin.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/order.h"

enum { MIXES = 6, FINE_MIXES = 12 };

typedef struct Candidate {
  Point move;
  double margin;
  size_t binding; // the contender at the needed rank
} Candidate;

typedef struct Standin {
  Search *search;
  Moves *moves;
  double damping;
  double *leads; // scratch
  Candidate best;
  OrderHints hints;
} Standin;

static void assess(Standin *standin, Candidate *candidate) {
  const Search *search = standin->search;
  const Stencil *stencil = search->stencil;
  const double *move = candidate->move.at;
  size_t size = search->size, stride = stencil->stride;
  memcpy(standin->leads, stencil->leads, stride * sizeof(double));
  for (size_t j = 0; j < size; j++)
    if (move[j] != 0)
      lanes_add_multiple(standin->leads, move[j], &stencil->lead_slopes[j * stride], stride);
  candidate->binding =
      order_find(standin->leads, stencil->contenders, search->needed, &standin->hints);
  candidate->margin = standin->leads[candidate->binding] -
                      matrix_form(standin->moves->site->metric, move, size) -
                      standin->damping * vector_dot(move, move, size);
  if (candidate->margin > standin->best.margin) standin->best = *candidate;
}

static void cost_for(const Search *search, size_t contender, double *cost) {
  for (size_t j = 0; j < search->size; j++)
    cost[j] = -search->stencil->lead_slopes[j * search->stencil->stride + contender];
}

static void mix_in(Standin *standin, Candidate *candidate, size_t contender, double share) {
  Point cost, favourite;
  cost_for(standin->search, contender, cost.at);
  moves_cheapest(standin->moves, cost.at, favourite.at);
  // This form leaves a move that is on a bound in both exactly there.
  for (size_t j = 0; j < standin->search->size; j++)
    candidate->move.at[j] =
        share == 1 ? favourite.at[j]
                   : candidate->move.at[j] + share * (favourite.at[j] - candidate->move.at[j]);
  assess(standin, candidate);
}

// `weight` is how many favourites the candidate already stands for.
static void ascend(Standin *standin, Candidate candidate, int weight, int mixes) {
  for (int i = 1; i <= mixes; i++)
    mix_in(standin, &candidate, candidate.binding, 1.0 / (weight + i));
}

// The move that suits the average contender, with the integer parameters fixed to suit it too.
static void start_from_average(Standin *standin, Candidate *candidate) {
  const Search *search = standin->search;
  const Stencil *stencil = search->stencil;
  Point cost = {0};
  for (size_t j = 0; j < search->size; j++)
    for (size_t i = 0; i < stencil->contenders; i++)
      cost.at[j] -= stencil->lead_slopes[j * stencil->stride + i] / (double)stencil->contenders;
  moves_fix_integers(standin->moves, cost.at);
  moves_cheapest(standin->moves, cost.at, candidate->move.at);
  assess(standin, candidate);
}

double standin_best_move(Search *search, Moves *moves, double damping, double *move) {
  Standin standin = {search, moves, damping, search->stencil->sides[0],
                     .best = {.margin = -INFINITY}};
  Candidate candidate = {0};
  start_from_average(&standin, &candidate);
  ascend(&standin, candidate, 1, MIXES);
  // A peak that is far below 0 is not worth refining.
  if (standin.best.margin > -1 - moves->site->verdict.threshold / 2) {
    size_t last = size_min(search->needed + 2 * search->size, search->stencil->contenders);
    for (size_t rank = search->needed; rank <= last; rank++) {
      mix_in(
          &standin, &candidate,
          order_find(search->stencil->leads, search->stencil->contenders, rank, &(OrderHints){0}),
          1);
      ascend(&standin, candidate, 1, MIXES);
    }
    ascend(&standin, standin.best, MIXES, FINE_MIXES);
    ascend(&standin, standin.best, 8 * MIXES, FINE_MIXES);
  }
  memcpy(move, standin.best.move.at, search->size * sizeof *move);
  return standin.best.margin + damping * vector_dot(move, move, search->size);
}
