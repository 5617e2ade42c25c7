# The core runtime.

RUNTIME_SOURCES := $(filter-out runtime/ga/%,$(wildcard runtime/*/*.c))
RUNTIME_OBJECTS := $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)
RUNTIME_FLAGS := -std=c11 -D_GNU_SOURCE -pthread -Iruntime -Iinclude

$(BUILD)/runtime/%.o: runtime/%.c
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec $(WARNINGS) $(CFLAGS) $(OWN_FLAGS) \
	    -MMD -MP -c $< -o $@

# It runs between any two of the program's instructions, with only the general registers saved.
$(BUILD)/runtime/entry/trampolines.o: OWN_FLAGS := -mgeneral-regs-only -fno-sanitize=all -fno-lto -fno-profile-arcs \
    -fno-stack-protector -fno-tree-loop-distribute-patterns

# It has threads and hooks, so it is never unloaded.
$(BUILD)/liboffload.so.1: $(RUNTIME_OBJECTS)
	@$(call say,LD)
	$(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F),-z,nodelete,-z,defs $^ -o $@

$(BUILD)/liboffload.so: $(BUILD)/liboffload.so.1
	@$(call say,LN)
	ln -sf $(<F) $@

$(BUILD)/liboffload.a: $(RUNTIME_OBJECTS)
	@$(call say,AR)
	rm -f $@
	$(AR) rcs $@ $^

-include $(RUNTIME_OBJECTS:.o=.d)
