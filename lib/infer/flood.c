// The flood goes in waves. Each cell of a wave is searched by itself, from what earlier waves
// found, so the result does not depend on how the cells are shared among threads.
#include "infer/flood.h"

#include <math.h>
#include <omp.h>

#include "infer/local.h"
#include "infer/matrix.h"
#include "infer/stencil.h"

// A cell whose best margin is above minus these is searched harder, and passes the flood on.
static const double NEAR_MISS = 0.15, ROUGH_NEAR_MISS = 2;
// Threads start only for a wave that is expected to take this many seconds.
static const double WORTH_THREADS = 2e-4;

// A cell's state is the number of searches that it has had, or one of these.
enum { MOST_SEARCHES = 3, QUEUED = 0x40, ACCEPTED = 0x80 };

// A search of a cell. Its point is a row of the flood's `points`, followed by the steps there.
typedef struct Visit {
  size_t cell;
  size_t parent; // the visit that it starts from
  double margin;
  bool near_miss;
} Visit;

typedef struct Worker {
  Search search;
  Control control;
  Error error;
  bool open;
  size_t failed_visit;
} Worker;

typedef struct Flood {
  const Lattice *lattice;
  Search *search;
  const Depth *depth;
  unsigned char *states;
  LIST(Visit) visits;
  LIST(double) points;
  Worker *workers;
  int threads;
  double seconds_per_visit;
} Flood;

static double edge(const Lattice *lattice, size_t j, size_t index) {
  if (index == lattice->resolution) return lattice->upper[j];
  double share = (double)index / (double)lattice->resolution;
  return lattice->lower[j] + share * (lattice->upper[j] - lattice->lower[j]);
}

// False if the cell holds no value of the parameters. An integer on an edge is in the upper cell.
static bool cell_region(const Lattice *lattice, size_t cell, Region *region) {
  const Problem *problem = lattice->problem;
  region_whole(region, problem);
  for (size_t j = 0; j < problem->parameter_count; j++, cell /= lattice->resolution) {
    size_t index = cell % lattice->resolution;
    double lower = edge(lattice, j, index), upper = edge(lattice, j, index + 1);
    if (problem->parameters[j].integer && index + 1 < lattice->resolution) upper = ceil(upper) - 1;
    if (!region_limit(region, problem, j, lower, upper)) return false;
  }
  return true;
}

static size_t index_along(const Lattice *lattice, size_t j, double value) {
  if (lattice->lower[j] == lattice->upper[j]) return 0;
  double share = (value - lattice->lower[j]) / (lattice->upper[j] - lattice->lower[j]);
  size_t last = lattice->resolution - 1;
  size_t index = (size_t)clamped(share * (double)lattice->resolution, 0, (double)last);
  if (index > 0 && value < edge(lattice, j, index)) return index - 1;
  return index < last && value >= edge(lattice, j, index + 1) ? index + 1 : index;
}

static double *point_of(const Flood *flood, size_t visit) {
  return &flood->points.items[2 * flood->search->size * visit];
}

static void store_site(const Flood *flood, size_t visit, const Site *site) {
  size_t size = flood->search->size;
  memcpy(point_of(flood, visit), site->theta.at, size * sizeof(double));
  memcpy(point_of(flood, visit) + size, site->steps.at, size * sizeof(double));
}

static bool add_visit(Flood *flood, size_t cell, size_t parent) {
  Search *search = flood->search;
  Visit visit = {.cell = cell, .parent = parent, .margin = -INFINITY};
  return search_check(search, LIST_PUSH(&flood->visits, visit, search->error) &&
                                  memory_reserve(&flood->points.items, &flood->points.capacity,
                                                 2 * search->size * flood->visits.count,
                                                 sizeof(double), search->error));
}

