// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3",
// 2011). A stream's first word is Philox's key, and its second is the upper half of the counter.
#include "random/stream.h"

#include <Random123/philox.h>

#include "base/memory.h"
#include "random/lanes.h"

// Flipped in the key, so that deriving keys never reuses a stream's own output.
static const uint64_t CHILD_DOMAIN = 0x9e3779b97f4a7c15, SPLIT_DOMAIN = 0xc2b2ae3d27d4eb4f;

LANE_FUNCTION StreamKey philox(StreamKey key, uint64_t counter) {
  philox4x32_ctr_t in = {{(uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)key.words[1],
                          (uint32_t)(key.words[1] >> 32)}};
  philox4x32_key_t halves = {{(uint32_t)key.words[0], (uint32_t)(key.words[0] >> 32)}};
  philox4x32_ctr_t out = philox4x32(in, halves);
  return (StreamKey){{out.v[0] | (uint64_t)out.v[1] << 32, out.v[2] | (uint64_t)out.v[3] << 32}};
}

// The midpoint of one of 2^52 equal cells, so that 1 - u is exact and has the same law.
LANE_FUNCTION double to_uniform(uint64_t bits) {
  return lane_from_bits(bits >> 12 | lane_bits(1)) - (1 - 0x1p-53);
}

// Philox's state, with each 32-bit word in the low half of a 64-bit lane. Vectorised, Random123's
// own form needs shuffles around every widening product, and takes twice as long.
typedef struct Words {
  uint64_t a, b, c, d;
} Words;

LANE_FUNCTION Words words_start(StreamKey key, uint64_t counter) {
  return (Words){counter, counter >> 32, key.words[1], key.words[1] >> 32};
}

LANE_FUNCTION Words words_mix(Words x, uint64_t key, uint64_t round) {
  uint64_t first = (x.a & UINT32_MAX) * PHILOX_M4x32_0;
  uint64_t second = (x.c & UINT32_MAX) * PHILOX_M4x32_1;
  return (Words){second >> 32 ^ x.b ^ (key + round * PHILOX_W32_0), second,
                 first >> 32 ^ x.d ^ ((key >> 32) + round * PHILOX_W32_1), first};
}

LANE_FUNCTION void words_store(Words x, double *pair) {
  pair[0] = to_uniform((x.a & UINT32_MAX) | x.b << 32);
  pair[1] = to_uniform((x.c & UINT32_MAX) | x.d << 32);
}

// Two counters advance together, so that one's products hide the other's latency.
LANE_FUNCTION void fill_two(StreamKey key, uint64_t counter, size_t apart, double *out) {
  Words x = words_start(key, counter), y = words_start(key, counter + apart);
#pragma GCC unroll 10
  for (uint64_t round = 0; round < PHILOX4x32_DEFAULT_ROUNDS; round++) {
    x = words_mix(x, key.words[0], round);
    y = words_mix(y, key.words[0], round);
  }
  words_store(x, out);
  words_store(y, out + 2 * apart);
}

VECTORISED static void fill_blocks(StreamKey key, uint64_t position, double *out, size_t blocks) {
  size_t half = blocks * (STREAM_BLOCK / 4);
#pragma omp simd
  for (size_t i = 0; i < half; i++) fill_two(key, position / 2 + i, half, out + 2 * i);
}

static StreamKey derive(StreamKey parent, uint64_t domain, uint64_t label) {
  parent.words[0] ^= domain;
  return philox(parent, label);
}

StreamKey stream_key(uint64_t seed) { return stream_key_child((StreamKey){{0, 0}}, seed); }

StreamKey stream_key_child(StreamKey parent, uint64_t label) {
  return derive(parent, CHILD_DOMAIN, label);
}

void stream_start(Stream *stream, StreamKey key) { *stream = (Stream){.key = key}; }

double stream_uniform(Stream *stream) {
  size_t offset = stream->position % STREAM_BLOCK;
  if (offset == 0) fill_blocks(stream->key, stream->position, stream->block, 1);
  stream->position++;
  return stream->block[offset];
}

void stream_uniforms(Stream *stream, double *out, size_t count) {
  size_t done = 0;
  while (done < count && stream->position % STREAM_BLOCK != 0) out[done++] = stream_uniform(stream);
  size_t blocks = (count - done) / STREAM_BLOCK;
  if (blocks > 0) fill_blocks(stream->key, stream->position, out + done, blocks);
  stream->position += blocks * STREAM_BLOCK;
  for (done += blocks * STREAM_BLOCK; done < count; done++) out[done] = stream_uniform(stream);
}

void stream_uniforms_at(StreamKey key, uint64_t position, double *out, size_t count) {
  size_t whole = count - count % STREAM_BLOCK;
  fill_blocks(key, position, out, whole / STREAM_BLOCK);
  if (whole == count) return;
  double last[STREAM_BLOCK];
  fill_blocks(key, position + whole, last, 1);
  memcpy(out + whole, last, (count - whole) * sizeof *out);
}

StreamKey stream_split(Stream *stream) {
  stream_uniform(stream);
  return derive(stream->key, SPLIT_DOMAIN, stream->position);
}
