// Sorting, orders and ranks, by a radix sort from the most significant bits. Evaluations may not
// allocate, which rules out qsort, and they need a stable order, which rules out GSL's heapsort.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "tree/kernels.h"

// Keys are in the order of the numbers that they stand for.
typedef struct Entry {
  uint64_t key;
  size_t index;
} Entry;

enum { LONGEST_BY_INSERTION = 32, MOST_BUCKET_BITS = 10, PIECE_LENGTH = 1 << 16 };

static const uint64_t SIGN_BIT = UINT64_C(1) << 63;

// Adding 0 turns -0 into 0, so that the two tie.
static uint64_t key_of(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &(double){x + 0.0}, sizeof bits);
  return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double number_of(uint64_t key) {
  double x = 0;
  memcpy(&x, &(uint64_t){key & SIGN_BIT ? key & ~SIGN_BIT : ~key}, sizeof x);
  return x;
}

// The condition of a long loop, which an interrupt cuts short.
static inline bool goes_on(const Call *call, size_t i, size_t end) {
  return i < end && ((i + 1) % PIECE_LENGTH != 0 || !call_interrupted(call));
}

typedef struct Sorter {
  const Call *call;
  Entry *sorted;
  size_t first_wanted, end_wanted; // the places outside these may be left with anything
} Sorter;

// `to` may be `from`.
static void insert_each(const Call *call, const Entry *from, size_t start, size_t end, Entry *to) {
  for (size_t i = start; goes_on(call, i, end); i++) {
    Entry entry = from[i];
    size_t place = i;
    for (; place > start && to[place - 1].key > entry.key; place--) to[place] = to[place - 1];
    to[place] = entry;
  }
}

// An entry's bucket is `(key - least) >> shift`.
typedef struct Buckets {
  uint64_t least;
  int shift;
  size_t count;
} Buckets;

static int bit_length(uint64_t x) { return x == 0 ? 0 : 64 - __builtin_clzll(x); }

// About as many buckets as entries, up to a limit, over just the keys that occur.
static Buckets choose_buckets(const Call *call, const Entry *from, size_t start, size_t end) {
  uint64_t least = from[start].key;
  uint64_t greatest = least;
  for (size_t i = start; goes_on(call, i, end); i++) {
    least = from[i].key < least ? from[i].key : least;
    greatest = from[i].key > greatest ? from[i].key : greatest;
  }
  int bits = (int)size_min(bit_length(end - start), MOST_BUCKET_BITS);
  int shift = bit_length((greatest - least) >> bits);
  return (Buckets){least, shift, ((greatest - least) >> shift) + 1};
}

// Sets `ends[b]` to where bucket b ends. False if interrupted.
static bool distribute(const Call *call, Buckets buckets, const Entry *from, size_t start,
                       size_t end, Entry *to, size_t *ends) {
  memset(ends, 0, buckets.count * sizeof *ends);
  for (size_t i = start; goes_on(call, i, end); i++)
    ends[(from[i].key - buckets.least) >> buckets.shift]++;
  for (size_t b = 0, next = start; b < buckets.count; b++) {
    next += ends[b];
    ends[b] = next - ends[b];
  }
  for (size_t i = start; goes_on(call, i, end); i++)
    to[ends[(from[i].key - buckets.least) >> buckets.shift]++] = from[i];
  return !call_interrupted(call);
}

// Sorts a run of `from` into the same places of `sorter->sorted`, which is `from` or `spare`.
static void sort_run(const Sorter *sorter, Entry *from, Entry *spare, size_t start, size_t end) {
  Buckets buckets = {.count = 1};
  if (end - start > LONGEST_BY_INSERTION) buckets = choose_buckets(sorter->call, from, start, end);
  if (call_interrupted(sorter->call)) return;
  if (buckets.count == 1) {
    insert_each(sorter->call, from, start, end, sorter->sorted);
    return;
  }
  size_t ends[1 << MOST_BUCKET_BITS];
  if (!distribute(sorter->call, buckets, from, start, end, spare, ends)) return;
  // Neighbouring short buckets are in order among themselves, so one insertion sort does them all.
  size_t short_start = start;
  for (size_t b = 0; b < buckets.count; start = ends[b++]) {
    if (ends[b] - start <= LONGEST_BY_INSERTION) continue;
    insert_each(sorter->call, spare, short_start, start, sorter->sorted);
    if (start < sorter->end_wanted && ends[b] > sorter->first_wanted)
      sort_run(sorter, spare, from, start, ends[b]);
    short_start = ends[b];
  }
  insert_each(sorter->call, spare, short_start, end, sorter->sorted);
}

// The argument's elements in order, within the scratch space; NULL, with the result spoilt, if
// there is no order, and NULL too after an interrupt.
static const Entry *sorted_entries(const Call *call) {
  const Operand x = call->arguments[0];
  size_t first = call->detail->offset;
  Entry *entries = (Entry *)call->scratch;
  for (size_t i = 0; goes_on(call, i, x.length); i++) {
    if (isnan(x.data[i])) {
      call_spoil(call);
      return NULL;
    }
    entries[i] = (Entry){key_of(x.data[i]), i};
  }
  Sorter sorter = {call, entries, first, first + call->length};
  if (!call_interrupted(call)) sort_run(&sorter, entries, entries + x.length, 0, x.length);
  return call_interrupted(call) ? NULL : entries;
}

void kernel_sort(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t i = 0; entries && goes_on(call, i, call->length); i++) {
    Entry entry = entries[call->detail->offset + i];
    // Only the argument knows the sign of a zero.
    call->out[i] =
        entry.key == SIGN_BIT ? call->arguments[0].data[entry.index] : number_of(entry.key);
  }
}

void kernel_order(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t i = 0; entries && goes_on(call, i, call->length); i++)
    call->out[i] = (double)entries[i].index + 1;
}

void kernel_rank(const Call *call) {
  const Entry *entries = sorted_entries(call);
  for (size_t i = 0, first = 0, end = 0; entries && goes_on(call, i, call->length); i++) {
    if (i == end) first = i;
    while (end < call->length && entries[end].key == entries[first].key) end++;
    call->out[entries[i].index] = (double)(first + 1 + end) / 2;
  }
}
