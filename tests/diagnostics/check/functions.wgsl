fn scale(value: ptr<function, f32>, factor: f32) {}
@must_use fn answer() -> i32 { return 42; }
@must_use fn nothing() {}
fn takes_array(values: array<f32>) {}
fn gives_pointer() -> ptr<function, f32> { return missing_too(); }
fn annotated(@location(0) x: f32) {}
fn sometimes(flag: bool) -> i32 {
    if flag { return 1; }
}
fn silent() -> i32 { return; }
fn chatty() { return 1.0; }
fn wrong() -> vec2f { return vec2i(); }
@compute @workgroup_size(1) fn entry() {}

fn main() {
    var x = 1.0;
    scale(&x);
    scale(x, &x);
    let result = scale(&x, 2.0);
    answer();
    entry();
}
