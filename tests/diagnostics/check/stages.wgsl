var<workgroup> tile: array<f32, 64>;
@group(0) @binding(0) var<storage, read_write> results: array<f32>;
@group(0) @binding(1) var image: texture_storage_2d<r32float, write>;

fn slope(x: f32) -> f32 { return dpdx(x); }
fn shade(x: f32) -> f32 { return slope(x); }

@compute @workgroup_size(1) fn derives() { _ = shade(1.0); }
@compute @workgroup_size(1) fn discards() { return; discard; }
@fragment fn shares() { _ = tile[0]; }
@vertex fn writes() -> @builtin(position) vec4f { return vec4(results[0]); }
@vertex fn paints() -> @builtin(position) vec4f { _ = image; return vec4f(); }
