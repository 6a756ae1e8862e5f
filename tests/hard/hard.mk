# `make hard` checks the search against brute force on hard models; CASE=NAME picks some of them.

.PHONY: hard test-hard

RELEASES ?= 40

$(BUILD)/tests/hard/hard: $(BUILD)/tests/hard/hard.o $(BUILD)/tests/hard/brute.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES)

hard: $(BUILD)/tests/hard/hard
	$< tests/hard/models.repro $(RELEASES) 20000 $(CASE)

test: test-hard

test-hard: $(BUILD)/tests/hard/hard
	@$< tests/hard/models.repro 1 2000
