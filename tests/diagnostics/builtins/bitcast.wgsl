fn f(v: vec3f) {
    _ = bitcast(v);
    _ = bitcast<u32>(v);
    _ = bitcast<u32>(true);
    _ = bitcast<u32>(1, 2);
    _ = bitcast<f32>(0x7f800000);
    _ = bitcast<f32>(0x7fc00000);
}
