// wgslc --features no-uniform_buffer_standard_layout --override at=4
override at: u32;
struct Inner { x: f32 }
@group(0) @binding(0) var<uniform> bytes: buffer<64>;
@fragment fn f() { _ = bufferView<Inner>(&bytes, at).x; }
