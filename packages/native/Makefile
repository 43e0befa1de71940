# Builds the native libraries and the benchmark rank into OUT. Needs a C11 compiler, and no MPI.
#   make [STRICT=1]   STRICT turns warnings into errors, which a user's newer compiler should not do
#   make test         the tests in tests/, under ASan and UBSan, and the threaded ones under ThreadSanitizer too
#   make probes       the probe under ASan and UBSan, and under ThreadSanitizer, for the system tests
#   make fuzz         the targets in tests/fuzz/, under clang's libFuzzer, for up to FUZZ_RUNS inputs each; or fuzz/NAME
#   make tidy         clang-tidy on every source

OUT ?= build/lib
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
COMPILE := $(LANGUAGE) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -pthread -MMD -MP
# A report needs only lines, and describing variables takes much of the time to compile.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# Installing libfabric's headers changes no file that make knows of, so it changes the folder instead.
OFI := $(shell $(CC) -E -include rdma/fabric.h -x c /dev/null >/dev/null 2>&1 && echo -ofi)
OBJECTS := build/$(if $(STRICT),strict,release)$(OFI)

WRITER := $(wildcard telemetry/*.c)
READER := $(wildcard telemetry/reader/*.c)
SAMPLING := $(wildcard telemetry/sampling/*.c)
HOST := $(wildcard host/*.c) $(SAMPLING)
HELPER := $(wildcard host/helper/*.c)
FIRST_STAGE := $(wildcard probe/preload/*.c) probe/elf/object.c
PROBE := $(filter-out probe/preload/%,$(wildcard probe/*.c probe/*/*.c))
TRANSPORT := $(wildcard transport/*.c transport/*/*.c)
BENCH := $(wildcard bench/*.c)
CORE_ENGINE := $(wildcard bench/core/*.c)
FRONT := $(wildcard front/*.c)
MPI_ENGINE := $(wildcard bench/mpi/*.c)
TESTS := $(patsubst tests/%.c,build/tests/%,$(wildcard tests/*_test.c))
THREAD_TESTS := $(patsubst tests/%.c,build/threads/%,$(wildcard tests/*threads_test.c))
HARNESS := $(filter-out %_test.c,$(wildcard tests/*.c))
FUZZERS := $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))
FUZZ_RUNS ?= 50000

# The loader prints an error for a preloaded library of the wrong word size. So LD_PRELOAD names a folder by
# $PLATFORM, and where a 32-bit program looks there is an empty library. These are all of glibc's values on x86.
EMPTY_LIBRARY := $(CC) -m32 -shared -nostdlib -x c /dev/null
ifeq ($(shell $(CC) -dumpmachine | grep -q ^x86_64 && $(EMPTY_LIBRARY) -o /dev/null 2>/dev/null && echo yes),yes)
COPIES_64 := $(patsubst %,$(OUT)/%/librankwatch-probe.so,x86_64 haswell xeon_phi)
COPIES_32 := $(patsubst %,$(OUT)/%/librankwatch-probe.so,i686 i586 i486 i386)
endif
PLATFORM_COPIES := $(COPIES_64) $(COPIES_32)

# The benchmarks' source goes along, to be built with the site's mpicc when it is first wanted.
all: $(OUT)/librankwatch-probe.so $(OUT)/librankwatch-probe-stage2.so $(PLATFORM_COPIES) \
	$(OUT)/librankwatch-reader.so $(OUT)/librankwatch-host.so $(OUT)/rankwatch-helper $(OUT)/rankwatch-test-job \
	$(OUT)/rankwatch-bench \
	$(OUT)/rankwatch-providers $(addprefix $(OUT)/source/,$(BENCH) $(MPI_ENGINE) $(wildcard bench/*.h))

$(OBJECTS)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) $(if $(STRICT),$(WARNINGS)) -c $< -o $@

# The first stage may need nothing of any libc that probe/preload/libc.h does not list.
$(OBJECTS)/first/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) $(if $(STRICT),$(WARNINGS)) -include probe/preload/libc.h -fno-builtin \
		-fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE -c $< -o $@

# Its instructions are counted: pairing small stores into vectors takes more than it saves.
$(OBJECTS)/probe/mpi/frequent.o: COMPILE += -fno-tree-slp-vectorize -fno-stack-protector

# Pairing the core's small stores into vectors makes them wait on each other: see transport/processor.h.
$(OBJECTS)/transport/%.o: COMPILE += -fno-tree-slp-vectorize

$(OUT)/librankwatch-probe.so: $(patsubst %.c,$(OBJECTS)/first/%.o,$(FIRST_STAGE))
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -Wl,--hash-style=both $^ -lgcc -o $@

$(COPIES_64): $(OUT)/librankwatch-probe.so
	@mkdir -p $(@D)
	cp $< $@

$(COPIES_32): Makefile
	@mkdir -p $(@D)
	$(EMPTY_LIBRARY) -o $@

# Before glibc 2.34, threads and dladdr were in libraries of their own. Bound at once, so that its own calls never
# reach its own wrappers, and take no stack to resolve.
SECOND_STAGE := -shared -Wl,-z,now,--as-needed
$(OUT)/librankwatch-probe-stage2.so: $(patsubst %.c,$(OBJECTS)/%.o,$(PROBE) $(WRITER))
	@mkdir -p $(@D)
	$(CC) $(SECOND_STAGE) $(LDFLAGS) -Wl,-z,defs $^ -pthread -ldl -o $@

$(OUT)/librankwatch-reader.so: $(patsubst %.c,$(OBJECTS)/%.o,$(READER))
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -Wl,-z,defs $^ -o $@

$(OUT)/librankwatch-host.so: $(patsubst %.c,$(OBJECTS)/%.o,$(HOST) telemetry/reader/json.c)
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) -Wl,-z,defs,-z,nodelete $^ -pthread -lrt -o $@

$(OUT)/rankwatch-helper: $(patsubst %.c,$(OBJECTS)/%.o,$(HELPER) host/channel.c host/deaths.c host/segment_check.c)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -pthread -o $@

$(OUT)/rankwatch-test-job: $(OBJECTS)/host/test_job/main.o
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -o $@

$(OUT)/rankwatch-bench: $(patsubst %.c,$(OBJECTS)/%.o,$(BENCH) $(CORE_ENGINE) $(TRANSPORT) $(WRITER))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -pthread -ldl -o $@

$(OUT)/rankwatch-providers: $(patsubst %.c,$(OBJECTS)/%.o,bench/providers/providers.c transport/ofi/provider.c \
	transport/status.c)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -ldl -o $@

$(OUT)/source/%: %
	@mkdir -p $(@D)
	cp $< $@

build/rankwatch-limits: $(OBJECTS)/bench/limits/limits.o
	$(CC) $(LDFLAGS) $^ -o $@

build/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(SANITIZE) $(WARNINGS) -c $< -o $@

build/sanitized/libnative.a: $(patsubst %.c,build/sanitized/%.o,$(WRITER) $(READER) $(TRANSPORT) $(HARNESS) \
	$(SAMPLING) host/sampler.c host/waking.c bench/buffer.c bench/report.c)
	rm -f $@
	$(AR) qcs $@ $^

build/tests/%: build/sanitized/tests/%.o build/sanitized/libnative.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ -pthread -ldl -o $@

# The fences that ThreadSanitizer warns of order the segment for the agent, which is another process.
build/threads/%: tests/%.c $(HARNESS) $(TRANSPORT) $(WRITER) $(READER) $(SAMPLING) host/sampler.c host/waking.c \
	$(wildcard */*.h transport/*/*.h telemetry/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O1 -g1 -fsanitize=thread -w $(filter %.c,$^) -pthread -ldl -o $@

# Apart from the tests' objects, since both may be built at once.
build/asan/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(SANITIZE) -w -c $< -o $@

# Checks of the call's own variables keep them in memory, and the copies then take a minute to compile.
build/asan/probe/mpi/frequent.o: SANITIZE += -O2 -fno-sanitize=null,alignment,object-size,pointer-overflow \
	-fno-sanitize-address-use-after-scope

build/tsan/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -O1 -g1 -fsanitize=thread -w -c $< -o $@

# The program brings the sanitizer's runtime. The first stage runs before that is ready, and so stays as it is.
build/%/librankwatch-probe.so: $(OUT)/librankwatch-probe.so
	@mkdir -p $(@D)
	cp $< $@

build/asan/librankwatch-probe-stage2.so: $(patsubst %.c,build/asan/%.o,$(PROBE) $(WRITER))
	$(CC) $(SECOND_STAGE) $^ -pthread -ldl -o $@

build/tsan/librankwatch-probe-stage2.so: $(patsubst %.c,build/tsan/%.o,$(PROBE) $(WRITER))
	$(CC) $(SECOND_STAGE) $^ -pthread -ldl -o $@

probes: $(foreach kind,asan tsan,build/$(kind)/librankwatch-probe.so build/$(kind)/librankwatch-probe-stage2.so)

# Older sanitizers cannot map their shadow memory under the address randomisation of newer kernels.
FIXED_ADDRESSES := $(shell setarch -R true 2>/dev/null && echo setarch -R)

test: $(TESTS) $(THREAD_TESTS)
	@set -e; for test in $^; do $(FIXED_ADDRESSES) $$test; done

build/fuzzed/%.o: %.c Makefile
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(WARNINGS) -MMD -MP $(SANITIZE) -fsanitize=fuzzer-no-link -c $< -o $@

# As an archive, since a target may include a file whose insides it needs.
build/fuzzed/libnative.a: $(patsubst %.c,build/fuzzed/%.o,$(TRANSPORT) $(WRITER) $(READER) $(SAMPLING) \
	$(filter-out %/main.c,$(HELPER)) host/channel.c host/deaths.c host/segment_check.c)
	rm -f $@
	$(AR) qcs $@ $^

build/fuzz/%: build/fuzzed/tests/fuzz/%.o build/fuzzed/libnative.a
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer $^ -pthread -ldl -o $@

fuzz: $(FUZZERS:build/%=%)

# Those that read 2 MiB, wait for another thread or fork get fewer inputs.
RUNS_DIVISOR := 1
fuzz/channel: RUNS_DIVISOR := 5
fuzz/segment fuzz/listener: RUNS_DIVISOR := 20
fuzz/inspector: RUNS_DIVISOR := 100
# An inspector searches /proc, where it must find no process but the fuzzer, and passes over root's.
fuzz/inspector: APART := unshare --map-user=1 --map-group=1 --pid --fork --kill-child --mount-proc
# Printing the name of a newly reached function would open descriptors, which some targets count.
fuzz/%: build/fuzz/%
	@if ! $(APART) true; then echo "$<: skipped, since it needs namespaces"; [ "$$CI" != true ]; exit; fi; \
	runs=$$(($(FUZZ_RUNS) / $(RUNS_DIVISOR))); \
	$(APART) $(FIXED_ADDRESSES) $< -seed=1 -print_funcs=0 -runs=$$runs -artifact_prefix=build/fuzz/ 2>$<.log || \
		{ tail -n 60 $<.log; exit 1; }; \
	echo "$<: $$runs inputs, no fault"

# Which file defines and uses which name, for the check that no files use each other in a cycle.
LINKED := $(patsubst %.c,%.o,$(WRITER) $(READER) $(HOST) $(HELPER) $(PROBE) $(FRONT) $(TRANSPORT) $(BENCH) $(CORE_ENGINE) \
	$(addprefix first/,$(wildcard probe/preload/*.c)))
build/symbols: $(addprefix $(OBJECTS)/,$(LINKED))
	cd $(OBJECTS) && nm --extern-only --portability --print-file-name $(LINKED) >../symbols

tidy: $(patsubst %,tidy/%,$(WRITER) $(READER) $(HOST) $(HELPER) $(PROBE) $(wildcard probe/preload/*.c) $(TRANSPORT) $(wildcard host/test_job/*.c bench/*.c bench/*/*.c tests/*.c tests/*/*.c))

tidy/bench/mpi/%: LANGUAGE += $(patsubst -I%,-isystem%,$(filter -I%,$(shell mpicc.mpich -show)))
# The analyser cannot read the table of calls, and so follows every row through every copy.
tidy/probe/mpi/frequent.c: TIDY := --checks=-clang-analyzer-*
# The analyser visits new blocks first, and spends the rest of its budget for a function on other ways to reach them.
# Its own default is 225000, which takes four times as long.
TIDY_NODES ?= 25000
tidy/%:
	@clang-tidy --quiet $(TIDY) $* -- $(LANGUAGE) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

.PHONY: all test probes fuzz tidy build/symbols
.SECONDARY:
-include $(shell find build -name '*.d' 2>/dev/null)
include front/front.mk
