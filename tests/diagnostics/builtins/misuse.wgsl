fn f(x: f32) {
    _ = subgroupAdd(x);
    _ = sin<f32>(x);
    sin(x);
}
