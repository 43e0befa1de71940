# Builds the native libraries into OUT. Needs a C11 compiler, and no MPI.
#   make [STRICT=1]   STRICT turns warnings into errors, which a user's newer compiler should not do
#   make test         the tests in tests/, under AddressSanitizer and UndefinedBehaviorSanitizer
#   make tidy         clang-tidy on every source

OUT ?= build/lib
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
COMPILE := $(LANGUAGE) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -pthread -MMD -MP
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
OBJECTS := build/$(if $(STRICT),strict,release)

WRITER := $(wildcard telemetry/*.c)
READER := $(wildcard telemetry/reader/*.c)
PROBE := $(wildcard probe/*.c probe/*/*.c)
TESTS := $(patsubst tests/%.c,build/tests/%,$(wildcard tests/*_test.c))
HARNESS := $(filter-out %_test.c,$(wildcard tests/*.c))

all: $(OUT)/librankwatch-probe.so $(OUT)/librankwatch-reader.so

$(OBJECTS)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) $(if $(STRICT),$(WARNINGS)) -c $< -o $@

# Thousands of one-line functions: debug information for them would only slow the build.
$(OBJECTS)/probe/mpi/%_entries.o: CFLAGS += -g0

# Before glibc 2.34, threads and dlsym were in libraries of their own. Never unloaded: MPI holds its callbacks.
$(OUT)/librankwatch-probe.so: $(patsubst %.c,$(OBJECTS)/%.o,$(PROBE) $(WRITER)) probe/exports.map
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -Wl,--version-script=probe/exports.map,-z,defs,-z,nodelete,--as-needed \
		$(filter %.o,$^) -pthread -ldl -o $@

$(OUT)/librankwatch-reader.so: $(patsubst %.c,$(OBJECTS)/%.o,$(READER))
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -Wl,-z,defs $^ -o $@

build/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(SANITIZE) $(WARNINGS) -c $< -o $@

build/sanitized/libnative.a: $(patsubst %.c,build/sanitized/%.o,$(WRITER) $(READER) $(PROBE))
	rm -f $@
	$(AR) qcs $@ $^

build/tests/%: build/sanitized/tests/%.o $(patsubst %.c,build/sanitized/%.o,$(HARNESS)) build/sanitized/libnative.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ -pthread -ldl -o $@

test: $(TESTS)
	@set -e; for test in $^; do $$test; done

tidy: $(patsubst %,tidy/%,$(WRITER) $(READER) $(PROBE) $(wildcard tests/*.c))

tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics

.PHONY: all test tidy
.SECONDARY:
-include $(shell find build -name '*.d' 2>/dev/null)
