# Runs each script here many times, with another allocation failing each time. `make test` samples
# them; `make test-allocation ALLOCATION_RUNS=1000000` tries every one.

ALLOCATION_RUNS ?= 60
RATION_LINK := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc

.PHONY: test-allocation

test: test-allocation

test-allocation: $(BUILD)/tests/allocation/starve
	@cd $(<D) && rm -f *.checkpoint && \
	  ./starve $(ALLOCATION_RUNS) $(abspath $(wildcard tests/allocation/*.repro))

$(BUILD)/tests/allocation/starve: %/starve: %/starve.o %/ration.o $(BUILD)/internal.a
	$(LINK) $(RATION_LINK) -o $@ $^ $(LIBRARIES)
