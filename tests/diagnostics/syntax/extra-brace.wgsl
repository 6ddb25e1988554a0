fn twice(x: f32) -> f32 {
    if x < 0 { return 0; } }
    let y = x * 2;
    return y;
}

fn f() -> i32 { return twice(1); }
