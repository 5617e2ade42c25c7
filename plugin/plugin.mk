# The plugin, and the loader that picks it by the release of GCC.

PLUGIN_SOURCES := $(filter-out plugin/codegen/$(if $(NVRTC_HEADER),no_toolkit,nvrtc).cc,$(wildcard plugin/*/*.cc))
PLUGIN_OBJECTS := $(PLUGIN_SOURCES:%.cc=$(BUILD)/%.o)
GCC_PLUGINS := $(shell $(CC) -print-file-name=plugin 2>/dev/null)
PLUGIN_FLAGS = -std=gnu++17 -fPIC -fno-rtti -fno-exceptions -fvisibility-inlines-hidden -Iplugin -Iinclude \
    -isystem $(GCC_PLUGINS)/include $(if $(NVRTC_HEADER),-idirafter $(CUDA_HOME)/include)
PLUGIN_LIBS = -lisl -lz $(if $(NVRTC_HEADER),-L$(CUDA_LIB) -Xlinker -rpath=$(CUDA_LIB) -lnvrtc)

# In the order in which they depend on each other.
DEVICE_HEADERS := include/offload_launch.h plugin/device/base.cuh include/offload_tags.h \
    $(addprefix plugin/device/,complex.cuh library.cuh errors.cuh primitives.cuh arena.cuh reduce.cuh host_arithmetic.cuh formula.cuh scratch.cuh scan.cuh groups.cuh atomic.cuh tags.cuh inner_reduction.cuh tiles.cuh array_reduction.cuh print.cuh)

GCC_VERSION := $(shell $(CC) -dumpfullversion 2>/dev/null)
PLUGIN := $(BUILD)/offload-gcc-$(GCC_VERSION).so

$(BUILD)/offload.so: plugin/loader/loader.c $(PLUGIN)
	@$(call say,CC)
	$(CC) -std=c11 -D_GNU_SOURCE -DBUILT_FOR='"$(GCC_VERSION)"' -shared -fPIC $(WARNINGS) $(CFLAGS) $(LDFLAGS) \
	    -Wl,-soname,$(@F) $< -o $@

$(PLUGIN): $(PLUGIN_OBJECTS) plugin/exports.map
	@$(call say,LD)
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
	@$(call say,CXX)
	@mkdir -p $(@D)
	$(CXX) $(PLUGIN_FLAGS) $(WARNINGS) $(CXXFLAGS) -x c++-header $< -o $@

$(BUILD)/plugin/%.o: plugin/%.cc $(PRECOMPILED).gch
	@$(call say,CXX)
	@mkdir -p $(@D)
	$(CXX) $(PLUGIN_FLAGS) $(WARNINGS) $(CXXFLAGS) -include $(PRECOMPILED) -Wa,-I$(BUILD)/plugin -MMD -MP -c $< -o $@

$(BUILD)/plugin/codegen/cuda_source.o: $(BUILD)/plugin/device_prelude.cuh plugin/device/support.cuh
$(BUILD)/plugin/device_prelude.cuh: $(DEVICE_HEADERS)
	@$(call say,GEN)
	@mkdir -p $(@D)
	cat $^ > $@

-include $(PLUGIN_OBJECTS:.o=.d)
