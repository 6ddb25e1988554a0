[[group(0), binding(0)]]
var<uniform> u: f32;
type Color = vec4<f32>;
let pi = 3.14;
static_assert true;
@block struct S { a: f32 }
@stage(compute) fn main() {
    if true {} elseif false {}
    switch 1 { case 1 { fallthrough; } default {} }
}
