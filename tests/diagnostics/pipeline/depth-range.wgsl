// wgslc --depth-range push-constants=2
// wgslc --depth-range push-constants=8
var<immediate> tint: vec4f;
@fragment fn f() -> @builtin(frag_depth) f32 { return tint.x; }
