# Builds the last commit twice from nothing, so it is not part of `make test`.

.PHONY: test-install

test-install: dist
	@tests/install/run $(BUILD)/repro-$(VERSION).tar.gz
