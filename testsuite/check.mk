# The tests and the linters.

UNIT_TESTS := $(if $(NVRTC_HEADER),$(patsubst testsuite/unit/%.c,$(BUILD)/unit/%,$(wildcard testsuite/unit/*_test.c)))

## check             run every test that needs no GPU
.PHONY: check test-programs
check: all test-programs
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/run

test-programs: $(UNIT_TESTS)

UNIT_RUNTIME ?= $(RUNTIME_OBJECTS)
$(BUILD)/unit/%: testsuite/unit/%.c testsuite/unit/unit.h $(UNIT_RUNTIME) $(BUILD)/sim/libcuda.so.1
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(WARNINGS) $(CFLAGS) $< $(UNIT_RUNTIME) -Wl,-rpath,'$$ORIGIN/..:$$ORIGIN/../sim',--no-as-needed \
	    $(BUILD)/sim/libcuda.so.1 $$(pkg-config --cflags --libs check) -o $@
