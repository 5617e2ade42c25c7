# `make demo` runs examples/heat.c with and without the plugin.

DEMO_ARGUMENTS ?= 2048 500

## demo              run an example with and without the plugin
.PHONY: demo
demo: $(BUILD)/demo/heat $(BUILD)/demo/heat-plain
	@examples/demo $^ $(DEMO_ARGUMENTS)

$(BUILD)/demo/heat: examples/heat.c $(BUILD)/offload.so $(BUILD)/liboffload.so | all
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) -O3 -fplugin=$(BUILD)/offload.so $< -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -loffload -o $@

$(BUILD)/demo/heat-plain: examples/heat.c
	@$(call say,CC)
	@mkdir -p $(@D)
	$(CC) -O3 $< -o $@
