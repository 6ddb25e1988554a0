struct Old { a: f32; b: f32; }
struct NoComma {
    a: f32
    b: f32
}
struct Empty {}
struct Open {
    a: f32,

fn main() {}
