# Builds the plugin and the runtime into build/.  README.md lists the targets.

BUILD ?= build

# Installing uses the tools that the last build used, since sudo hides the user's PATH and variables.
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
-include $(BUILD)/tools.mk
endif

ifeq ($(origin CC),default)
CC := $(or $(LAST_CC),gcc)
endif
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1
WARNINGS := -Wall -Wextra $(WERROR)

# The CUDA Toolkit is optional.  Without it regions run on CPU threads.
CUDA_HOME ?= $(or $(LAST_CUDA_HOME),$(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),/usr/local/cuda)
NVRTC_HEADER := $(wildcard $(CUDA_HOME)/include/nvrtc.h)
CUDA_LIB := $(firstword $(wildcard $(CUDA_HOME)/lib64 $(CUDA_HOME)/lib))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/offload.so $(BUILD)/liboffload.so $(BUILD)/liboffload.a
	@printf 'LAST_%s := %s\n' CC "$$(command -v $(firstword $(CC))) $(wordlist 2,99,$(CC))" CUDA_HOME '$(CUDA_HOME)' \
	    MPICC '$(HAVE_MPI)' | sed 's/ *$$//' > $(BUILD)/tools.mk
ifeq ($(NVRTC_HEADER),)
	@echo "No CUDA Toolkit in $(CUDA_HOME): this build runs regions on CPU threads only."
endif

clean:
	rm -rf $(BUILD)

# ---- The plugin ----

PLUGIN_SOURCES := $(filter-out plugin/codegen/$(if $(NVRTC_HEADER),no_toolkit,nvrtc).cc,$(wildcard plugin/*/*.cc))
PLUGIN_OBJECTS := $(PLUGIN_SOURCES:%.cc=$(BUILD)/%.o)
GCC_PLUGINS := $(shell $(CC) -print-file-name=plugin 2>/dev/null)
PLUGIN_FLAGS = -std=gnu++17 -fPIC -fno-rtti -fno-exceptions -fvisibility-inlines-hidden -Iplugin -Iinclude \
    -isystem $(GCC_PLUGINS)/include $(if $(NVRTC_HEADER),-idirafter $(CUDA_HOME)/include)
PLUGIN_LIBS = -lisl -lz $(if $(NVRTC_HEADER),-L$(CUDA_LIB) -Xlinker -rpath=$(CUDA_LIB) -lnvrtc)

# In the order in which they depend on each other.
DEVICE_HEADERS := include/offload_launch.h plugin/device/base.cuh include/offload_tags.h \
    $(addprefix plugin/device/,complex.cuh library.cuh reduce.cuh atomic.cuh tags.cuh inner_reduction.cuh tiles.cuh array_reduction.cuh print.cuh)

GCC_VERSION := $(shell $(CC) -dumpfullversion 2>/dev/null)
PLUGIN := $(BUILD)/offload-gcc-$(GCC_VERSION).so

$(BUILD)/offload.so: plugin/loader/loader.c $(PLUGIN)
	$(CC) -std=c11 -D_GNU_SOURCE -DBUILT_FOR='"$(GCC_VERSION)"' -shared -fPIC $(WARNINGS) $(CFLAGS) $(LDFLAGS) \
	    -Wl,-soname,$(@F) $< -o $@

$(PLUGIN): $(PLUGIN_OBJECTS) plugin/exports.map
	$(CXX) -shared $(LDFLAGS) -Wl,--version-script=plugin/exports.map $(PLUGIN_OBJECTS) $(PLUGIN_LIBS) -o $@

# This file changes with the compiler or the toolkit, and then the plugin is built again.
$(BUILD)/built-for: FORCE
	@test -e $(GCC_PLUGINS)/include/gcc-plugin.h || \
	    { echo "$(CC) lacks GCC's plugin headers; on Debian or Ubuntu, 'make deps' installs them" >&2; exit 1; }
	@mkdir -p $(@D)
	@now='$(GCC_VERSION) $(GCC_PLUGINS) $(NVRTC_HEADER)'; [ "$$now" = "$$(cat $@ 2>/dev/null)" ] || echo "$$now" > $@

# GCC's headers are most of the time that each file takes, so they are compiled once.
PRECOMPILED ?= $(BUILD)/plugin/support/gcc.h
$(PRECOMPILED).gch: plugin/support/gcc.h $(BUILD)/built-for
	@mkdir -p $(@D)
	$(CXX) $(PLUGIN_FLAGS) $(WARNINGS) $(CXXFLAGS) -x c++-header $< -o $@

$(BUILD)/plugin/%.o: plugin/%.cc $(PRECOMPILED).gch
	@mkdir -p $(@D)
	$(CXX) $(PLUGIN_FLAGS) $(WARNINGS) $(CXXFLAGS) -include $(PRECOMPILED) -Wa,-I$(BUILD)/plugin -MMD -MP -c $< -o $@

$(BUILD)/plugin/codegen/cuda_source.o: $(BUILD)/plugin/device_prelude.cuh plugin/device/support.cuh
$(BUILD)/plugin/device_prelude.cuh: $(DEVICE_HEADERS)
	@mkdir -p $(@D)
	cat $^ > $@

# ---- The runtime ----

RUNTIME_SOURCES := $(filter-out runtime/ga/%,$(wildcard runtime/*/*.c))
RUNTIME_OBJECTS := $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)
RUNTIME_FLAGS := -std=c11 -D_GNU_SOURCE -pthread -Iruntime -Iinclude

$(BUILD)/runtime/%.o: runtime/%.c
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec $(WARNINGS) $(CFLAGS) $(OWN_FLAGS) \
	    -MMD -MP -c $< -o $@

# It runs between any two of the program's instructions, with only the general registers saved.
$(BUILD)/runtime/entry/trampolines.o: OWN_FLAGS := -mgeneral-regs-only -fno-sanitize=all -fno-lto -fno-profile-arcs \
    -fno-stack-protector -fno-tree-loop-distribute-patterns

# It has threads and hooks, so it is never unloaded.
$(BUILD)/liboffload.so.1: $(RUNTIME_OBJECTS)
	$(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F),-z,nodelete,-z,defs $^ -o $@

$(BUILD)/liboffload.so: $(BUILD)/liboffload.so.1
	ln -sf $(<F) $@

$(BUILD)/liboffload.a: $(RUNTIME_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

-include $(PLUGIN_OBJECTS:.o=.d) $(RUNTIME_OBJECTS:.o=.d)
include $(wildcard make/*.mk testsuite/*.mk)
