# Builds the plugin and the runtime into build/.  `make help` lists the targets.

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

# A build prints one short line for each file, or with V=1 its commands.
ifneq ($(V),1)
.SILENT:
say = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-5s %s\n' $1 '$@')
endif

## all               build the plugin and the runtime; V=1 shows the commands
## clean             remove all that was built
.PHONY: all clean help FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/offload.so $(BUILD)/liboffload.so $(BUILD)/liboffload.a
	@printf 'LAST_%s := %s\n' CC "$$(command -v $(firstword $(CC))) $(wordlist 2,99,$(CC))" CUDA_HOME '$(CUDA_HOME)' \
	    MPICC '$(HAVE_MPI)' | sed 's/ *$$//' > $(BUILD)/tools.mk
ifeq ($(NVRTC_HEADER),)
	@echo "No CUDA Toolkit in $(CUDA_HOME): this build runs regions on CPU threads only."
endif

clean:
	rm -rf $(BUILD)

help:
	@sed -n 's/^## /  /p' $(filter-out %.d,$(MAKEFILE_LIST))

include plugin/plugin.mk runtime/runtime.mk runtime/ga/ga.mk

# ---- Dependencies ----

PACKAGES += ccache gdb gfortran cmake meson ninja-build libgmp-dev libisl-dev zlib1g-dev check pkg-config python3 python3-numpy man-db libopenmpi-dev openmpi-bin

## deps              install the packages that building and testing need, on Debian or Ubuntu
.PHONY: deps
deps:
	@:

# Make remakes an included file first and then starts again.  So in `make deps check` the other
# goals find what was installed, with any number of jobs.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
include $(BUILD)/deps.done
$(BUILD)/deps.done: $(if $(MAKE_RESTARTS),,FORCE)
	@.ci/install-packages gcc g++
	@.ci/install-packages gcc-$$($(CC) -dumpversion)-plugin-dev $(PACKAGES)
	@mkdir -p $(@D) && touch $@
endif

# ---- Installing, and the source tarball ----

VERSION := $(shell sed -n 's/.*define OFFLOAD_VERSION "\(.*\)"/\1/p' include/offload.h)
PREFIX ?= /usr/local

# In the shell's quotes, so that a folder may have any name.
quote = '$(subst ','\'',$1)'
TO := $(call quote,$(DESTDIR)$(PREFIX))

# Only a system install touches anything outside PREFIX: it puts a link in GCC's plugin folder, for
# -fplugin=offload, and refreshes the dynamic loader's cache, for -fplugin=offload.so.
IS_SYSTEM := $(filter /usr /usr/ /usr/local /usr/local/,$(PREFIX))
GCC_LINK = $(call quote,$(DESTDIR)$(GCC_PLUGINS)/offload.so)
REFRESH := $(if $(IS_SYSTEM),$(if $(DESTDIR),,ldconfig))

# The cache takes only files called lib*, and lists each under its SONAME.
LOADER := liboffload-plugin.so
LIBRARIES = liboffload $(if $(HAVE_MPI),liboffload-ga)
HEADERS = offload.h offload.f03 $(if $(HAVE_MPI),offload_ga.h)

# Each is a pkg-config package too.  The last two need GCC's flag of the same name.
SWITCHES := report auto no-warnings openmp openacc
INSTALLED = lib/$(LOADER) lib/offload.so $(foreach name,liboffload liboffload-ga,$(addprefix lib/$(name),.a .so .so.1)) \
    $(patsubst %,lib/pkgconfig/%.pc,offload $(SWITCHES:%=offload-%)) $(addprefix include/,offload.h offload.f03 offload_ga.h) \
    share/man/man7/offload.7

FILL_IN = sed -e 's/@VERSION@/$(VERSION)/' -e 's/@GCC_VERSION@/$(GCC_VERSION)/'

