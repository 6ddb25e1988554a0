# Compiles two permutations of a WESL shader. The depfiles list what each one imports.

WGSLC ?= wgslc

.PHONY: all
all: build/plain.spv build/jittered.spv

build/jittered.spv: FLAGS = -D JITTER

build/%.spv: shaders/main.wesl
	@mkdir -p build
	$(WGSLC) $< $(FLAGS) --package random=random -o $@ --depfile build/$*.d

-include $(wildcard build/*.d)
