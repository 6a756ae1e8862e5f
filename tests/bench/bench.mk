# `make bench` measures everything in docs/performance.md and rewrites its tables, and
# `make bench PARTS='study threads'` measures only those parts.

BENCH := $(BUILD)/tests/bench
BENCH_PACKAGES := r-base-core r-cran-ddalpha r-cran-ggplot2 python3-numpy python3-scipy time
BENCH_LINTERS := mypy flake8 r-cran-lintr
# Debian's own Python, which sees the packages above.
PYTHON ?= /usr/bin/python3

.PHONY: bench setup-bench lint-bench

bench: setup-bench $(BUILD)/repro $(addprefix $(BENCH)/,evaluation client empty handout)
	BUILD=$(BUILD) $(PYTHON) -B tests/bench/bench.py $(PARTS)

setup-bench:
	@$(MAKE) -s setup OTHER_PACKAGES='$(OTHER_PACKAGES) $(BENCH_PACKAGES)'
	@mkdir -p $(BENCH)/library
	@[ -d $(BENCH)/library/SimBaRepro ] || \
	  Rscript -e 'install.packages("SimBaRepro", lib = "$(BENCH)/library")'

$(BENCH)/fused.o: ALL_CFLAGS += -O3 -march=native -ffast-math -ffp-contract=fast \
  $(if $(filter x86_64,$(shell uname -m)),-mprefer-vector-width=512)
$(BENCH)/evaluation: $(BENCH)/fused.o
$(BENCH)/handout: $(BUILD)/src/mpi/plugin.o
$(BENCH)/handout: LIBRARIES += $(MPI_LIBRARIES)

$(addprefix $(BENCH)/,evaluation client handout): %: %.o $(BUILD)/internal.a
	$(LINK) -o $@ $(filter %.o,$^) $(BUILD)/internal.a $(LIBRARIES)

# With each shared library that the program loads, although it calls none.
$(BENCH)/empty: $(BENCH)/empty.o $(BUILD)/repro
	$(LINK) -Wl,--no-as-needed -o $@ $< \
	  $$(objdump -p $(BUILD)/repro | awk '$$1 == "NEEDED" { print "-l:" $$2 }')

lint: lint-bench

lint-bench:
	@$(MAKE) -s setup OTHER_PACKAGES='$(OTHER_PACKAGES) $(BENCH_LINTERS) python3-numpy'
	$(PYTHON) -m flake8 --max-line-length 100 tests/bench
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy tests/bench
	Rscript -e 'found <- lintr::lint_dir("tests/bench"); print(found); quit(status = length(found))'
