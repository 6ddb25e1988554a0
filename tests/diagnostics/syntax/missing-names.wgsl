enable 16;
diagnostic(0, derivative_uniformity);
diagnostic(off, 0);
diagnostic(off, vendor.);
fn (x: f32) {}
struct { x: f32 }
alias = f32;
@align(16) struct S { x: f32 }
const huge = 1e999;
fn f(v: vec2f) {
    _ = v.;
    _ = v.x--;
}
const last =
