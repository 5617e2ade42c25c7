# `make bench-mpi` measures what docs/performance.md reports.

ifneq ($(HAVE_MPI),)
MPI_BENCH := $(BUILD)/bench/mpi
MPI_BENCH_ARCH ?= sm_90
MPI_BENCH_CC = $(MPI_COMPILER) -O2 -fplugin=$(BUILD)/offload.so -fplugin-arg-offload-arch=$(MPI_BENCH_ARCH) \
    -Iinclude $< -L$(BUILD) -Wl,-rpath,'$$ORIGIN/../..' -loffload-ga -loffload -lm -o $@

## bench-mpi         time halo exchanges and global arrays
.PHONY: bench-mpi
bench-mpi: $(addprefix $(MPI_BENCH)/,heat rates ghosts heat_cuda bus)
	cd $(MPI_BENCH) && $(CURDIR)/testsuite/bench/mpi/run

$(MPI_BENCH)/%: examples/mpi/%.c $(BUILD)/offload.so $(BUILD)/liboffload.so $(BUILD)/liboffload-ga.so
	@$(call say,CC)
	@mkdir -p $(@D)
	$(MPI_BENCH_CC)

$(MPI_BENCH)/%: testsuite/bench/mpi/%.c $(BUILD)/offload.so $(BUILD)/liboffload.so $(BUILD)/liboffload-ga.so
	@$(call say,CC)
	@mkdir -p $(@D)
	$(MPI_BENCH_CC)

$(MPI_BENCH)/%: testsuite/bench/mpi/%.cu
	@$(call say,NVCC)
	@mkdir -p $(@D)
	$(CUDA_HOME)/bin/nvcc -O3 -arch=$(MPI_BENCH_ARCH) $$($(MPICC) --showme:compile) $< \
	    $(addprefix -L,$(shell $(MPICC) --showme:libdirs)) -lmpi -o $@
endif
