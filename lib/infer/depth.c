#include "infer/depth.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/order.h"

static const char *const NAMES[] = {"auto", "mahalanobis", "spatial", "halfspace", "simplicial"};

// Scores that differ by less than this share are tied.
static const double TIED = 1e-9, TIED_CUSTOM = 1e-11;
// The most by which a margin is stretched, and the largest guiding score.
static const double MOST_STRETCH = 1e12, MOST_SCORE = 1e30;

const char *infer_depth_name(size_t index) { return index < COUNT_OF(NAMES) ? NAMES[index] : NULL; }

static bool find_kind(const Depth *depth, size_t releases, DepthKind *kind, Error *error) {
  *kind = depth->score ? DEPTH_CUSTOM : DEPTH_AUTO;
  if (depth->score || !depth->name) return true;
  while (*kind < DEPTH_CUSTOM && strcmp(depth->name, NAMES[*kind]) != 0) ++*kind;
  if (*kind == DEPTH_CUSTOM) {
    error_format(error, (Span){0}, "there is no depth named `%s`", depth->name);
    return error_help(error, "use \"auto\", \"mahalanobis\", \"spatial\", \"halfspace\", "
                             "\"simplicial\" or a function");
  }
  if (*kind < DEPTH_HALFSPACE || releases <= 2) return true;
  error_format(error, (Span){0}, "the %s depth takes at most 2 released numbers, but there are %zu",
               depth->name, releases);
  return error_help(error, "\"auto\", \"mahalanobis\" and \"spatial\" take any number");
}

bool ranker_open(Ranker *ranker, const Problem *problem, const Depth *depth, Targets targets,
                 const Control *control, Arena *arena, Error *error) {
  *ranker = (Ranker){.depth = depth, .control = control};
  if (!find_kind(depth, problem->release_count, &ranker->kind, error)) return false;
  if (ranker->kind == DEPTH_AUTO && !aim_can_help(problem, targets))
    ranker->kind = DEPTH_MAHALANOBIS;
  size_t stride = size_round_up(problem->simulator.rows + 1, LANES);
  size_t arrays = ranker->kind <= DEPTH_MAHALANOBIS ? 0 : problem->release_count + 4;
  ranker->scratch = lanes_array(arena, arrays * stride, error);
  ranker->indices = ARENA_NEW(arena, size_t, 2 * stride + 1, error);
  if (arena->failed) return false;
  if (ranker->kind == DEPTH_AUTO)
    return aim_open(&ranker->aim, problem, targets, control, arena, error);
  if (ranker->kind != DEPTH_CUSTOM || !depth->workers.open) return true;
  ranker->worker = depth->workers.open(depth->workers.context, control, error);
  return ranker->worker != NULL;
}

void ranker_close(Ranker *ranker) {
  if (ranker->aim) aim_close(ranker->aim);
  if (ranker->worker) ranker->depth->workers.close(ranker->worker);
  *ranker = (Ranker){0};
}

const char *ranker_name(const Ranker *ranker) {
  if (ranker->kind == DEPTH_CUSTOM) return ranker->depth->name ? ranker->depth->name : "custom";
  return ranker->depth->name ? ranker->depth->name : NAMES[DEPTH_AUTO];
}

static bool score(Ranker *ranker, const Point *theta, const Cloud *cloud, size_t needed,
                  Ranking *ranking, Error *error) {
  ranking->focus.count = 0;
  ranking->focus.weight = 1;
  switch (ranker->kind) {
  case DEPTH_AUTO:
    return aim_score(ranker->aim, theta, cloud, ranking->scores, &ranking->focus, error);
  case DEPTH_SPATIAL: return depth_spatial(ranker, cloud, ranking->scores, error);
  case DEPTH_HALFSPACE:
  case DEPTH_SIMPLICIAL: return depth_planar(ranker, cloud, needed + 4, ranking->scores, error);
  case DEPTH_CUSTOM: return depth_custom(ranker, theta, cloud, ranking->scores, error);
  case DEPTH_MAHALANOBIS: break;
  }
  memcpy(ranking->scores, cloud->distances, cloud->stride * sizeof(double));
  return true;
}

// The least score that still ties with the observed one.
static double least_tied(const Ranker *ranker, const Cloud *cloud, double observed) {
  if (ranker->kind == DEPTH_CUSTOM)
    return isinf(observed) ? observed : observed - TIED_CUSTOM * fabs(observed);
  // These are whole numbers, with a fraction that breaks their ties.
  if (ranker_counts(ranker)) return observed - TIED - 8 * cloud->rounding;
  return observed - TIED * observed - 8 * cloud->rounding * (sqrt(observed) + cloud->rounding);
}

// Moves scores of an unknown scale onto that of the distances, near the rank that matters.
static void calibrate(const Cloud *cloud, size_t needed, double *scores) {
  size_t rows = cloud->members - 1;
  for (size_t i = 0; i <= rows; i++) scores[i] = clamped(scores[i], -1e300, 1e300);
  double distance = order_largest(cloud->distances, rows, needed);
  double threshold = order_largest(scores, rows, needed), scale = 0;
  const size_t others[] = {size_min(2 * needed + 4, rows), rows, 1};
  for (size_t i = 0; i < COUNT_OF(others) && !(scale > 0 && isfinite(scale)); i++)
    scale = (order_largest(cloud->distances, rows, others[i]) - distance) /
            (order_largest(scores, rows, others[i]) - threshold);
  if (!(scale > 0 && isfinite(scale))) scale = 1;
  for (size_t i = 0; i <= rows; i++)
    scores[i] = clamped(distance + scale * (scores[i] - threshold), -MOST_SCORE, MOST_SCORE);
}

// No member's squared distance passes R, because it inflates the covariance itself. Undoing that
// keeps a slope in the margin far from the confidence set.
static double stretch(const Ranker *ranker, const Cloud *cloud) {
  size_t rows = cloud->members - 1;
  if (ranker->kind == DEPTH_CUSTOM) return 1;
  return 1 / larger(1 - cloud->distances[rows] / (double)rows, 1 / MOST_STRETCH);
}

bool ranker_rank(Ranker *ranker, const Point *theta, const Cloud *cloud, size_t needed,
                 Ranking *ranking, Error *error) {
  if (!score(ranker, theta, cloud, needed, ranking, error)) return false;
  size_t rows = cloud->members - 1;
  double *scores = ranking->scores;
  ranking->count = order_count_at_least(scores, rows, least_tied(ranker, cloud, scores[rows]));
  if (ranker->kind > DEPTH_MAHALANOBIS) calibrate(cloud, needed, scores);
  ranking->threshold = scores[order_find(scores, rows, needed, &ranker->hints)];
  ranking->margin = ranking->threshold - scores[rows];
  if (ranking->count >= needed)
    ranking->margin = larger(ranking->margin, 0);
  else
    ranking->margin = smaller(ranking->margin * stretch(ranker, cloud), -TIED);
  return true;
}
