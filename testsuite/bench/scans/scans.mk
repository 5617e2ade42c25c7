# Scan and compaction against CUB.

SCANS_BUILD := $(BUILD)/bench/scans
SCANS_SOURCE := testsuite/bench/scans

## bench-scans       time a scan and a compaction against CUB; `bench` does too
.PHONY: bench-scans
bench: bench-scans
bench-scans bench-programs: $(SCANS_BUILD)/loops $(SCANS_BUILD)/peer
bench-scans:
	$(SCANS_SOURCE)/run $(SCANS_BUILD)

$(SCANS_BUILD)/loops: $(SCANS_SOURCE)/loops.c $(SCANS_SOURCE)/workload.h $(BUILD)/offload.so $(BUILD)/liboffload.a
	@mkdir -p $(@D)
	$(CC) -O3 $(WARNINGS) $(PEER_PLUGIN) $< -l:liboffload.a -lm -pthread -o $@

$(SCANS_BUILD)/peer: $(SCANS_SOURCE)/peer.cu $(SCANS_SOURCE)/workload.h
	@mkdir -p $(@D)
	$(PEER_NVCC) $< -o $@
