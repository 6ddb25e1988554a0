// Permutes the dimensions of a tensor whose rank and sizes are known only at run time.

struct Tensor {
    rank: u32,
    element_count: u32,
    // Four dimensions to an element.
    sizes: array<vec4u, 2>,
    strides: array<vec4u, 2>,
}

struct Uniforms { input: Tensor, output: Tensor, order: array<vec4u, 2> }

override salt = 1u;

const MAX_RANK = 8u;

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

fn get_coordinates(tensor: Tensor, index: u32) -> array<u32, MAX_RANK> {
    var coordinates: array<u32, MAX_RANK>;
    var remainder = index;
    for (var d = i32(tensor.rank) - 1; d >= 0; d--) {
        let size = tensor.sizes[d / 4][d % 4];
        coordinates[d] = remainder % size;
        remainder = remainder / size;
    }
    return coordinates;
}

fn get_stride(tensor: Tensor, dimension: u32) -> u32 {
    return tensor.strides[dimension >> 2u][dimension & 3u];
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.z * salt;
    if (index >= u.output.element_count) {
        return;
    }
    let coordinates = get_coordinates(u.output, index);
    var input_index = 0u;
    for (var d = 0u; d < u.output.rank; d++) {
        input_index += coordinates[d] * get_stride(u.input, u.order[d >> 2u][d & 3u]);
    }
    output[index] = input[input_index];
}
