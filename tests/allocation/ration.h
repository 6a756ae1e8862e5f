// Lets a test refuse the library's allocations. Link with ration.o and $(RATION_LINK).
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The test defines this. It is asked before each allocation, from any thread.
bool ration_allows(size_t bytes);
