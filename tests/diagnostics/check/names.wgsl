const brightness = 2.0;
struct Light { power: f32 }
fn helper() -> f32 { return 1.0; }

var<private> a: Ligth;
var<private> b: float3;
var<private> c: f64;
var<push_constant> d: u32;
var<storge> e: u32;
var<read> f: u32;
var<private> g: brightness;
var<private> h: Light<f32>;

fn main() {
    let radius = 1.0;
    _ = raduis * brightnes;
    _ = normalise(vec2(1.0));
    _ = lerp(0.0, 1.0, 0.5);
    _ = completely_unknown;
    _ = helper;
    _ = Light;
    _ = radius<f32>;
    let step = 0.5;
    _ = step(0.0, 1.0);
}