static void add_seed(Flood *flood, const Point *theta) {
  const Lattice *lattice = flood->lattice;
  size_t cell = 0;
  for (size_t j = flood->search->size; j-- > 0;) {
    if (theta->at[j] < lattice->lower[j] || theta->at[j] > lattice->upper[j]) return;
    cell = cell * lattice->resolution + index_along(lattice, j, theta->at[j]);
  }
  if (flood->states[cell] || !add_visit(flood, cell, 0)) return;
  Site site;
  site_start(&site, lattice->problem, theta);
  store_site(flood, flood->visits.count - 1, &site);
  flood->visits.items[flood->visits.count - 1].margin = 0;
  flood->states[cell] = ACCEPTED;
}

// Queues the next cell along parameter j that holds any value of it.
static void queue_neighbour(Flood *flood, size_t parent, size_t j, size_t stride, bool upward) {
  const Lattice *lattice = flood->lattice;
  if (lattice->lower[j] == lattice->upper[j]) return;
  size_t cell = flood->visits.items[parent].cell, index = cell / stride % lattice->resolution;
  Region region;
  do {
    if (upward ? ++index == lattice->resolution : index-- == 0) return;
    cell = upward ? cell + stride : cell - stride;
  } while (flood->states[cell] == 0 && !cell_region(lattice, cell, &region));
  if (flood->states[cell] >= MOST_SEARCHES || !add_visit(flood, cell, parent)) return;
  flood->states[cell] = (flood->states[cell] + 1) | QUEUED;
}

static void queue_neighbours(Flood *flood, size_t parent) {
  for (size_t j = 0, stride = 1; j < flood->search->size;
       j++, stride *= flood->lattice->resolution) {
    queue_neighbour(flood, parent, j, stride, false);
    queue_neighbour(flood, parent, j, stride, true);
  }
}

// Says whether the cell is accepted or nearly so.
static bool search_cell(Search *search, const Region *region, Site *site) {
  if (local_settle(search, region, site)) return true;
  if (site->verdict.margin < -ROUGH_NEAR_MISS) return false;
  bool rough = local_is_rough(search, region, site);
  if (!rough && site->verdict.margin < -NEAR_MISS) return false;
  Patience patience = local_patience(search, region, site);
  patience.most /= 3;
  local_wander(search, region, site, patience);
  return true;
}

static void make_visit(const Flood *flood, Search *search, size_t index) {
  Visit *visit = &flood->visits.items[index];
  const double *parent = point_of(flood, visit->parent);
  Region region;
  cell_region(flood->lattice, visit->cell, &region);
  Point theta = {0};
  for (size_t j = 0; j < search->size; j++)
    theta.at[j] = clamped(parent[j], region.lower.at[j], region.upper.at[j]);
  Site site;
  site_start(&site, search->problem, &theta);
  memcpy(site.steps.at, parent + search->size, search->size * sizeof(double));
  search_forget(search, index);
  visit->near_miss = search_cell(search, &region, &site);
  visit->margin = site.verdict.margin;
  store_site(flood, index, &site);
}

static void make_visit_in_worker(const Flood *flood, Worker *worker, size_t index) {
  Search *search = &worker->search;
  if (search->failed) return;
  worker->failed_visit = index;
  if (!worker->open) {
    worker->open = true;
    worker->control = control_for_worker(flood->search->control);
    search_check(search, search_open(search, flood->lattice->problem, flood->depth, (Targets){0},
                                     &worker->control, &worker->error));
    search->needed = flood->search->needed;
  }
  if (!search->failed) make_visit(flood, search, index);
}

// The first failure in the order of the visits is the one that a single thread would meet.
static void make_visits_in_parallel(Flood *flood, size_t first, size_t end) {
#pragma omp parallel for schedule(dynamic) num_threads(flood->threads)
  for (size_t index = first; index < end; index++)
    make_visit_in_worker(flood, &flood->workers[omp_get_thread_num()], index);
  for (Worker *worker = flood->workers; worker < flood->workers + flood->threads; worker++) {
    flood->search->evaluations += worker->search.evaluations;
    worker->search.evaluations = 0;
    if (!worker->search.failed || worker->failed_visit >= end) continue;
    end = worker->failed_visit;
    *flood->search->error = worker->error;
    search_check(flood->search, false);
  }
}

