# `make coverage` runs all tests, and prints the share of lib/'s lines that they run, by folder.

COVERAGE := $(BUILD)/coverage

.PHONY: coverage

coverage:
	[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	$(MAKE) BUILD=$(COVERAGE) CFLAGS='-O1 -g --coverage' test
	@gcov --no-output $$(find $(COVERAGE)/lib -name '*.gcno') | awk -f tests/coverage/folders.awk | sort
