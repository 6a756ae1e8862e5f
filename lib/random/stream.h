// Counter-based random streams. A key names a stream, and keys form a tree, so any call, setting
// or replicate can have its own stream whatever the order of work.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct StreamKey {
  uint64_t words[2];
} StreamKey;

// Streams are computed this many uniforms at a time.
enum { STREAM_BLOCK = 32 };

// A position in a stream. It owns no memory and can be copied.
typedef struct Stream {
  StreamKey key;
  uint64_t position;
  double block[STREAM_BLOCK]; // the one that holds `position`, unless that is a block's start
} Stream;

StreamKey stream_key(uint64_t seed);
StreamKey stream_key_child(StreamKey parent, uint64_t label);

void stream_start(Stream *stream, StreamKey key);

// Strictly between 0 and 1.
double stream_uniform(Stream *stream);

// The same values as `count` calls of `stream_uniform`.
void stream_uniforms(Stream *stream, double *out, size_t count);

// The uniforms of a stream from an even `position` on.
void stream_uniforms_at(StreamKey key, uint64_t position, double *out, size_t count);

// Advances the stream, and gives the key of an independent one.
StreamKey stream_split(Stream *stream);
