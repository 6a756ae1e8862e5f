#include "tree/summary.h"

#include <math.h>

static size_t degree_of(const Node *node) { return node->length / node->arguments[0]->length - 1; }

static SortedSample *create_sample(const Detail *draw, size_t degree, const SeedRows *rows,
                                   size_t row, Error *error) {
  StreamKey key = stream_key_child(stream_key_child(rows->key, draw->offset), row);
  return sorted_sample_create(key, (SeedLaw)draw->family, draw->size, degree, error);
}

static Summary *find_summary(const Summaries *summaries, const Detail *draw) {
  for (size_t i = 0; i < summaries->draws.count; i++)
    if (summaries->draws.items[i].draw.offset == draw->offset) return &summaries->draws.items[i];
  return NULL;
}

static bool create_samples(Summary *summary, const SeedRows *rows, const Control *control,
                           Error *error) {
  summary->samples = memory_zeroed(rows->count, sizeof *summary->samples, error);
  if (!summary->samples) return false;
#pragma omp parallel for schedule(dynamic) num_threads(control->threads) if (control->threads > 1)
  for (size_t row = 0; row < rows->count; row++) {
    Error ignored;
    if (!control_stopped(control))
      summary->samples[row] = create_sample(&summary->draw, summary->degree, rows, row, &ignored);
  }
  // A row that failed is tried again here, where its error can be kept.
  for (size_t row = 0; row < rows->count; row++) {
    if (!control_continue(control, error)) return false;
    if (!summary->samples[row])
      summary->samples[row] = create_sample(&summary->draw, summary->degree, rows, row, error);
    if (!summary->samples[row]) return false;
  }
  return true;
}

bool summaries_create(Summaries *summaries, const Graph *graph, const bool *needed,
                      const SeedRows *rows, const Control *control, Error *error) {
  summaries->row_count = rows->count;
  for (size_t id = 0; id < graph->nodes.count; id++) {
    const Node *node = graph->nodes.items[id];
    if (!needed[id] || node->op != OP_POWER_SUMS) continue;
    Summary *known = find_summary(summaries, &node->detail);
    if (known)
      known->degree = size_max(known->degree, degree_of(node));
    else if (!LIST_PUSH(&summaries->draws, ((Summary){node->detail, degree_of(node), NULL}), error))
      return false;
  }
  for (size_t i = 0; i < summaries->draws.count; i++)
    if (!create_samples(&summaries->draws.items[i], rows, control, error)) return false;
  return true;
}

void summaries_free(Summaries *summaries) {
  for (size_t i = 0; i < summaries->draws.count; i++) {
    SortedSample **samples = summaries->draws.items[i].samples;
    for (size_t row = 0; samples && row < summaries->row_count; row++)
      if (samples[row]) sorted_sample_free(samples[row]);
    free(samples);
  }
  free(summaries->draws.items);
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

void summary_run(const Summaries *summaries, size_t row, const Call *call) {
  query(find_summary(summaries, call->detail)->samples[size_min(row, summaries->row_count - 1)],
        call);
}

bool summary_run_alone(const Node *node, const SeedRows *rows, size_t row, const Call *call,
                       Error *error) {
  SortedSample *sample = create_sample(&node->detail, degree_of(node), rows, row, error);
  if (!sample) return false;
  query(sample, call);
  sorted_sample_free(sample);
  return true;
}
