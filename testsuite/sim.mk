# The simulated GPU.  It needs the CUDA Toolkit, for the driver's header and for ptxas.

ifneq ($(NVRTC_HEADER),)
SIM_SOURCES := $(wildcard testsuite/sim/*.c)
SIM_FLAGS := -std=c11 -D_GNU_SOURCE -pthread -isystem $(CUDA_HOME)/include

all: $(BUILD)/sim/libcuda.so.1

# simkernels builds again whatever is older than this, so it depends on the device code too.
$(BUILD)/sim/libcuda.so.1: $(SIM_SOURCES) include/offload_launch.h \
    $(wildcard testsuite/sim/*.h testsuite/sim/*.hh plugin/device/*)
	@$(call say,CC)
	@mkdir -p $(@D)
	ln -sf $(CUDA_HOME)/bin/ptxas $(@D)/ptxas
	$(CC) $(SIM_FLAGS) -shared -fPIC -fvisibility=hidden -fcf-protection=none $(WARNINGS) -O2 -g \
	    -Wl,-soname,$(@F) $(SIM_SOURCES) -o $@
endif
