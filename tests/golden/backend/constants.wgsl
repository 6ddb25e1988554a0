// options: unchecked
// Literals and names that the text form must hand back to the assembler unchanged.
enable f16;

struct Größen { single: vec4f, half: vec2h, whole: vec2i }
@group(0) @binding(0) var<storage, read_write> f32_1: Größen;

@compute @workgroup_size(1)
fn main() {
    f32_1.single = vec4f(1, -0.0f, 0x1p-140f, 3.4028234e38);
    f32_1.half = vec2h(0.1, 0x1p-24);
    f32_1.whole = vec2i(-2147483648, 0);
}
