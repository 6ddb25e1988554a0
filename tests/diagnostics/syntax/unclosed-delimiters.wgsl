fn main() {
    let a = max(1, min(2, 3);
    let b = max(1 2);
    let c = a[(1];
    var d: vec3<f32 = vec3f();
}
