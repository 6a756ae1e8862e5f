// Sorting, orders and ranks. Evaluations may not allocate, which rules out qsort, and they need a
// stable order, which rules out GSL's heapsort.
#include "base/memory.h"
#include "tree/kernels.h"

typedef struct Entry {
  double key, index;
} Entry;

enum { INTERRUPTIBLE_LENGTH = 1 << 16 };

static void merge(const Entry *from, size_t start, size_t middle, size_t end, Entry *to) {
  size_t left = start;
  size_t right = middle;
  size_t out = start;
  while (left < middle && right < end) {
    bool take_right = from[right].key < from[left].key;
    to[out++] = from[take_right ? right : left];
    right += take_right;
    left += !take_right;
  }
  while (left < middle) to[out++] = from[left++];
  while (right < end) to[out++] = from[right++];
}

// The argument's elements in order, within the scratch space; NULL, with the result spoilt, if
// there is no order.
static const Entry *sorted_entries(const Call *call) {
  const Operand x = call->arguments[0];
  Entry *from = (Entry *)call->scratch;
  Entry *to = from + x.length;
  bool ordered = !operand_has_nan(&x);
  for (size_t i = 0; i < x.length; i++) from[i] = (Entry){x.data[i], (double)i};
  for (size_t run = 1; ordered && run < x.length; run *= 2) {
    for (size_t start = 0; start < x.length; start += 2 * run)
      merge(from, start, size_min(start + run, x.length), size_min(start + 2 * run, x.length), to);
    Entry *merged = to;
    to = from;
    from = merged;
    ordered = x.length < INTERRUPTIBLE_LENGTH || !call_interrupted(call);
  }
  if (!ordered) call_spoil(call);
  return ordered ? from : NULL;
}

void kernel_sort(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t i = 0; entries && i < call->length; i++) call->out[i] = entries[i].key;
}

void kernel_order(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t i = 0; entries && i < call->length; i++) call->out[i] = entries[i].index + 1;
}

void kernel_rank(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t first = 0, end = 0; entries && first < call->length; first = end) {
    while (end < call->length && entries[end].key == entries[first].key) end++;
    for (size_t i = first; i < end; i++)
      call->out[(ptrdiff_t)entries[i].index] = (double)(first + 1 + end) / 2;
  }
}