static void make_visits(Flood *flood, size_t first, size_t end) {
  double start = omp_get_wtime(), count = (double)(end - first);
  bool parallel = flood->threads > 1 && flood->seconds_per_visit * count > WORTH_THREADS;
  if (parallel) make_visits_in_parallel(flood, first, end);
  for (size_t index = first; index < end && !parallel && !flood->search->failed; index++)
    make_visit(flood, flood->search, index);
  flood->seconds_per_visit = (omp_get_wtime() - start) / count * (parallel ? flood->threads : 1);
  for (size_t index = first; index < end; index++) {
    const Visit *visit = &flood->visits.items[index];
    unsigned char *state = &flood->states[visit->cell];
    *state = visit->margin >= 0 ? ACCEPTED : *state & ~QUEUED;
  }
}

static void spread(Flood *flood) {
  enum { BATCH = 4096 };
  Search *search = flood->search;
  for (size_t i = 0; i < search->accepted.count; i++)
    add_seed(flood, &search->accepted.items[i].theta);
  for (size_t first = 0; first < flood->visits.count && !search->failed;) {
    size_t end = flood->visits.count;
    for (size_t index = first; index < end; index++) {
      const Visit *visit = &flood->visits.items[index];
      bool first_search = flood->states[visit->cell] == 1;
      if (visit->margin >= 0 || (visit->near_miss && first_search)) queue_neighbours(flood, index);
    }
    first = end;
    // The first few visits show whether threads are worth starting.
    for (size_t batch = flood->seconds_per_visit > 0 ? BATCH : 2;
         end < flood->visits.count && !search->failed; batch = BATCH) {
      size_t next = size_min(end + batch, flood->visits.count);
      make_visits(flood, end, next);
      control_report(search->control, search->task, search->evaluations, 0);
      end = next;
    }
  }
}

static int compare_visits(const void *first, const void *second) {
  size_t a = ((const Visit *)first)->cell, b = ((const Visit *)second)->cell;
  return (a > b) - (a < b);
}

static bool collect(Flood *flood, Arena *arena, Grid *grid, Error *error) {
  size_t size = flood->search->size, count = 0;
  Visit *visits = flood->visits.items;
  for (size_t index = 0; index < flood->visits.count; index++)
    if (visits[index].margin >= 0)
      visits[count++] = (Visit){.cell = visits[index].cell, .parent = index};
  if (count > 0) qsort(visits, count, sizeof *visits, compare_visits);
  grid->cell_count = count;
  grid->cells = ARENA_NEW(arena, size_t, count * size, error);
  grid->witnesses = ARENA_NEW(arena, double, count *size, error);
  if (!grid->cells || !grid->witnesses) return false;
  for (size_t i = 0; i < count; i++) {
    memcpy(&grid->witnesses[i * size], point_of(flood, visits[i].parent), size * sizeof(double));
    for (size_t j = 0, cell = visits[i].cell; j < size; j++, cell /= flood->lattice->resolution)
      grid->cells[i * size + j] = cell % flood->lattice->resolution;
  }
  return true;
}

bool flood_run(const Lattice *lattice, Search *search, const Depth *depth, Arena *arena,
               Grid *grid) {
  Flood flood = {.lattice = lattice, .search = search, .depth = depth};
  flood.threads = search->control->threads > 1 ? search->control->threads : 1;
  flood.states = memory_zeroed(lattice->cell_count, 1, search->error);
  flood.workers = memory_zeroed((size_t)flood.threads, sizeof(Worker), search->error);
  search_check(search, flood.states && flood.workers);
  if (flood.states && flood.workers) spread(&flood);
  bool done = !search->failed && collect(&flood, arena, grid, search->error);
  for (int i = 0; flood.workers && i < flood.threads; i++)
    if (flood.workers[i].open) search_close(&flood.workers[i].search);
  free(flood.workers);
  free(flood.states);
  free(flood.visits.items);
  free(flood.points.items);
  return done;
}
