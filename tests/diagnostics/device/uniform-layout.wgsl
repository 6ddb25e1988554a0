// wgslc --features no-uniform_buffer_standard_layout
struct Inner { x: f32 }
struct Early { a: f32, b: Inner }
struct Crowded { a: Inner, b: f32 }

@group(0) @binding(0) var<uniform> weights: array<f32, 4>;
@group(0) @binding(1) var<uniform> early: Early;
@group(0) @binding(2) var<uniform> crowded: Crowded;
@group(0) @binding(3) var<uniform> bytes: buffer<64>;

fn f() { _ = bufferView<Inner>(&bytes, 4); }
