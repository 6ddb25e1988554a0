// wgslc --entry-point sized --override x=0
// wgslc --entry-point sized --override x=65536 --override y=65536
// wgslc --entry-point sized --override x=512 --workgroup-limits webgpu
// wgslc --entry-point sized --override x=32 --override y=32 --workgroup-limits webgpu
// wgslc --entry-point roomy --workgroup-limits webgpu
// wgslc --specialization-constants
override x = 1;
override y = 1;
var<workgroup> tile: array<vec4f, 2048>;
@compute @workgroup_size(x, y) fn sized(@builtin(global_invocation_index) i: u32) {}
@compute @workgroup_size(y) fn roomy() { _ = tile[0]; }
