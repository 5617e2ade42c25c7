# `make lint` checks all code, tests too: its layers, its format, clang-tidy, and the scripts' linters.

LINT_PACKAGES := clang-format clang-tidy libomp-dev shellcheck mypy
CODE = $(shell find plugin runtime include testsuite examples -type f -regextype egrep -regex '.*\.(c|h|cc|hh|cu|cuh)')
SCRIPTS = $(shell grep -rlE '^.!/usr/bin/env $(1)' .ci packaging testsuite examples)

# Cases are inputs to the compiler, and many are odd or wrong on purpose.  For them clang-tidy looks
# only for what is never the point of a test.
CASE_CHECKS := -*,misc-unused-parameters,readability-misleading-indentation,bugprone-suspicious-semicolon
TIDY := clang-tidy --quiet
TIDY_C_FLAGS = -std=gnu11 -D_GNU_SOURCE -DBUILT_FOR='"$(GCC_VERSION)"' -Wno-everything -Iinclude -Iruntime -idirafter $(CUDA_HOME)/include \
    $(shell mpicc --showme:compile 2>/dev/null | sed 's/-I/-isystem /g')

# Clang has no <openacc.h> or __builtin_shuffle, and before version 15 has _Float16 only with this extension.
tidy-testsuite/cases/directives: TIDY_C_FLAGS += -idirafter $(shell $(CC) -print-file-name=include)
tidy-testsuite/cases/language: TIDY_C_FLAGS += -mavx512fp16
tidy-testsuite/fuzz/support: TIDY_C_FLAGS += '-D__builtin_shuffle(a, b)=(a)'

# GCC's headers take clang-tidy far longer than our code does, so it reads a folder at a time.
PLUGIN_FOLDERS := $(sort $(dir $(PLUGIN_SOURCES)))
C_FOLDERS := $(sort $(dir $(filter %.c,$(CODE))))
TIDY_PLUGIN := $(PLUGIN_FOLDERS:%/=tidy-%)
TIDY_C := $(C_FOLDERS:%/=tidy-%)

## lint              check the format, the layers and the scripts, and run clang-tidy
## lint-deps         install those tools
.PHONY: lint lint-deps lint-layers lint-format lint-scripts $(TIDY_PLUGIN) $(TIDY_C)
lint: lint-layers lint-format lint-scripts $(TIDY_PLUGIN) $(TIDY_C)

lint-deps:
	@.ci/install-packages $(LINT_PACKAGES)

lint-layers:
	@testsuite/lint/layers

lint-format:
	@clang-format --dry-run --Werror $(CODE)

lint-scripts:
	@shellcheck -x $(call SCRIPTS,bash)
	@for script in $(call SCRIPTS,python3); do \
	    MYPYPATH=$$(dirname $$script) mypy --strict --ignore-missing-imports --no-error-summary --cache-dir=$(BUILD)/mypy $$script || exit; done

$(TIDY_PLUGIN): tidy-%:
	@mkdir -p $(BUILD)/tidy/$*
	@printf '#include "%s" // NOLINT\n' $(filter $(wildcard $*/*.cc),$(PLUGIN_SOURCES)) > $(BUILD)/tidy/$*/all.cc
	@$(TIDY) --config-file=.clang-tidy $(BUILD)/tidy/$*/all.cc -- -w -I. $(PLUGIN_FLAGS)

$(TIDY_C): tidy-%:
	@$(TIDY) $(if $(findstring /cases/,$*),--checks='$(CASE_CHECKS)') $*/*.c -- $(TIDY_C_FLAGS)
