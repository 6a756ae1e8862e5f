# `make validation` measures the tables of docs/validation.md again; STUDIES=NAME picks one.

.PHONY: validation test-validation

STUDIES ?= $(basename $(notdir $(filter-out tests/validation/_%,$(wildcard tests/validation/*.repro))))

validation: $(BUILD)/repro
	tests/validation/run $(BUILD)/repro docs/validation.md $(STUDIES)

test: test-validation

# Keeps the studies runnable, on a copy of the page.
test-validation: $(BUILD)/repro
	@cp docs/validation.md $(BUILD)/validation.md
	@REPS=2 tests/validation/run $(BUILD)/repro $(BUILD)/validation.md $(STUDIES)
