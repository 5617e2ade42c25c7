# Loops as people write them, against plain gcc, OpenMP and CUDA.  `make bench-shapes-programs` only
# builds: $(SHAPES_BUILD) can be copied to another machine and run there, as `./run .`.

SHAPES_BUILD := $(BUILD)/bench/shapes
SHAPES_SOURCE := testsuite/bench/shapes
SHAPES := $(basename $(notdir $(wildcard $(SHAPES_SOURCE)/*.c)))
SHAPES_WITHOUT_PRAGMA := heap_scratch_row lu_by_rows wavefront
SHAPES_PROGRAMS := $(foreach variant,plain openmp offload,$(SHAPES:%=$(SHAPES_BUILD)/%.$(variant))) \
    $(if $(NVRTC_HEADER),$(SHAPES_BUILD)/peer)
SHAPES_FLAGS := -std=gnu11 -O3 -s $(WARNINGS)

## bench-shapes      time twelve loop nests against plain gcc, OpenMP and CUDA; `bench` does too
.PHONY: bench-shapes bench-shapes-programs
bench: bench-shapes
bench-shapes bench-programs: bench-shapes-programs
bench-shapes:
	$(SHAPES_SOURCE)/run $(SHAPES_BUILD)

bench-shapes-programs: $(SHAPES_PROGRAMS)
	cp $(SHAPES_SOURCE)/run $(shell $(CC) -print-file-name=libgomp.so.1) $(SHAPES_BUILD)

$(SHAPES_PROGRAMS): $(wildcard $(SHAPES_SOURCE)/*.h) | $(SHAPES_BUILD)
$(SHAPES_BUILD):
	mkdir -p $@

$(SHAPES_WITHOUT_PRAGMA:%=$(SHAPES_BUILD)/%.offload): private SHAPES_MODE := -fplugin-arg-offload-auto

$(SHAPES_BUILD)/%.plain: $(SHAPES_SOURCE)/%.c
	@$(call say,CC)
	$(CC) $(SHAPES_FLAGS) -Wno-unknown-pragmas $< -lm -o $@
$(SHAPES_BUILD)/%.openmp: $(SHAPES_SOURCE)/%.c
	@$(call say,CC)
	$(CC) $(SHAPES_FLAGS) $(PEER_FLAGS) -fopenmp -foffload=disable $< $(PEER_LIBS) -o $@
$(SHAPES_BUILD)/%.offload: $(SHAPES_SOURCE)/%.c $(BUILD)/offload.so $(BUILD)/liboffload.a
	@$(call say,CC)
	$(CC) $(SHAPES_FLAGS) $(PEER_PLUGIN) $(SHAPES_MODE) $< -l:liboffload.a -lm -pthread -o $@

$(SHAPES_BUILD)/peer: $(SHAPES_SOURCE)/peer.cu
	@$(call say,NVCC)
	$(PEER_NVCC) --extended-lambda -cudart static -Xlinker -s,--gc-sections $< -o $@
