# `make fuzz` runs each target in turn under libFuzzer and the sanitizers, and `make fuzz-NAME` runs
# one. Inputs that once found a fault go in kept/NAME, which `make test` replays.

FUZZ_SECONDS ?= 900
FUZZ_CC ?= clang-14
FUZZ_PACKAGES := clang-14 libclang-rt-14-dev libomp-14-dev
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
  -Wno-pass-failed
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
REPLAYERS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/replay_%)

.PHONY: fuzz check-confinement seed-scripts setup-fuzz test-replay $(FUZZ_TARGETS:%=fuzz-%)

test: test-replay

test-replay: $(REPLAYERS)
	@for name in $(FUZZ_TARGETS); do \
	  $(BUILD)/tests/fuzz/replay_$$name tests/fuzz/kept/$$name/* || exit 1; done

$(REPLAYERS): $(BUILD)/tests/fuzz/replay_%: $(BUILD)/tests/fuzz/fuzz_%.o \
  $(BUILD)/tests/fuzz/replay.o $(BUILD)/internal.a
	$(LINK) -o $@ $(filter %.o,$^) $(BUILD)/internal.a $(FUZZ_LINK_$*) $(LIBRARIES)

$(BUILD)/fuzzer_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/internal.a
	$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(BUILD)/internal.a $(FUZZ_LINK_$*) $(LIBRARIES)

$(BUILD)/tests/fuzz/replay_checkpoint $(BUILD)/fuzzer_checkpoint: $(BUILD)/tests/unit/toy_study.o
FUZZ_LINK_checkpoint := -lcmocka

$(BUILD)/tests/fuzz/replay_script $(BUILD)/fuzzer_script: $(BUILD)/tests/allocation/ration.o
$(BUILD)/fuzzer_script: $(BUILD)/tests/fuzz/mutate_script.o
FUZZ_LINK_script = $(RATION_LINK) \
  -Wl,--wrap=open,--wrap=realpath,--wrap=file_read,--wrap=file_replace

# libFuzzer saves its findings with `fopen`, which therefore has no stand-in to confine a script.
$(BUILD)/tests/fuzz/replay_script $(BUILD)/fuzzer_script: | check-confinement
check-confinement: $(BUILD)/internal.a
	@! nm -u $< | grep -wE 'fopen|freopen|creat|openat'

setup-fuzz:
	$(MAKE) setup OTHER_PACKAGES='$(OTHER_PACKAGES) $(FUZZ_PACKAGES)'

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# The script tests' parts and the examples in the help make a start that reaches every function.
fuzz-script: seed-scripts
seed-scripts:
	@mkdir -p $(FUZZ_BUILD)/corpus/script
	@{ find tests -name '*.repro' -exec sed -s '$$a#---' {} + | grep -v '^#[ >]'; \
	  awk '/^```repro/ {on = 1; next} /^```/ {on = 0; print "#---"} on && !/^#>/' docs/*.md; } | \
	  csplit --quiet --suppress-matched --elide-empty-files \
	    --prefix $(FUZZ_BUILD)/corpus/script/seed- - '/^#---$$/' '{*}'

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%:
	@command -v $(FUZZ_CC) >/dev/null || \
	  { echo "Missing $(FUZZ_CC). On Debian, \`make setup-fuzz\` installs it." >&2; exit 1; }
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_BUILD)/fuzzer_$*
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzzer_$* -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=25 \
	  -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- \
	  $(FUZZ_BUILD)/corpus/$* tests/fuzz/kept/$*
