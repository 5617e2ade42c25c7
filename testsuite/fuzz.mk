# `make check-random` is a minute or two of differential testing, with every kind of program at each
# level of optimisation.

PACKAGES += csmith libcsmith-dev

## check-random      compare a seeded sample of random programs with plain gcc
.PHONY: check-random
check-random: all
ifeq ($(NVRTC_HEADER),)
	@echo "No CUDA Toolkit, so no simulated GPU: random programs are not tried."
else
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/fuzz/run 0 89
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/fuzz/run 0 199 --dependent
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/fuzz/run 0 99 --ordinary
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/fuzz/run 0 99 --system
	OFFLOAD_BUILD=$(BUILD) CC=$(CC) testsuite/fuzz/run 1 15 --csmith
endif
