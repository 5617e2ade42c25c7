# `make bench` builds the workloads with every peer that is installed, and runs them.
# `make bench-programs` only builds: $(PEERS_BUILD) can be copied to another machine and run there.

PEERS_BUILD := $(BUILD)/bench/peers
PEERS_SOURCE := testsuite/bench/peers
BENCH_ARCH ?= sm_90
# For clang's OpenMP offload, name a clang and a CUDA Toolkit that it supports.
BENCH_CLANG ?=
BENCH_CLANG_CUDA ?= $(CUDA_HOME)

WORKLOADS := triad blackscholes histogram atax jacobi2d cg gemm nbody
APPLICATIONS := heat2d fdtd multigrid kmeans

PEER_FLAGS := -O3 -march=x86-64-v3 -Iinclude
PEER_LIBS := -lm -pthread -Wl,-rpath,'$$ORIGIN'
PEER_PLUGIN := -fplugin=$(BUILD)/offload.so $(if $(NVRTC_HEADER),-fplugin-arg-offload-arch=$(BENCH_ARCH)) -L$(BUILD)
PEER_NVCC := $(CUDA_HOME)/bin/nvcc -O3 -arch=$(BENCH_ARCH)
GCC_TO_GPU := -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -foffload-options=-lm \
    -fcf-protection=none -fno-stack-protector -no-pie

HAS_GCC_OFFLOAD := $(wildcard $(dir $(shell $(CC) -print-prog-name=cc1))accel/nvptx-none/mkoffload)
PEERS := offload host $(if $(NVRTC_HEADER),cuda tuned) $(if $(HAS_GCC_OFFLOAD),omp acc) $(if $(BENCH_CLANG),clang)
PEER_PROGRAMS := $(foreach peer,$(PEERS),$(WORKLOADS:%=$(PEERS_BUILD)/%.$(peer))) \
    $(foreach build,offload host sequential,$(APPLICATIONS:%=$(PEERS_BUILD)/app-%.$(build))) \
    $(PEERS_BUILD)/rates $(if $(NVRTC_HEADER),$(PEERS_BUILD)/ceilings)
PEER_LIBRARIES := libgomp.so.1 $(if $(HAS_GCC_OFFLOAD),libgomp-plugin-nvptx.so.1)

## bench             time eight workloads against CUDA, OpenMP and OpenACC
.PHONY: bench bench-programs
bench: bench-programs
	$(PEERS_BUILD)/run

bench-programs: $(PEER_PROGRAMS)
	cp $(PEERS_SOURCE)/run $(BUILD)/liboffload.so.1 $(PEERS_BUILD)
	cp $(foreach name,$(PEER_LIBRARIES),$(shell $(CC) -print-file-name=$(name))) $(PEERS_BUILD)

$(PEER_PROGRAMS): $(wildcard $(PEERS_SOURCE)/*.h $(PEERS_SOURCE)/*.cuh $(PEERS_SOURCE)/*/data.h) | $(PEERS_BUILD)
$(filter %.offload %/rates,$(PEER_PROGRAMS)): $(BUILD)/offload.so | $(BUILD)/liboffload.so
$(PEERS_BUILD):
	mkdir -p $@

# CUDA's nbody uses rsqrtf, which C can only ask for with -ffast-math.
$(PEERS_BUILD)/nbody.offload: private PEER_FLAGS += -ffast-math
$(PEERS_BUILD)/gemm.host: private PEER_FLAGS += -DSAMPLE
$(PEERS_BUILD)/app-fdtd.%: private PEER_FLAGS += -DNMAX=3072

$(PEERS_BUILD)/%.offload: $(PEERS_SOURCE)/%/loops.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) -DVARIANT_OFFLOAD $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@
$(PEERS_BUILD)/%.host: $(PEERS_SOURCE)/%/loops.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) -DVARIANT_HOST -fopenmp -foffload=disable $< $(PEER_LIBS) -o $@
$(PEERS_BUILD)/%.omp: $(PEERS_SOURCE)/%/loops.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) -DVARIANT_OMP -fopenmp $(GCC_TO_GPU) $< $(PEER_LIBS) -o $@
$(PEERS_BUILD)/%.acc: $(PEERS_SOURCE)/%/loops.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) -DVARIANT_ACC -fopenacc $(GCC_TO_GPU) $< $(PEER_LIBS) -o $@
$(PEERS_BUILD)/%.clang: $(PEERS_SOURCE)/%/loops.c
	@$(call say,CC)
	$(BENCH_CLANG) $(PEER_FLAGS) -DVARIANT_OMP -fopenmp --offload-arch=$(BENCH_ARCH) -foffload-lto \
	    --cuda-path=$(BENCH_CLANG_CUDA) $< $(PEER_LIBS) -o $@
$(PEERS_BUILD)/%.cuda: $(PEERS_SOURCE)/%/cuda.cu
	@$(call say,NVCC)
	$(PEER_NVCC) -DVARIANT_CUDA $< -o $@
$(PEERS_BUILD)/%.tuned: $(PEERS_SOURCE)/%/cuda.cu
	@$(call say,NVCC)
	$(PEER_NVCC) -DVARIANT_CUDA -DVARIANT_TUNED $< -lcublas -o $@

$(PEERS_BUILD)/rates: $(PEERS_SOURCE)/rates.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@
$(PEERS_BUILD)/ceilings: $(PEERS_SOURCE)/ceilings.cu
	@$(call say,NVCC)
	$(PEER_NVCC) $< -lcublas -o $@

# In an application, a comment after each directive holds OpenMP's form of it.
$(PEERS_BUILD)/app-%.offload: testsuite/cases/apps/%.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@
$(PEERS_BUILD)/app-%.sequential: testsuite/cases/apps/%.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) $< $(PEER_LIBS) -o $@
$(PEERS_BUILD)/app-%.host: testsuite/cases/apps/%.c
	@$(call say,CC)
	sed -E 's|^#pragma offload.*/\* (omp .*) \*/|#pragma \1|' $< | \
	    $(CC) $(PEER_FLAGS) -fopenmp -foffload=disable -x c - $(PEER_LIBS) -o $@
