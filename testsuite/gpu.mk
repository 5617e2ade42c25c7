# `make check-gpu` runs the checks that need a real GPU.

GPU_PROGRAMS := $(addprefix $(BUILD)/gpu/,wide_indices launches_leak_nothing workload bad_kernel)
GPU_PLAIN := $(filter-out %/bad_kernel.plain,$(GPU_PROGRAMS:=.plain))

## check-gpu         run the checks that need a real GPU
.PHONY: check-gpu gpu-programs
check-gpu: gpu-programs
	OFFLOAD_BUILD=$(BUILD) testsuite/gpu/run $(BUILD)/gpu

gpu-programs: $(GPU_PROGRAMS) $(GPU_PLAIN) $(BUILD)/gpu/when_full

$(BUILD)/gpu/wide_indices $(BUILD)/gpu/wide_indices.plain: testsuite/gpu/wide_indices.c
$(BUILD)/gpu/launches_leak_nothing $(BUILD)/gpu/launches_leak_nothing.plain: testsuite/cases/threads/launches_leak_nothing.c
$(BUILD)/gpu/workload $(BUILD)/gpu/workload.plain: testsuite/faults/workload.c testsuite/faults/other_file.c
$(BUILD)/gpu/bad_kernel: testsuite/faults/bad_kernel.c
$(BUILD)/gpu/when_full: testsuite/gpu/when_full.c

$(GPU_PROGRAMS): $(BUILD)/offload.so $(BUILD)/liboffload.so
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) -O2 -pthread -fplugin=$(BUILD)/offload.so $(filter %.c,$^) -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -loffload -o $@

$(GPU_PLAIN) $(BUILD)/gpu/when_full:
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) -O3 -pthread $^ -o $@
