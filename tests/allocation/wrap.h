// Stand-ins for functions that the linker redirects with --wrap=NAME.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
#define REAL(name) __real_##name

// Starts the definition of the stand-in, which can call REAL(name).
#define WRAP(Result, name, ...)                                                                    \
  Result __real_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__)
// NOLINTEND(bugprone-reserved-identifier)
