# The manual's examples are tests, and its function reference is made from the help text.

.PHONY: test-docs docs

test: test-docs

MANUAL := $(BUILD)/tests/docs/manual
PAGES := README.md $(filter-out docs/functions.md,$(wildcard docs/*.md))

$(MANUAL): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/docs/*.c)) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES)

test-docs: $(MANUAL)
	@tests/docs/run $(MANUAL) $(PAGES)

# Rewrites docs/functions.md, and the output that the examples of PAGES show.
docs: $(MANUAL)
	@tests/docs/run --refresh $(MANUAL) $(PAGES)
