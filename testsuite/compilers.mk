# Builds and tests for another compiler, in a folder of its own:
#
#     make check-compiler GCC=/opt/gcc-15/bin/gcc [TESTS='testsuite/cases/apps examples']
#
# That compiler supplies the plugin's headers, and compiles the runtime and the tests.

## check-compiler    build and test for another compiler, named by GCC=
.PHONY: check-compiler
check-compiler: OTHER_BUILD = $(BUILD)/gcc-$(shell $(GCC) -dumpfullversion)
check-compiler:
	$(if $(GCC),,$(error Name the compiler, as in: make check-compiler GCC=gcc-14))
	$(MAKE) CC=$(GCC) BUILD=$(OTHER_BUILD) all test-programs
	OFFLOAD_BUILD=$(OTHER_BUILD) CC=$(GCC) testsuite/run $(TESTS)
