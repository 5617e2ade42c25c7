# `make bench-checks` measures what docs/checks.md reports.  `make bench-checks-programs` only
# builds: $(CHECKS_BUILD) can be copied to another machine and run there.

CHECKS_BUILD := $(BUILD)/bench/checks
CHECKS_SOURCE := testsuite/bench/checks

## bench-checks      time the inspector and speculation
.PHONY: bench-checks bench-checks-programs
bench-checks: bench-checks-programs
	$(CHECKS_BUILD)/run

bench-checks-programs: $(addprefix $(CHECKS_BUILD)/,checked independent plain) $(BUILD)/liboffload.so
	cp $(CHECKS_SOURCE)/run $(BUILD)/liboffload.so.1 $(CHECKS_BUILD)

$(CHECKS_BUILD)/independent: private PEER_FLAGS += -DINDEPENDENT
$(CHECKS_BUILD)/checked $(CHECKS_BUILD)/independent: $(CHECKS_SOURCE)/loops.c $(BUILD)/offload.so | $(BUILD)/liboffload.so
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(PEER_FLAGS) $(WARNINGS) $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@

$(CHECKS_BUILD)/plain: $(CHECKS_SOURCE)/loops.c
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(PEER_FLAGS) $< -o $@
