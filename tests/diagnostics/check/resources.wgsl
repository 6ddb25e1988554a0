@group(0) @binding(0) var<uniform> first: u32;
@group(0) @binding(0) var<uniform> second: u32;
var<immediate> near: f32;
var<immediate> far: f32;

fn helper() -> u32 { return second; }

@compute @workgroup_size(1) fn fine() { _ = first; _ = near; }
@compute @workgroup_size(1) fn clashes() { _ = first + helper(); }
@compute @workgroup_size(1) fn two_immediates() { _ = far - near; }
