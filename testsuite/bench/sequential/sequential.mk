# Sequential programs, built by plain gcc and in auto mode.  The folder can run on another machine.

SEQUENTIAL := $(BUILD)/sequential
SEQUENTIAL_KERNELS := $(basename $(notdir $(wildcard testsuite/bench/sequential/*.c)))
SEQUENTIAL_OTHERS := $(basename $(notdir $(wildcard testsuite/bench/sequential/others/*.c)))
SEQUENTIAL_ARCH ?= sm_90
SEQUENTIAL_PLAIN = $(CC) -O3 -Wno-unknown-pragmas $(SEQUENTIAL_DEFINES)
SEQUENTIAL_AUTO = $(SEQUENTIAL_PLAIN) -fplugin=$(BUILD)/offload.so -fplugin-arg-offload-auto \
    -fplugin-arg-offload-arch=$(SEQUENTIAL_ARCH) -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..'

## bench-sequential  time programs with no pragma
## bench-compile-time time the compiler
.PHONY: sequential sequential-others sequential-apps bench-sequential bench-compile-time
sequential: $(foreach name,$(SEQUENTIAL_KERNELS),$(SEQUENTIAL)/kernels/$(name).plain $(SEQUENTIAL)/kernels/$(name).auto)
sequential-others: $(foreach name,$(SEQUENTIAL_OTHERS),$(SEQUENTIAL)/others/$(name).plain $(SEQUENTIAL)/others/$(name).auto)
sequential-apps: $(foreach name,heat2d cg nbody fdtd multigrid,$(SEQUENTIAL)/apps/$(name).plain $(SEQUENTIAL)/apps/$(name).auto)
sequential sequential-others sequential-apps: $(SEQUENTIAL)/liboffload.so.1

bench-sequential: sequential
	testsuite/bench/sequential/run $(SEQUENTIAL)/kernels

bench-compile-time: all
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/bench/compile_time examples/*.c testsuite/cases/apps/*.c

$(SEQUENTIAL)/liboffload.so.1: $(BUILD)/liboffload.so.1
	@$(call say,COPY)
	install -D -t $(@D) $< testsuite/bench/sequential/run

# $(1) is a folder of programs, and $(2) that of their sources.
define SEQUENTIAL_RULES
$(SEQUENTIAL)/$(1)/%.plain: $(2)/%.c testsuite/bench/sequential/kernel.h
	@$$(call say,CC)
	@mkdir -p $$(@D)
	$$(SEQUENTIAL_PLAIN) $$< -lm -o $$@

$(SEQUENTIAL)/$(1)/%.auto: $(2)/%.c testsuite/bench/sequential/kernel.h $(BUILD)/offload.so | $(BUILD)/liboffload.so
	@$$(call say,CC)
	@mkdir -p $$(@D)
	$$(SEQUENTIAL_AUTO) $$< -loffload -lm -o $$@
endef
$(eval $(call SEQUENTIAL_RULES,kernels,testsuite/bench/sequential))
$(eval $(call SEQUENTIAL_RULES,others,testsuite/bench/sequential/others))

# The applications of the tests, less their directives.
$(SEQUENTIAL)/apps/fdtd.%: SEQUENTIAL_DEFINES := -DNMAX=2048

$(SEQUENTIAL)/apps/%.plain: testsuite/cases/apps/%.c
	@$(call say,CC)
	@mkdir -p $(@D)/$*
	for file in $< $(wildcard $(<:.c=)/*); do sed '/^#pragma offload/d' $$file > $(@D)/$${file#$(<D)/}; done
	$(SEQUENTIAL_PLAIN) $(patsubst $(<D)/%,$(@D)/%,$< $(wildcard $(<:.c=)/*.c)) -lm -o $@

$(SEQUENTIAL)/apps/%.auto: testsuite/cases/apps/%.c $(SEQUENTIAL)/apps/%.plain $(BUILD)/offload.so | $(BUILD)/liboffload.so
	@$(call say,CC)
	$(SEQUENTIAL_AUTO) $(patsubst $(<D)/%,$(@D)/%,$< $(wildcard $(<:.c=)/*.c)) -loffload -lm -o $@
