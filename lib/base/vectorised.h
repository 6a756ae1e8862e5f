// Builds a function for AVX-512, AVX2 and the baseline; the loader picks one. ThreadSanitizer
// cannot run that early.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
