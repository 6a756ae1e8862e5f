# `make` builds build/repro, and `make test` runs the tests. The README lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

# ---- Packages ----------------------------------------------------------------------------------

# Each entry is a Debian package and, after the colon, the command or header that shows it is there.
TOOLS := gcc:$(CC) flex:flex bison:bison pkg-config:pkg-config
HEADERS := libgsl-dev:gsl/gsl_version.h libreadline-dev:readline/readline.h r-mathlib:Rmath.h \
  librandom123-dev:Random123/philox.h libsleef-dev:sleef.h libcsv-dev:csv.h \
  libjansson-dev:jansson.h libcairo2-dev:cairo/cairo.h libxxhash-dev:xxhash.h
OTHER_PACKAGES := libc6-dev libcmocka-dev fonts-dejavu-core libopenmpi-dev openmpi-bin
PACKAGES := $(foreach entry,$(TOOLS) $(HEADERS),$(firstword $(subst :, ,$(entry)))) $(OTHER_PACKAGES)
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

# ---- Flags -------------------------------------------------------------------------------------

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
  -Wundef -Wvla -Wwrite-strings -Wpointer-arith
LANGUAGE := -std=c17 -D_GNU_SOURCE -DREPRO_VERSION='"$(VERSION)"' -Ilib -I$(BUILD)/generated -fopenmp
# Without contraction, a result has the same bits wherever the compiler puts the code.
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) -ffp-contract=off -fno-math-errno -fPIC -fvisibility=hidden \
  $(CPPFLAGS) $(CFLAGS)
LIBRARIES := $(BUILD)/rmath.a -lgsl -lgslcblas -lsleef -lcsv -ljansson -lcairo -lm
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS)

# ---- The program -------------------------------------------------------------------------------

