// expect: compiles
// listing lacks: StoragePushConstant16
// wgpu never enables storagePushConstant16.
enable f16;
var<immediate> scale: vec2h;
@group(0) @binding(0) var<storage, read_write> output: f32;
@compute @workgroup_size(1) fn main() { output = f32(scale.x); }
