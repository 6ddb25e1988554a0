//! Binding arrays of each kind of resource. Each invocation has its own index.

use std::num::NonZeroU32;

use testkit::gpu::wgpu::{Features, StorageTextureAccess, TextureFormat};
use testkit::gpu::{Binding, Buffer, Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Texture};

use super::{Builds, declare_buffers, dispatch_once};
use crate::stages::render_pixels;

const TEXTURE_FEATURES: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);
const BUFFER_FEATURES: Features = TEXTURE_FEATURES
    .union(Features::BUFFER_BINDING_ARRAY)
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY);

const VALID_INDICES: [u32; 8] = [2, 0, 1, 1, 0, 2, 0, 1];
const INVALID_INDICES: [u32; 8] = [3, 0, 4, 1, 1000, 1 << 31, u32::MAX, 2];

/// A shader in which invocation `i` runs `body`, with `index` from the input.
fn format_shader(array_declaration: &str, body: &str) -> String {
    format!(
        "enable wgpu_binding_array; {} @group(1) @binding(0) {array_declaration}
         @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{
             let index = input[i]; {body}
         }}",
        declare_buffers("u32", "u32")
    )
}

/// Texture `n` is `n + 1` texels wide, and holds `10 * (n + 1)`.
fn create_textures() -> [Texture; 3] {
    [1, 2, 3].map(|width| {
        Texture::new_2d(TextureFormat::R32Uint, width, 1)
            .with_texels(&vec![10 * width; width as usize])
    })
}

/// Checks that `out[i]` is `model` of the clamped index.
fn check_reads(
    builds: &Builds,
    indices: [u32; 8],
    create_array: fn() -> Binding,
    model: fn(u32) -> u32,
) {
    builds.run(|shader| {
        let output: Vec<u32> = dispatch_once(shader.bind(1, 0, create_array()), &indices, 8);
        assert_eq!(output, indices.map(|index| model(index.min(2))));
    });
}

fn create_texture_array() -> Binding {
    Binding::from_elements(create_textures().map(|texture| texture.as_sampled()))
}

const READ_TEXTURE: &str =
    "out[i] = textureLoad(textures[index], vec2(0), 0).x + textureDimensions(textures[index]).x;";

#[test]
fn texture_indices_are_non_uniform_and_clamped() {
    let source = format_shader("var textures: binding_array<texture_2d<u32>, 3>;", READ_TEXTURE);
    let builds = Builds::new(source, TEXTURE_FEATURES).assert_instructions(&["NonUniform"]);
    check_reads(&builds, VALID_INDICES, create_texture_array, |index| 11 * (index + 1));
    check_reads(&builds.without_naga(), INVALID_INDICES, create_texture_array, |index| {
        11 * (index + 1)
    });
}

#[test]
fn the_binding_map_bounds_a_runtime_sized_array() {
    let source = format_shader("var textures: binding_array<texture_2d<u32>>;", READ_TEXTURE);
    let builds = Builds::new(source, TEXTURE_FEATURES);
    check_reads(&builds, VALID_INDICES, create_texture_array, |index| 11 * (index + 1));
    let builds = builds.without_naga().with_options(|options| {
        let declared = wgslc::Binding { group: 1, binding: 0 };
        options.bindings.array_counts.insert(declared, NonZeroU32::new(3).unwrap());
    });
    check_reads(&builds, INVALID_INDICES, create_texture_array, |index| 11 * (index + 1));
}

#[test]
fn an_element_is_passed_to_a_function() {
    let declarations = "var textures: binding_array<texture_2d<u32>, 3>;
        fn load_texel(image: texture_2d<u32>) -> u32 { return textureLoad(image, vec2(0), 0).x; }
        fn load_twice(image: texture_2d<u32>) -> u32 { return 2 * load_texel(image); }";
    let body = "out[i] = load_twice(textures[index]) + load_texel(textures[1]);";
    let builds = Builds::new(format_shader(declarations, body), TEXTURE_FEATURES).without_naga();
    check_reads(&builds, INVALID_INDICES, create_texture_array, |index| 20 * (index + 1) + 20);
}

#[test]
fn each_fragment_selects_a_texture_and_a_sampler() {
    let source = format!(
        "enable wgpu_binding_array; {FULLSCREEN_VERTEX_SHADER}
         @group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 2>;
         @group(0) @binding(1) var samplers: binding_array<sampler, 2>;
         @fragment fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {{
             let pixel = vec2u(position.xy);
             return textureSample(textures[pixel.x], samplers[pixel.y], vec2(0.375, 0.5));
         }}"
    );
    Builds::new(source, TEXTURE_FEATURES).run(|shader| {
        let textures = [[0u8, 204], [255, 51]].map(|texels| {
            Texture::new_2d(TextureFormat::R8Unorm, 2, 1).with_texels(&texels).as_sampled()
        });
        let shader = shader.bind(0, 0, Binding::from_elements(textures));
        let shader =
            shader.bind(0, 1, Binding::from_elements([Sampler::linear(), Sampler::nearest()]));
        let pixels = render_pixels(&shader, [2, 2], Draw::default());
        let reds: Vec<_> = pixels.iter().map(|pixel| pixel[0]).collect();
        testkit::gpu::assert_close(&reds, &[0.2, 0.8, 0.0, 1.0], 0.01);
    });
}

