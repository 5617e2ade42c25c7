# liboffload-ga, the only part that is linked with MPI.

# The guards are tested with both.  Open MPI has the higher priority, so `mpicc` stays what it was.
PACKAGES += libmpich-dev mpich

# What the comparison with Global Arrays links with.
PACKAGES += libglobalarrays-dev libarmci-mpi-dev libscalapack-openmpi-dev liblapack-dev

MPICC ?= $(or $(LAST_MPICC),mpicc)
HAVE_MPI := $(shell command -v $(MPICC))
MPI_COMPILER = OMPI_CC=$(CC) MPICH_CC=$(CC) $(MPICC)

ifeq ($(HAVE_MPI),)
.PHONY: no-mpi
all: no-mpi
no-mpi:
	@echo "No $(MPICC): this build has no liboffload-ga."
else
GA_SOURCES := $(wildcard runtime/ga/*.c)
GA_OBJECTS := $(GA_SOURCES:%.c=$(BUILD)/%.o)

all: $(BUILD)/liboffload-ga.so $(BUILD)/liboffload-ga.a

$(GA_OBJECTS): $(BUILD)/%.o: %.c
	@$(call say,CC)
	@mkdir -p $(@D)
	$(MPI_COMPILER) $(RUNTIME_FLAGS) -fopenmp-simd -fPIC -fvisibility=hidden $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The core does not export its helpers for messages and allocation, so this has its own copy.
$(BUILD)/liboffload-ga.so.1: $(GA_OBJECTS) $(BUILD)/runtime/base/message.o $(BUILD)/liboffload.so.1
	@$(call say,LD)
	$(MPI_COMPILER) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F),-z,defs,-rpath,'$$ORIGIN' $^ -o $@

$(BUILD)/liboffload-ga.so: $(BUILD)/liboffload-ga.so.1
	@$(call say,LN)
	ln -sf $(<F) $@

$(BUILD)/liboffload-ga.a: $(GA_OBJECTS) $(BUILD)/runtime/base/message.o
	@$(call say,AR)
	rm -f $@
	$(AR) rcs $@ $^

-include $(GA_OBJECTS:.o=.d)
endif
