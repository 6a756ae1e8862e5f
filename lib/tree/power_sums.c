#include "tree/power_sums.h"

#include <math.h>

static size_t degree_of(const Node *node) { return node->length / node->arguments[0]->length - 1; }

static SortedSample *create_sample(const Detail *draw, size_t degree, const SeedRows *rows,
                                   size_t row, Error *error) {
  StreamKey key = stream_key_child(stream_key_child(rows->key, draw->offset), row);
  return sorted_sample_create(key, (SeedLaw)draw->family, draw->size, degree, error);
}

static SortedDraw *find_draw(const SortedDraws *sorted, const Detail *draw) {
  for (size_t i = 0; i < sorted->draws.count; i++)
    if (sorted->draws.items[i].draw.offset == draw->offset) return &sorted->draws.items[i];
  return NULL;
}

static bool create_samples(SortedDraw *entry, const SeedRows *rows, const Control *control,
                           Error *error) {
  entry->samples = memory_zeroed(rows->count, sizeof *entry->samples, error);
  if (!entry->samples) return false;
#pragma omp parallel for schedule(dynamic) num_threads(control->threads) if (control->threads > 1)
  for (size_t row = 0; row < rows->count; row++) {
    Error ignored;
    if (!control_stopped(control))
      entry->samples[row] = create_sample(&entry->draw, entry->degree, rows, row, &ignored);
  }
  // A row that failed is tried again here, where its error can be kept.
  for (size_t row = 0; row < rows->count; row++) {
    if (!control_continue(control, error)) return false;
    if (!entry->samples[row])
      entry->samples[row] = create_sample(&entry->draw, entry->degree, rows, row, error);
    if (!entry->samples[row]) return false;
  }
  return true;
}

bool power_sums_create(SortedDraws *sorted, const Graph *graph, const bool *needed,
                       const SeedRows *rows, const Control *control, Error *error) {
  sorted->row_count = rows->count;
  for (size_t id = 0; id < graph->nodes.count; id++) {
    const Node *node = graph->nodes.items[id];
    if (!needed[id] || node->op != OP_POWER_SUMS) continue;
    SortedDraw *known = find_draw(sorted, &node->detail);
    if (known)
      known->degree = size_max(known->degree, degree_of(node));
    else if (!LIST_PUSH(&sorted->draws, ((SortedDraw){node->detail, degree_of(node), NULL}), error))
      return false;
  }
  for (size_t i = 0; i < sorted->draws.count; i++)
    if (!create_samples(&sorted->draws.items[i], rows, control, error)) return false;
  return true;
}

void power_sums_free(SortedDraws *sorted) {
  for (size_t i = 0; i < sorted->draws.count; i++) {
    SortedSample **samples = sorted->draws.items[i].samples;
    for (size_t row = 0; samples && row < sorted->row_count; row++)
      if (samples[row]) sorted_sample_free(samples[row]);
    free(samples);
  }
  free(sorted->draws.items);
}

static void query(const SortedSample *sample, const Call *call) {
  const Operand *thresholds = &call->arguments[0];
  double sums[SORTED_MAX_DEGREE + 1] = {0};
  for (size_t i = 0; i < thresholds->length; i++) {
    double threshold = thresholds->data[i];
    if (!isnan(threshold) && (i == 0 || threshold != thresholds->data[i - 1]))
      sorted_sample_sums_below(sample, threshold, sums);
    for (size_t power = 0; power * thresholds->length < call->length; power++)
      call->out[power * thresholds->length + i] = isnan(threshold) ? NAN : sums[power];
  }
}

void power_sums_run(const SortedDraws *sorted, size_t row, const Call *call) {
  query(find_draw(sorted, call->detail)->samples[size_min(row, sorted->row_count - 1)], call);
}

bool power_sums_run_alone(const Node *node, const SeedRows *rows, size_t row, const Call *call,
                          Error *error) {
  SortedSample *sample = create_sample(&node->detail, degree_of(node), rows, row, error);
  if (!sample) return false;
  query(sample, call);
  sorted_sample_free(sample);
  return true;
}
