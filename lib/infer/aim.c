#include "infer/aim.h"
bool aim_can_help(const Problem *problem, Targets targets) {
  (void)problem, (void)targets;
  return false;
}
bool aim_open(Aim **aim, const Problem *problem, Targets targets, const Control *control,
              Arena *arena, Error *error) {
  (void)aim, (void)problem, (void)targets, (void)control, (void)arena;
  return error_set(error, "the aimed depth is not written yet");
}
void aim_close(Aim *aim) { (void)aim; }
bool aim_score(Aim *aim, const Point *theta, const Cloud *cloud, double *scores, Focus *focus,
               Error *error) {
  (void)aim, (void)theta, (void)cloud, (void)scores, (void)focus;
  return error_set(error, "the aimed depth is not written yet");
}
