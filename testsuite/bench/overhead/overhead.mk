# `make overhead`: what guards, launches and the allocator's hooks cost, against plain gcc.

OVERHEAD := $(BUILD)/overhead
OVERHEAD_SOURCE := testsuite/bench/overhead
OVERHEAD_PROGRAMS := $(foreach name,arrays-O2 arrays-O3 pointers-O2 row_tables-O2 short_loops-O2 launches-O2 allocations-O2,\
    $(OVERHEAD)/$(name).plain $(OVERHEAD)/$(name).guarded)

## overhead          time guards, launches and the allocator's hooks
.PHONY: overhead overhead-programs
overhead: overhead-programs
	$(OVERHEAD_SOURCE)/compare $(OVERHEAD)

overhead-programs: $(OVERHEAD_PROGRAMS)

# What code with no pragma pays, in run time, compile time and size.  The check is of the size.
## ratios            measure what code with no region pays
## check-size        hold the size of such code to its limit
.PHONY: ratios check-size
ratios check-size: all
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) $(OVERHEAD_SOURCE)/ratios $(if $(filter check-size,$@),--check)

# A stem such as arrays-O3 names the source and the level.  Loops are aligned in both builds, since
# where one happens to lie changes its time by more than a guard does.
OVERHEAD_COMPILE = mkdir -p $(@D) && $(CC) $(WARNINGS) -falign-loops=64 $(OVERHEAD_SOURCE)/$(subst -,.c -,$*) -o $@

$(OVERHEAD)/%.plain: $(wildcard $(OVERHEAD_SOURCE)/*.[ch])
	@$(call say,CC)
	$(OVERHEAD_COMPILE) -Wno-unknown-pragmas -isystem $(CUDA_HOME)/include -L$(CUDA_LIB)/stubs -Wl,--as-needed -lcuda

$(OVERHEAD)/%.guarded: $(wildcard $(OVERHEAD_SOURCE)/*.[ch]) $(BUILD)/offload.so $(BUILD)/liboffload.so
	@$(call say,CC)
	$(OVERHEAD_COMPILE) -fplugin=$(BUILD)/offload.so -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -loffload
