fn f(a: u32, b: u32) {
    _ = a & b == 0;
    _ = a < b < 4;
    _ = a++;
    _ = a as f32;
    _ = math::abs(a);
    _ = a + ;
    _ = vec2<>(a);
}
