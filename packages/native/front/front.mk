# The `rankwatch` command itself, which the build also copies to bin/.
# Static where the system has the archives: then neither an older libc nor the user's LD_PRELOAD can keep it from starting.
FRONT_LINK ?= $(shell echo 'int main(void) { return 0; }' | $(CC) -static -x c - -o /dev/null 2>/dev/null && echo -static)

all: $(OUT)/rankwatch
tidy: $(addprefix tidy/,$(FRONT))

$(OUT)/rankwatch: $(patsubst %.c,$(OBJECTS)/%.o,$(FRONT))
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(FRONT_LINK) $^ -o $@
