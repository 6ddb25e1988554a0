// wgslc --override count=0
// wgslc --override count=2000000000
// wgslc --override size=0
// wgslc --override size=6
// wgslc --specialization-constants
override count = 1;
override size = 4;
override scale = 1.0;
var<workgroup> tile: array<vec4f, count>;
var<workgroup> bytes: buffer<size>;
@compute @workgroup_size(u32(sqrt(scale))) fn f() { _ = &tile; _ = &bytes; }
