// wgslc --dialect wgpu
override seed: u64;
var<workgroup> sum: atomic<f32>;

fn accumulate(wide: i64, narrow: i32) {
    atomicAdd(&sum, 1.0);
    let total = wide + narrow;
    let exact = 0.1lf;
    let large = 18446744073709551616lu;
}
