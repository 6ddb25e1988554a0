// Types that differ in WGSL and not in SPIR-V are declared once.
@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var depth: texture_depth_2d;
@group(0) @binding(2) var plain: sampler;
@group(0) @binding(3) var comparing: sampler_comparison;
@group(0) @binding(4) var source: texture_storage_1d<rg32uint, read>;
@group(0) @binding(5) var sink: texture_storage_1d<rg32uint, write>;
