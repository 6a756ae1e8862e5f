// R's distribution functions. The Makefile links a copy of the library that cannot print or exit
// (see rmath.c). Its d, p and q functions keep no state; its samplers do, and are never used.
#pragma once

#define MATHLIB_STANDALONE
#include <Rmath.h>
