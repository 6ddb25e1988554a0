// A direct 2D convolution of a channel-major image. Each invocation computes one output element.

struct Uniforms {
    in_channels: u32,
    out_channels: u32,
    in_height: u32,
    in_width: u32,
    out_height: u32,
    out_width: u32,
    kernel_height: u32,
    kernel_width: u32,
    stride: u32,
    padding: u32,
}

override salt = 1u;

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read> weight: array<f32>;
@group(0) @binding(3) var<storage, read> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.z * salt;
    if (index >= u.out_channels * u.out_height * u.out_width) {
        return;
    }
    let out_x = index % u.out_width;
    let out_y = (index / u.out_width) % u.out_height;
    let out_channel = index / (u.out_width * u.out_height);
    let kernel_area = u.kernel_height * u.kernel_width;

    var sum = bias[out_channel];
    for (var channel = 0u; channel < u.in_channels; channel++) {
        for (var k = 0u; k < kernel_area; k++) {
            let y = i32(out_y * u.stride + k / u.kernel_width) - i32(u.padding);
            let x = i32(out_x * u.stride + k % u.kernel_width) - i32(u.padding);
            if (y < 0 || y >= i32(u.in_height) || x < 0 || x >= i32(u.in_width)) {
                continue;
            }
            let input_index = (channel * u.in_height + u32(y)) * u.in_width + u32(x);
            let weight_index = (out_channel * u.in_channels + channel) * kernel_area + k;
            sum += input[input_index] * weight[weight_index];
        }
    }
    output[index] = max(sum, 0.0);
}