/// The index is uniform, since lavapipe gives each invocation the length of the first one's buffer.
#[test]
fn each_storage_buffer_has_its_own_length() {
    let declarations = "var<storage> buffers: binding_array<Values, 3>;
        struct Values { first: u32, rest: array<u32> }";
    let body = "for (var j = 0u; j < 8; j++) {
        let values = &buffers[input[j]].rest;
        if i == 0 { out[j] = 100 * arrayLength(values) + values[j + 50]; }
    }";
    let create_array = || {
        let contents = [&[1u32, 2][..], &[3, 4, 5], &[6, 7, 8, 9]];
        Binding::from_elements(contents.map(|words| Buffer::new(words).as_read_only_storage()))
    };
    let builds = Builds::new(format_shader(declarations, body), BUFFER_FEATURES).without_naga();
    check_reads(&builds, INVALID_INDICES, create_array, |index| [102, 205, 309][index as usize]);
}

#[test]
fn writes_and_atomics_reach_the_indexed_buffer() {
    let declarations = "var<storage, read_write> buffers: binding_array<Tally, 3>;
        struct Tally { count: atomic<u32>, marks: array<u32, 8> }";
    let body = "atomicAdd(&buffers[index].count, 1u); buffers[index].marks[i] = i + 1;";
    let check_writes = |builds: &Builds, indices: [u32; 8]| {
        let mut expected = [[0u32; 9]; 3];
        for (index, mark) in indices.into_iter().zip(1..) {
            let tally = &mut expected[index.min(2) as usize];
            tally[0] += 1;
            tally[mark as usize] = mark;
        }
        builds.run(|shader| {
            let buffers = [(); 3].map(|()| Buffer::zeroed::<u32>(9));
            let array = Binding::from_elements(buffers.iter().map(Buffer::as_storage));
            dispatch_once::<u32, u32>(shader.bind(1, 0, array), &indices, 1);
            assert_eq!(buffers.map(|buffer| buffer.read::<u32>()), expected);
        });
    };
    let builds = Builds::new(format_shader(declarations, body), BUFFER_FEATURES);
    check_writes(&builds, VALID_INDICES);
    check_writes(&builds.without_naga(), INVALID_INDICES);
}

/// Without `uniformBufferStandardLayout`, a two-row matrix is read from a buffer of words.
#[test]
fn uniform_buffers_keep_their_layout() {
    let declarations = "var<uniform> buffers: binding_array<Block, 3>;
        struct Block { base: u32, axes: mat2x2f }";
    let body = "out[i] = buffers[index].base + u32(buffers[index].axes[1].y);";
    let create_array = || {
        Binding::from_elements([1u32, 2, 3].map(|base| {
            let last = (10.0 * base as f32).to_bits();
            Buffer::new(&[base, 0, 0, 0, 0, last, 0, 0]).as_uniform()
        }))
    };
    let features = BUFFER_FEATURES | Features::UNIFORM_BUFFER_BINDING_ARRAYS;
    let builds = Builds::new(format_shader(declarations, body), features)
        .without_naga()
        .assert_instructions(&["UniformBufferArrayNonUniformIndexing", "UMin"]);
    check_reads(&builds, INVALID_INDICES, create_array, |index| 11 * (index + 1));
}

#[test]
fn stores_reach_the_indexed_storage_texture() {
    let declaration = "var images: binding_array<texture_storage_2d<r32uint, write>, 3>;";
    let source =
        format_shader(declaration, "textureStore(images[index], vec2(i, 0), vec4(i + 1));");
    let features = BUFFER_FEATURES | Features::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING;
    let mut expected = [[0u32; 8]; 3];
    for (index, value) in INVALID_INDICES.into_iter().zip(1..) {
        expected[index.min(2) as usize][value as usize - 1] = value;
    }
    Builds::new(source, features).without_naga().run(|shader| {
        let images = [(); 3].map(|()| Texture::new_2d(TextureFormat::R32Uint, 8, 1));
        let elements = images.iter().map(|image| image.as_storage(StorageTextureAccess::WriteOnly));
        dispatch_once::<u32, u32>(
            shader.bind(1, 0, Binding::from_elements(elements)),
            &INVALID_INDICES,
            1,
        );
        assert_eq!(images.map(|image| image.read::<u32>(0)), expected);
    });
}