# $(call install_package,SWITCH), or with no switch offload.pc itself.
define install_package
{ printf 'prefix=%s\n' $(call quote,$(PREFIX)) | sed 's/[ "#'\''\]/\\&/g'; \
  $(FILL_IN) -e 's/@SUFFIX@/$(1:%=-%)/' -e 's/ @ARGUMENT@/$(if $1, -fplugin-arg-offload-$1)/' \
      -e 's/ @LANGUAGE@/$(if $(filter open%,$1), -f$1)/' packaging/offload.pc.in; } | \
    install -m 644 /dev/stdin $(TO)/lib/pkgconfig/offload$(1:%=-%).pc

endef

## install           install into PREFIX, by default /usr/local
## uninstall         remove that again
## dist              make a source tarball
## check-install     build and install from that tarball and from a clone, and use each install
.PHONY: install uninstall absolute-prefix dist check-install
absolute-prefix:
	@case $(call quote,$(PREFIX)) in /*) ;; *) \
	    echo "PREFIX must start with /, but is" $(call quote,$(PREFIX)) >&2; exit 1;; esac

install: absolute-prefix all
	install -d $(TO)/lib/pkgconfig $(TO)/lib/cmake/offload $(TO)/include $(TO)/share/man/man7 $(TO)/share/doc/offload
	install $(PLUGIN) $(LIBRARIES:%=$(BUILD)/%.so.1) $(TO)/lib
	install $(BUILD)/offload.so $(TO)/lib/$(LOADER)
	install -m 644 $(LIBRARIES:%=$(BUILD)/%.a) $(TO)/lib
	ln -sf $(LOADER) $(TO)/lib/offload.so
	for name in $(LIBRARIES); do ln -sf $$name.so.1 $(TO)/lib/$$name.so; done
	install -m 644 $(HEADERS:%=include/%) $(TO)/include
	install -m 644 docs/offload.7 $(TO)/share/man/man7
	packaging/install-docs $(TO)/share/doc/offload
	$(call install_package)
	$(foreach switch,$(SWITCHES),$(call install_package,$(switch)))
	for name in offloadConfig offloadConfigVersion; do \
	    $(FILL_IN) packaging/$$name.cmake.in | install -m 644 /dev/stdin $(TO)/lib/cmake/offload/$$name.cmake; done
ifneq ($(IS_SYSTEM),)
	mkdir -p "$$(dirname $(GCC_LINK))"
	ln -sf $(PREFIX:/=)/lib/$(LOADER) $(GCC_LINK)
endif
	$(REFRESH)
ifeq ($(IS_SYSTEM)$(DESTDIR),)
	@echo "Installed.  Add" $(TO)/lib/pkgconfig 'to PKG_CONFIG_PATH, then:'
	@command='gcc -O2 prog.c $$(pkg-config --cflags --libs offload)'; \
	    if printf %s $(TO) | LC_ALL=C grep -q '[^-[:alnum:]/._+]'; then echo "eval \"$$command\""; else echo "$$command"; fi
endif

uninstall: absolute-prefix
	for file in $(INSTALLED); do rm -f $(TO)/$$file; done
	rm -f $(TO)/lib/offload-gcc-*.so
	rm -rf $(TO)/share/doc/offload $(TO)/lib/cmake/offload
ifneq ($(IS_SYSTEM),)
	[ "$$(readlink $(GCC_LINK))" != $(PREFIX:/=)/lib/$(LOADER) ] || rm $(GCC_LINK)
endif
	$(REFRESH)

# What is committed, without any other file of the working tree's.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=offload-$(VERSION)/ -o $(BUILD)/offload-$(VERSION).tar.gz HEAD

# Two builds from nothing.  `check` does the same, but takes the objects of this build.
check-install:
	CC=$(CC) testsuite/install_from_source

# The other benchmarks use the variables of peers.mk.
include examples/demo.mk $(wildcard testsuite/*.mk) testsuite/lint/lint.mk testsuite/bench/peers/peers.mk
include $(filter-out %/peers.mk,$(wildcard testsuite/bench/*/*.mk))
