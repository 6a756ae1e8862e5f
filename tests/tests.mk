# `make test` runs every suite; a folder's own .mk file adds one with `test: NAME`.

.PHONY: test test-unit test-scripts test-sanitized lint format

test: test-unit test-scripts

# Each tests/unit/test_NAME.c is a cmocka program. The other C files there are shared by all.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/unit/support.a $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

test-unit: $(UNIT_TESTS) $(BUILD)/repro
	@for suite in $(UNIT_TESTS); do REPRO=$(abspath $(BUILD)/repro) $$suite || exit 1; done

test-scripts: $(BUILD)/repro
	@tests/scripts/run $(BUILD)/repro

SANITIZERS := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

test-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)' test

LINTERS := clang-format clang-tidy libomp-dev shellcheck
C_FILES := $(shell find lib src tests examples -name '*.[ch]')

format:
	clang-format -i $(C_FILES)

lint: $(BUILD)/internal.a
	@$(MAKE) -s setup OTHER_PACKAGES='$(OTHER_PACKAGES) $(LINTERS)'
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
	  xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- $(LANGUAGE) $(STDLIB_FLAGS) $(MPI_FLAGS) \
	    $(LINT_FLAGS)
	shellcheck $$(grep -rlE '^#!.*\b(ba)?sh$$' .ci tests)
