# `make deps` installs the packages that building and testing need, on Debian or Ubuntu.

PACKAGES += ccache libgmp-dev libisl-dev zlib1g-dev check pkg-config python3 python3-numpy man-db libopenmpi-dev openmpi-bin

.PHONY: deps
deps:
	@:

# Make remakes an included file first and then starts again.  So in `make deps check` the other
# goals find what was installed, with any number of jobs.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
include $(BUILD)/deps.done
$(BUILD)/deps.done: $(if $(MAKE_RESTARTS),,FORCE)
	@make/install-packages gcc g++
	@make/install-packages gcc-$$($(CC) -dumpversion)-plugin-dev $(PACKAGES)
	@mkdir -p $(@D) && touch $@
endif
