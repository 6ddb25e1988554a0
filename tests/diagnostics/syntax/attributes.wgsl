@grup(0) var<uniform> a: f32;
@group(0) @group(0) @binding(0) var<uniform> b: f32;
@location(0) var<private> c: f32;
@id(0) const d = 1;
@group(0, 1) @binding var<uniform> e: f32;
@vertex() fn f() {}
@compute @workgroup_size(1, 2, 3, 4) fn g() {}
struct H { @builtin() a: vec4f }
@const fn i() {}
@early_depth_test(force) @fragment fn j() {}
@if(fast) fn k() {}
@ 1 fn l() {}
