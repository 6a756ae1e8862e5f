.PHONY: test-examples

test: test-examples

test-examples: $(BUILD)/repro
	@tests/examples/run $(BUILD)/repro
