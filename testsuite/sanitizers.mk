# `make check-sanitizers` builds the runtime under AddressSanitizer with UndefinedBehaviorSanitizer,
# and under ThreadSanitizer.  With each it runs the unit suites and threaded cases on the simulated GPU.
# TESTS picks others.

SANITIZER_FLAGS_address := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZER_FLAGS_thread := -O1 -g -fsanitize=thread

# Wide address randomisation defeats GCC 12's sanitizers.
SANITIZER_RUN := TSAN_OPTIONS=halt_on_error=1:suppressions=testsuite/sim/thread_sanitizer.supp setarch -R

SANITIZER_CHECKS := check-address-sanitizer check-thread-sanitizer
## check-sanitizers  run the unit suites and threaded cases under ASan, UBSan and TSan
.PHONY: check-sanitizers $(SANITIZER_CHECKS)
check-sanitizers: $(SANITIZER_CHECKS)

# The unit suites link with the shared library here, so that the sanitizer's malloc comes first.
$(SANITIZER_CHECKS): check-%-sanitizer: all
	@mkdir -p $(BUILD)/$* && ln -sf ../offload.so $(if $(NVRTC_HEADER),../sim) $(BUILD)/$*
	@$(MAKE) -s BUILD=$(BUILD)/$* CFLAGS='$(SANITIZER_FLAGS_$*) -fvisibility=default' \
	    UNIT_RUNTIME=$(BUILD)/$*/liboffload.so $(BUILD)/$*/liboffload.so test-programs
	OFFLOAD_BUILD=$(BUILD)/$* CC=$(CC) $(SANITIZER_RUN) testsuite/run --verbose --flags='$(SANITIZER_FLAGS_$*)' \
	    $(or $(TESTS),testsuite/unit testsuite/cases/threads)

# ThreadSanitizer calls these files' hooks before it is ready for instrumented code.
$(BUILD)/runtime/memory/exits.o $(BUILD)/runtime/entry/handlers.o: override CFLAGS += -fno-sanitize=thread
