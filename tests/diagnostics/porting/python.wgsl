fn f(a: bool, b: bool, x: f32) -> f32 {
    if a and b { return x ** 2.0; }
    if not a { return 0.0; }
    return 1.0;
}
