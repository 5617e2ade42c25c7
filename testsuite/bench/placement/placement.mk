# `make bench-placement` measures what docs/performance.md reports of placement.  `make bench-placement-programs`
# only builds: $(PLACEMENT_BUILD) can be copied to another machine and run there.

PLACEMENT_BUILD := $(BUILD)/bench/placement
PLACEMENT_SOURCE := testsuite/bench/placement
PLACEMENT_APPS := $(basename $(notdir $(wildcard testsuite/cases/apps/*.c)))
PLACEMENT_PEERS := $(foreach peer,offload host,$(WORKLOADS:%=$(PEERS_BUILD)/%.$(peer)))
PLACEMENT_PROGRAMS := $(addprefix $(PLACEMENT_BUILD)/,loops.offload loops.host shortcuts.offload \
    $(foreach build,offload plain,$(PLACEMENT_APPS:%=app-%.$(build))))

## bench-placement   time the choice between CPU and GPU
.PHONY: bench-placement bench-placement-programs
bench-placement: bench-placement-programs
	$(PLACEMENT_BUILD)/run

bench-placement-programs: $(PLACEMENT_PROGRAMS) $(PLACEMENT_PEERS)
	cp $(PLACEMENT_PEERS) $(PLACEMENT_SOURCE)/run $(BUILD)/liboffload.so.1 $(PLACEMENT_BUILD)

$(PLACEMENT_PROGRAMS): | $(PLACEMENT_BUILD)
$(filter %.offload,$(PLACEMENT_PROGRAMS)): $(BUILD)/offload.so | $(BUILD)/liboffload.so
$(PLACEMENT_BUILD):
	mkdir -p $@

$(PLACEMENT_BUILD)/%.offload: $(PLACEMENT_SOURCE)/%.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) $(WARNINGS) $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@
$(PLACEMENT_BUILD)/loops.host: $(PLACEMENT_SOURCE)/loops.c
	@$(call say,CC)
	$(CC) $(PEER_FLAGS) $(WARNINGS) -fopenmp -foffload=disable $< $(PEER_LIBS) -o $@

$(PLACEMENT_BUILD)/app-%.offload: testsuite/cases/apps/%.c
	@$(call say,CC)
	$(CC) -O2 -Iinclude $(PEER_PLUGIN) $< $(wildcard $(<:.c=)/*.c) -loffload $(PEER_LIBS) -o $@
$(PLACEMENT_BUILD)/app-%.plain: testsuite/cases/apps/%.c
	@$(call say,CC)
	$(CC) -O2 -Iinclude $< $(wildcard $(<:.c=)/*.c) $(PEER_LIBS) -o $@
