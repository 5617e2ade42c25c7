# `make demo` runs examples/heat.c with and without the plugin.

DEMO_ARGUMENTS ?= 2048 500

.PHONY: demo
demo: $(BUILD)/demo/heat $(BUILD)/demo/heat-plain
	@make/demo $^ $(DEMO_ARGUMENTS)

$(BUILD)/demo/heat: examples/heat.c $(BUILD)/offload.so $(BUILD)/liboffload.so | all
	@mkdir -p $(@D)
	$(CC) -O3 -fplugin=$(BUILD)/offload.so $< -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -loffload -o $@

$(BUILD)/demo/heat-plain: examples/heat.c
	@mkdir -p $(@D)
	$(CC) -O3 $< -o $@
