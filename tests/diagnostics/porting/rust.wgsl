struct Ray { origin: vec3f, far: f32 }
pub fn helper() {}

fn sum(v: vec3f, kind: i32) -> f32 {
    let mut total = 0.0;
    for i in 0..3 { total += v[i]; }
    let ray = Ray { origin: v, far: 1.0 };
    let weights = [0.25, 0.75];
    let side = if v.x > 0 { 1.0 } else { -1.0 };
    match kind { 0 => {}, _ => {} }
    let turn = std::f32::consts::TAU;
    let wrong: bool = kind;
    total * side * ray.far * weights[0]
}

fn same(x: f32) -> f32 { x }
