enable dual_source_blending;

struct Inner { @location(0) x: f32 }
struct Outer { inner: Inner }
struct Blend { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: f32 }

@fragment fn bare(uv: vec2f) {}
@fragment fn nested(input: Outer) {}
@fragment fn integer(@location(0) id: u32) {}
@fragment fn misplaced(@builtin(vertex_index) index: u32) {}
@fragment fn shared_location(input: Inner, @location(0) y: f32) {}
@fragment fn shared_builtin(@builtin(position) a: vec4f, @builtin(position) b: vec4f) {}
@fragment fn blended_input(input: Blend) {}
@fragment fn blended_alone() -> @location(0) @blend_src(0) f32 { return 0; }
@compute @workgroup_size(1) fn located(@location(0) x: f32) {}
