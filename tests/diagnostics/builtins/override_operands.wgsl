override limit = 0.5;
@group(0) @binding(0) var<storage, read_write> level: f32;

@compute @workgroup_size(1)
fn main() {
    level = clamp(level, 1, limit);
}
