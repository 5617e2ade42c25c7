# `make bench-chunks` measures what docs/pipeline.md reports.  `make bench-chunks-programs` only
# builds: $(CHUNKS_BUILD) can be copied to another machine and run there.

CHUNKS_BUILD := $(BUILD)/bench/chunks
CHUNKS_SOURCE := testsuite/bench/chunks

## bench-chunks      time chunks and overlap
.PHONY: bench-chunks bench-chunks-programs
bench-chunks: bench-chunks-programs
	$(CHUNKS_BUILD)/run

bench-chunks-programs: $(CHUNKS_BUILD)/loops $(CHUNKS_BUILD)/peer $(BUILD)/liboffload.so
	cp $(CHUNKS_SOURCE)/run $(BUILD)/liboffload.so.1 $(CHUNKS_BUILD)

$(CHUNKS_BUILD)/loops: $(CHUNKS_SOURCE)/loops.c $(BUILD)/offload.so | $(BUILD)/liboffload.so
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(PEER_FLAGS) $(WARNINGS) $(PEER_PLUGIN) $< -loffload $(PEER_LIBS) -o $@

$(CHUNKS_BUILD)/peer: $(CHUNKS_SOURCE)/peer.cu
	@$(call say,NVCC)
	@mkdir -p $(@D)
	$(PEER_NVCC) $< -o $@
