# `make hard` checks the search against brute force on hard models; CASE=NAME picks some of them.

.PHONY: hard hard-everyday test-hard

RELEASES ?= 20

$(BUILD)/tests/hard/hard: $(BUILD)/tests/hard/hard.o $(BUILD)/tests/hard/brute.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES)

hard: $(BUILD)/tests/hard/hard
	$< tests/hard/models.repro $(RELEASES) 12000 $(CASE)

# The same on models from the literature, which are slower to run.
hard-everyday: $(BUILD)/tests/hard/hard
	$< tests/hard/everyday.repro $(RELEASES) 6000 $(CASE)

test: test-hard

test-hard: $(BUILD)/tests/hard/hard
	@$< tests/hard/models.repro 1 2000
