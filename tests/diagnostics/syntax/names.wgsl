const __a = 1;
fn f(target: f32) -> f32 { return target; }
const default = 1;
const b = 1;
const b = 2;
