# Compiles each shader to a .spv file to load at run time, and to a C header to embed.

WGSLC ?= wgslc
WGSLFLAGS ?= -O --deny-warnings

names := $(basename $(notdir $(wildcard shaders/*.wgsl)))

.PHONY: all
all: $(names:%=build/%.spv) $(names:%=build/%.h)

build/%.spv build/%.h: shaders/%.wgsl common.wgsl
	$(WGSLC) $(WGSLFLAGS) --include common.wgsl $< -o build/ --emit spv,c
