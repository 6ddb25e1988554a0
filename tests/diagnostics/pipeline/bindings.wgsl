// wgslc --entry-point video
// wgslc --entry-point video --external-binding 0:4294967295=1:0,1:0
// wgslc --entry-point buffers --binding 1:1=1:0
@group(0) @binding(4294967295u) var frame: texture_external;
@group(1) @binding(0) var<uniform> a: f32;
@group(1) @binding(1) var<uniform> b: f32;
@fragment fn video() { _ = textureDimensions(frame); }
@fragment fn buffers() { _ = a + b; }
