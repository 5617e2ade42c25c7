# `make check-races` runs the runtime under ThreadSanitizer, on the fake device of testsuite/races.

RACES := $(BUILD)/races
RACES_FLAGS := -O1 -g -fsanitize=thread -pthread
RACES_SOURCES := $(filter-out runtime/device/cuda%,$(RUNTIME_SOURCES)) testsuite/races/fake_device.c
RACES_OBJECTS := $(RACES_SOURCES:%.c=$(RACES)/%.o)
# Wide address randomisation defeats GCC 12's sanitizer.
RACES_RUN := OFFLOAD_THREADS=4 TSAN_OPTIONS=halt_on_error=1 setarch -R

.PHONY: check-races
check-races: $(RACES)/sweeps $(RACES)/sweeps.plain
	$(RACES)/sweeps.plain > $(RACES)/wanted
	set -e; for device in cpu gpu hybrid auto; do \
	    OFFLOAD_DEVICE=$$device $(RACES_RUN) $< > $(RACES)/printed; \
	    cmp $(RACES)/wanted $(RACES)/printed; \
	done

$(RACES)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) -fPIC -fvisibility=hidden $(RACES_FLAGS) -MMD -MP -c $< -o $@

# The sanitizer calls this file's hook before it is ready for instrumented code.
$(RACES)/runtime/memory/exits.o: RACES_FLAGS := -O1 -g

$(RACES)/liboffload.so: $(RACES_OBJECTS)
	$(CC) -shared $(RACES_FLAGS) $^ -o $@

$(RACES)/sweeps: testsuite/races/sweeps.c $(RACES)/testsuite/races/fake_kernel.o $(RACES)/liboffload.so $(BUILD)/offload.so
	$(CC) $(RACES_FLAGS) -fplugin=$(BUILD)/offload.so $(filter %.c %.o,$^) -L$(RACES) -Wl,-rpath,'$$ORIGIN' -loffload -o $@

$(RACES)/sweeps.plain: testsuite/races/sweeps.c
	@mkdir -p $(@D)
	$(CC) -O1 -pthread $< -o $@

-include $(RACES_OBJECTS:.o=.d)