GRAMMAR := $(patsubst grammar/%,$(BUILD)/generated/%.c,$(basename $(wildcard grammar/*.[ly])))
SETS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
LANE_OBJECTS := $(foreach set,$(SETS),$(patsubst %.c,$(BUILD)/%-$(set).o,$(wildcard lib/tree/lanes/*.c)))
LIBRARY_OBJECTS := $(LANE_OBJECTS) $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/*/*.c lib/interp/*/*.c)) $(GRAMMAR:.c=.o)
PROGRAM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/*.c))

.PHONY: all setup demo clean
.DELETE_ON_ERROR:

all: $(BUILD)/repro

$(BUILD)/repro: $(PROGRAM_OBJECTS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES) -lreadline

# MPI is optional, and lives in a plug-in that the program loads only under mpirun.
MPI_LIBRARIES := $(shell pkg-config --libs ompi-c 2>/dev/null)
MPI_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c 2>/dev/null))
MPI_PLUGIN := $(if $(MPI_LIBRARIES),$(BUILD)/repro-mpi.so)

$(BUILD)/repro: | $(MPI_PLUGIN)
$(BUILD)/src/mpi/plugin.o: ALL_CFLAGS += $(MPI_FLAGS)
$(BUILD)/repro-mpi.so: $(BUILD)/src/mpi/plugin.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $< $(MPI_LIBRARIES)

# The library with its internal names visible, for the program and the unit tests.
$(BUILD)/internal.a: $(LIBRARY_OBJECTS) | $(BUILD)/rmath.a
	rm -f $@ && $(AR) rcs $@ $^

# A copy of Rmath that cannot print or exit: see lib/random/rmath.c.
RMATH_RENAMES := __printf_chk=rmath_printf __fprintf_chk=rmath_fprintf stderr=rmath_stderr \
  lgamma=rmath_lgamma exit=rmath_must_not_exit
$(BUILD)/rmath.a: $(BUILD)/lib/random/rmath.o
	objcopy $(RMATH_RENAMES:%=--redefine-sym %) "$$($(CC) -print-file-name=libRmath.a)" $@
	$(AR) rs $@ $<

$(BUILD)/%.o: %.c | $(BUILD)/packages-found
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/lexer.c: grammar/lexer.l | $(BUILD)/packages-found
	@mkdir -p $(@D)
	flex -o $@ $<

$(BUILD)/generated/%.c $(BUILD)/generated/%.h: grammar/%.y | $(BUILD)/packages-found
	@mkdir -p $(@D)
	bison -Wall -Werror=conflicts-sr,conflicts-rr --defines=$(@D)/$*.h -o $(@D)/$*.c $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

.SECONDARY: $(GRAMMAR)
$(filter $(BUILD)/lib/syntax/% $(BUILD)/generated/%,$(LIBRARY_OBJECTS)): | $(BUILD)/generated/parser.h

# The lane kernels are compiled once for each instruction set.
SET_FLAGS_avx2 := -DLANES_AVX2 -mavx2 -mfma
SET_FLAGS_avx512 := -DLANES_AVX512 -mavx512f -mavx512dq -mfma
define LANE_RULE
$$(BUILD)/%-$(1).o: %.c | $$(BUILD)/packages-found
	@mkdir -p $$(@D)
	$$(CC) $$(ALL_CFLAGS) $$(SET_FLAGS_$(1)) -MMD -MP -c -o $$@ $$<
endef
$(foreach set,$(SETS),$(eval $(call LANE_RULE,$(set))))

# The standard library is embedded by the assembler: see lib/interp/library.c.
STDLIB := $(sort $(wildcard stdlib/*.repro))
$(BUILD)/lib/interp/library.o: $(STDLIB) stdlib
STDLIB_FLAGS := -D'STDLIB_FILES(X)=$(patsubst stdlib/%.repro,X(%),$(STDLIB))'
$(BUILD)/lib/interp/library.o: ALL_CFLAGS += $(STDLIB_FLAGS)

# This file asks the machine what it has. So `setup` runs before any other goal, as the way to make
# an included file, after which make reads this one again.
ifeq ($(filter setup,$(MAKECMDGOALS))$(MAKE_RESTARTS),setup)
include $(BUILD)/set-up.mk
$(BUILD)/set-up.mk: setup
	@mkdir -p $(@D) && touch $@
endif

$(BUILD)/packages-found:
	@missing=; \
	for entry in $(TOOLS); do \
	  command -v $${entry#*:} >/dev/null || missing="$$missing $${entry%%:*}"; done; \
	for entry in $(HEADERS); do \
	  echo "#include <$${entry#*:}>" | $(CC) $(CPPFLAGS) -DMATHLIB_STANDALONE -E - >/dev/null 2>&1 || \
	    missing="$$missing $${entry%%:*}"; done; \
	if [ -n "$$missing" ]; then \
	  echo "Missing packages:$$missing. On Debian, \`make setup\` installs them." >&2; exit 1; fi
	@mkdir -p $(@D) && touch $@

setup:
	@dpkg-query -W -f '$${Status}\n' $(PACKAGES) 2>&1 | grep -qv 'ok installed' || exit 0; \
	$(AS_ROOT) apt-get update && \
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(PACKAGES)

demo: $(BUILD)/repro
	$(BUILD)/repro --seed 1 examples/private_normal.repro

clean:
	rm -rf $(BUILD)

# ---- The installed library ---------------------------------------------------------------------

SONAME := librepro.so.0
SHARED_LIBRARIES = $(filter -l%,$(LIBRARIES))

# One object in which only the public names are global, so that none clashes with a client's.
$(BUILD)/librepro.o: $(LIBRARY_OBJECTS) $(BUILD)/rmath.a
	$(LD) -r -d -o $@ $^
	objcopy --wildcard --keep-global-symbol='repro_*' $@

$(BUILD)/librepro.a: $(BUILD)/librepro.o
	rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/$(SONAME): $(BUILD)/librepro.o
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-z,defs -o $@ $< $(SHARED_LIBRARIES)

# ---- Installing --------------------------------------------------------------------------------

PREFIX ?= /usr/local
# Not every shell expands the tilde in `PREFIX=~/.local`.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
LIBDIR ?= $(PREFIX)/lib
TO := "$(DESTDIR)$(PREFIX)"
TO_LIBDIR := "$(DESTDIR)$(LIBDIR)"
DOCUMENTS = README.md $(shell find docs examples -type f ! -name '*.1')
FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@PREFIX@|$(PREFIX)|' \
  -e 's|@LIBDIR@|$(subst $(PREFIX)/,$${prefix}/,$(LIBDIR))|' \
  -e 's|@LIBRARIES@|$(SHARED_LIBRARIES) -fopenmp|'

.PHONY: install uninstall dist

install: $(BUILD)/repro $(BUILD)/librepro.a $(BUILD)/$(SONAME)
	install -D $(BUILD)/repro $(TO)/bin/repro
	$(if $(MPI_PLUGIN),install -D -m 644 -t $(TO)/lib/repro $(MPI_PLUGIN))
	install -D -m 644 lib/repro.h $(TO)/include/repro.h
	install -D -m 644 -t $(TO_LIBDIR) $(BUILD)/librepro.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIBDIR)/librepro.so
	$(FILL_IN) lib/api/repro.pc.in | install -D -m 644 /dev/stdin $(TO_LIBDIR)/pkgconfig/repro.pc
	$(FILL_IN) docs/repro.1 | install -D -m 644 /dev/stdin $(TO)/share/man/man1/repro.1
	@for file in $(DOCUMENTS); do install -D -m 644 $$file $(TO)/share/doc/repro/$$file || exit 1; done
	$(if $(DESTDIR)$(AS_ROOT),,$(if $(filter /usr /usr/local,$(PREFIX)),ldconfig))

# File by file, so that whatever a user saved beside the examples stays.
uninstall:
	rm -f $(addprefix $(TO)/,bin/repro lib/repro/repro-mpi.so include/repro.h share/man/man1/repro.1)
	rm -f $(addprefix $(TO_LIBDIR)/,librepro.a librepro.so $(SONAME) pkgconfig/repro.pc)
	@rm -f $(addprefix $(TO)/share/doc/repro/,$(DOCUMENTS))
	[ ! -d $(TO)/lib/repro ] || rmdir --ignore-fail-on-non-empty $(TO)/lib/repro
	[ ! -d $(TO)/share/doc/repro ] || find $(TO)/share/doc/repro -type d -empty -delete

# The archive holds the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=repro-$(VERSION)/ -o $(BUILD)/repro-$(VERSION).tar.gz HEAD

# Each folder of tests brings its own rules.
include tests/tests.mk $(wildcard tests/*/*.mk)
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
