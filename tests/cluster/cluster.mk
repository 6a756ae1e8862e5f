# Experiments across threads, ranks and crashes, and the check for data races.

.PHONY: test-cluster races

test: test-cluster

test-cluster: $(BUILD)/repro
	@tests/cluster/run $(BUILD)/repro

# ThreadSanitizer understands only LLVM's OpenMP runtime, through its Archer tool.
RACES := $(BUILD)/races
RACE_SUITES := $(patsubst %,$(RACES)/tests/unit/test_%,experiment cluster)

races: export TSAN_OPTIONS := ignore_noninstrumented_modules=1 halt_on_error=1
races: setup-fuzz
	$(MAKE) BUILD=$(RACES) CC=$(FUZZ_CC) CFLAGS='-O1 -g -fsanitize=thread -Wno-pass-failed' \
	  $(RACES)/repro $(RACE_SUITES)
	for suite in $(RACE_SUITES); do $$suite || exit 1; done
	rm -f $(RACES)/races.checkpoint
	$(RACES)/repro --seed 1 --threads 4 tests/cluster/races.repro file=$(RACES)/races.checkpoint
