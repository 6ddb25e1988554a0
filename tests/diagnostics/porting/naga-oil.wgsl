#import bevy_pbr::forward_io::VertexOutput

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> color: vec4f;

@fragment fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let noise = utils::rand(in.uv);
    let steps: i32 = 1.5;
    return color * noise;
}
