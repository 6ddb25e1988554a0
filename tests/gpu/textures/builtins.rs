//! Every overload of every builtin on sampled, depth and multisampled textures.
//!
//! Samplers use nearest filtering, and each argument addresses a texel center, so the expected
//! result is exact on any device. One draw makes every call for a texture type, once per instance,
//! with that instance's arguments.

use std::fmt::Write;

use testkit::gpu::wgpu::{self, TextureFormat, TextureViewDimension as Dimension};
use testkit::gpu::{
    Buffer, Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Shader, Texture, TextureSpec, assert_close,
};

use super::model::{SampleType, TexelAddress, TextureModel, to_cube_direction};

const CASE_COUNT: u32 = 48;
const OFFSET: [i32; 3] = [2, -1, 1];
/// Vulkan clamps the layer, but lavapipe overflows if the layer's first face is 2^31 or more.
const MAX_LAYER: u32 = 1 << 20;

/// The arguments of one instance.
#[derive(Clone, Copy, Debug)]
struct Case {
    model: TextureModel,
    /// The texel to sample. For an array texture, the third coordinate excludes the layer.
    target_texel: TexelAddress,
    /// The top left of the four texels to gather, also excluding the layer.
    corner: [u32; 3],
    layer: i32,
    /// The level that the derivatives select before the bias moves it to that of `target_texel`.
    unbiased_level: u32,
    reference: f32,
    /// The coordinates and the level of a load.
    load: [i32; 4],
}

impl Case {
    /// In odd cases, layers and the arguments of loads may be out of range.
    fn new(model: TextureModel, index: u32) -> Self {
        let mut random_bits = crate::generate_random_bits(index);
        let mut next_below = |count: u32| (random_bits.next().unwrap() >> 8) % count.max(1);
        let level = next_below(model.level_count());
        let get_z_extent = |size: [u32; 3]| match model.dimension {
            Dimension::D3 => size[2],
            _ if model.is_cube() => 6,
            _ => 1,
        };
        let (size, base) = (model.get_size(level), model.get_size(0));
        let target_texel = TexelAddress {
            coords: [next_below(size[0]), next_below(size[1]), next_below(get_z_extent(size))],
            level,
        };
        let corner =
            [next_below(base[0] - 1), next_below(base[1] - 1), next_below(get_z_extent(base))];
        let unbiased_level = next_below(model.level_count());
        let reference = (next_below(8191) * 8 + 4) as f32 / 65535.0;
        let mut next_coordinate = |count: u32| match next_below(8) {
            choice @ 0..4 if index % 2 == 1 => [-1, count as i32, 1000, i32::MIN][choice as usize],
            _ => next_below(count) as i32,
        };
        let layer = next_coordinate(model.layer_count().unwrap_or(1));
        let load = [size[0], size[1], size[2], model.level_count()].map(next_coordinate);
        Self { model, target_texel, corner, layer, unbiased_level, reference, load }
    }

    /// Converts `coords` plus `texel_offset`, in texels of `level`, to sampling coordinates.
    fn normalize_coords(self, coords: [u32; 3], texel_offset: [f32; 2], level: u32) -> [f32; 3] {
        let size = self.model.get_size(level).map(|value| value as f32);
        let [u, v] = [0, 1].map(|axis| (coords[axis] as f32 + texel_offset[axis]) / size[axis]);
        match self.model.is_cube() {
            true => to_cube_direction(coords[2], u * 2.0 - 1.0, v * 2.0 - 1.0),
            false => [u, v, (coords[2] as f32 + 0.5) / size[2]],
        }
    }

    /// Returns a gradient along `axis` that selects `level`. It points to the center, to stay on
    /// one cube face, and is scaled by 0.9, since Vulkan lets a device overestimate the level.
    fn compute_gradient(self, axis: usize, level: u32) -> [f32; 3] {
        let TexelAddress { coords, level: target_level } = self.target_texel;
        let sign =
            if coords[axis] * 2 < self.model.get_size(target_level)[axis] { 1.0 } else { -1.0 };
        let mut moved_offset = [0.5; 2];
        moved_offset[axis] += sign * 0.9 * 2f32.powi(level as i32 - target_level as i32);
        let [from, to] = [[0.5; 2], moved_offset]
            .map(|texel_offset| self.normalize_coords(coords, texel_offset, target_level));
        [0, 1, 2].map(|component| to[component] - from[component])
    }

    /// Encodes the shader's `Arguments`.
    fn to_words(self) -> [[u32; 4]; 8] {
        let TexelAddress { coords, level } = self.target_texel;
        let to_vec4 = |[x, y, z]: [f32; 3], last: f32| [x, y, z, last].map(f32::to_bits);
        let bias = level as f32 - self.unbiased_level as f32;
        [
            to_vec4(self.normalize_coords(coords, [0.5; 2], level), level as f32),
            to_vec4(self.normalize_coords(self.corner, [1.0; 2], 0), self.reference),
            to_vec4(self.compute_gradient(0, level), bias),
            to_vec4(self.compute_gradient(1, level), 0.0),
            to_vec4(self.compute_gradient(0, self.unbiased_level), 0.0),
            to_vec4(self.normalize_coords(self.corner, [0.5; 2], 0), 0.0),
            self.load.map(|value| value as u32),
            [self.layer as u32, (self.layer as u32).min(MAX_LAYER), 0, 0],
        ]
    }

    /// Returns the sampled texel, after clamping the layer and the offset coordinates.
    fn sample_texel(
        self,
        coords: [u32; 3],
        level: u32,
        offset: [i32; 3],
        signedness: Signedness,
    ) -> [f32; 4] {
        let size = self.model.get_size(level);
        let mut coords = [0, 1, 2]
            .map(|axis| coords[axis].saturating_add_signed(offset[axis]).min(size[axis] - 1));
        if let Some(layers) = self.model.layer_count() {
            let layer =
                if signedness == Signedness::Signed { self.layer.max(0) } else { self.layer };
            coords[2] += (layer as u32).min(layers - 1) * (size[2] / layers);
        }
        self.model.get_texel(TexelAddress { coords, level })
    }

    fn gather_texels(self, component: usize, offset: [i32; 3], signedness: Signedness) -> [f32; 4] {
        let [x, y, z] = self.corner;
        let corners = [[x, y + 1, z], [x + 1, y + 1, z], [x + 1, y, z], [x, y, z]];
        corners.map(|coords| self.sample_texel(coords, 0, offset, signedness)[component])
    }

    fn compare_depths(self, depths: [f32; 4]) -> [f32; 4] {
        depths.map(|depth| f32::from(self.reference < depth))
    }

    /// The level of a load. Like the coordinates, it is clamped as an unsigned integer.
    fn get_load_level(self) -> u32 {
        (self.load[3] as u32).min(self.model.level_count() - 1)
    }

    fn load_texel(self) -> [f32; 4] {
        let (level, size) = (self.get_load_level(), self.model.get_size(self.get_load_level()));
        let coords = [0, 1, 2].map(|axis| (self.load[axis] as u32).min(size[axis] - 1));
        self.model.get_texel(TexelAddress { coords, level })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    /// Converts `swizzle` of a signed vector, such as `a.load.xy`, to this signedness.
    fn convert_swizzle(self, vector: &str, swizzle: &str) -> String {
        match self {
            Self::Signed => format!("{vector}.{swizzle}"),
            Self::Unsigned => format!("vec4u({vector}).{swizzle}"),
        }
    }
}

/// An expression that converts to `vec4f`, and its value in each case.
type Call = (String, Box<dyn Fn(Case) -> [f32; 4]>);

fn make_call(expression: String, value: impl Fn(Case) -> [f32; 4] + 'static) -> Call {
    (expression, Box::new(value))
}

fn generate_queries_and_loads(model: TextureModel, signedness: Signedness) -> Vec<Call> {
    let (component_count, padding) = match model.dimension {
        Dimension::D1 => (1, "0, 0, 0"),
        Dimension::D3 => (3, "0"),
        _ => (2, "0, 0"),
    };
    let size = move |level| {
        let size = model.get_size(level);
        std::array::from_fn(
            |component| if component < component_count { size[component] as f32 } else { 0.0 },
        )
    };
    let count =
        |query: &str, count: u32| make_call(format!("f32({query}(t))"), move |_| [count as f32; 4]);
    let level = signedness.convert_swizzle("a.load", "w");
    let mut calls =
        vec![make_call(format!("vec4u(textureDimensions(t), {padding})"), move |_| size(0))];
    calls.extend(model.layer_count().map(|layers| count("textureNumLayers", layers)));
    if model.multisampled {
        calls.push(count("textureNumSamples", model.level_count()));
    } else {
        calls.push(count("textureNumLevels", model.level_count()));
        let expression = format!("vec4u(textureDimensions(t, {level}), {padding})");
        calls.push(make_call(expression, move |case| size(case.get_load_level())));
    }
    if !model.is_cube() {
        let mut coords = signedness.convert_swizzle("a.load", &"xyz"[..component_count]);
        if model.layer_count().is_some() {
            // The layer's type need not be that of the coordinates.
            let other = if signedness == Signedness::Signed {
                Signedness::Unsigned
            } else {
                Signedness::Signed
            };
            coords = format!("{coords}, {}", other.convert_swizzle("a.load", "z"));
        }
        calls.push(make_call(format!("textureLoad(t, {coords}, {level})"), Case::load_texel));
    }
    calls
}

fn generate_samples_and_gathers(
    model: TextureModel,
    signedness: Signedness,
    has_offset: bool,
) -> Vec<Call> {
    let (swizzle, offset, last) = match model.dimension {
        Dimension::D1 => ("x", [0; 3], ""),
        Dimension::D2 | Dimension::D2Array if has_offset => {
            ("xy", [OFFSET[0], OFFSET[1], 0], ", OFFSET.xy")
        }
        Dimension::D2 | Dimension::D2Array => ("xy", [0; 3], ""),
        Dimension::D3 if has_offset => ("xyz", OFFSET, ", OFFSET"),
        _ => ("xyz", [0; 3], ""),
    };
    let layer = match (model.layer_count(), signedness) {
        (None, _) => "",
        (_, Signedness::Signed) => ", a.layer.x",
        (_, Signedness::Unsigned) => ", u32(a.layer.y)",
    };
    let [implicit_coords, unbiased, center, corner] =
        ["implicit_coords", "unbiased", "a.center", "a.corner"]
            .map(|point| format!("{point}.{swizzle}{layer}"));
    let sample_target = move |case: Case| {
        case.sample_texel(case.target_texel.coords, case.target_texel.level, offset, signedness)
    };
    let can_gather = !matches!(model.dimension, Dimension::D1 | Dimension::D3);
    let suffix = if signedness == Signedness::Signed { 'i' } else { 'u' };

    let mut calls = Vec::new();
    if matches!(model.sample_type, SampleType::Float | SampleType::Depth) {
        calls.push(make_call(
            format!("textureSample(t, s, {implicit_coords}{last})"),
            sample_target,
        ));
    }
    if model.sample_type == SampleType::Float {
        calls.push(make_call(
            format!("textureSampleLevel(t, s, {center}, a.level{last})"),
            sample_target,
        ));
    }
    if model.sample_type == SampleType::Float && model.dimension != Dimension::D1 {
        let gradient = format!("a.ddx.{swizzle}, a.ddy.{swizzle}");
        calls.push(make_call(
            format!("textureSampleGrad(t, s, {center}, {gradient}{last})"),
            sample_target,
        ));
        calls.push(make_call(
            format!("textureSampleBias(t, s, {unbiased}, a.bias{last})"),
            sample_target,
        ));
    }
    if model.sample_type == SampleType::Depth {
        let gather_depths = move |case: Case| case.gather_texels(0, offset, signedness);
        let compare =
            |name, coords: &str| format!("texture{name}(t, c, {coords}, a.reference{last})");
        // The center of the top left gathered texel, which is in level 0.
        let base = format!("a.base.{swizzle}{layer}");
        calls.extend([
            make_call(
                format!("textureSampleLevel(t, s, {center}, {suffix}32(a.level){last})"),
                sample_target,
            ),
            make_call(format!("textureGather(t, s, {corner}{last})"), gather_depths),
            make_call(compare("SampleCompare", &implicit_coords), move |case| {
                case.compare_depths(sample_target(case))
            }),
            make_call(compare("SampleCompareLevel", &base), move |case| {
                case.compare_depths([gather_depths(case)[3]; 4])
            }),
            make_call(compare("GatherCompare", &corner), move |case| {
                case.compare_depths(gather_depths(case))
            }),
        ]);
    } else if can_gather {
        calls.extend((0..4).map(|component| {
            let expression = format!("textureGather({component}{suffix}, t, s, {corner}{last})");
            make_call(expression, move |case| case.gather_texels(component, offset, signedness))
        }));
    }
    calls
}

fn generate_calls(model: TextureModel, signedness: Signedness) -> Vec<Call> {
    let mut calls = generate_queries_and_loads(model, signedness);
    if !model.multisampled {
        calls.extend(generate_samples_and_gathers(model, signedness, false));
        if !model.is_cube() && model.dimension != Dimension::D1 {
            calls.extend(generate_samples_and_gathers(model, signedness, true));
        }
    }
    calls
}

/// Calls with signed integers use the variables, and those with unsigned ones use parameters.
fn generate_source(model: TextureModel, signed: &[Call], unsigned: &[Call]) -> String {
    let total = signed.len() + unsigned.len();
    let statements = |calls: &[Call], first: usize| {
        (first..).zip(calls).fold(String::new(), |mut text, (slot, (expression, _))| {
            writeln!(text, "results[instance][{slot}] = vec4f({expression});").unwrap();
            text
        })
    };
    let (direct, through_parameters) = (statements(signed, 0), statements(unsigned, signed.len()));
    let (ty, [x, y, z]) = (model.to_wgsl_type(), OFFSET);
    format!(
        "{FULLSCREEN_VERTEX_SHADER}
        const OFFSET = vec3({x}, {y}, {z});
        struct Arguments {{
            center: vec3f, level: f32, corner: vec3f, reference: f32, ddx: vec3f, bias: f32,
            ddy: vec3f, unbiased_ddx: vec3f, base: vec3f, load: vec4i, layer: vec4i,
        }}
        @group(0) @binding(0) var t: {ty};
        @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var c: sampler_comparison;
        @group(0) @binding(3) var<storage> arguments: array<Arguments>;
        @group(0) @binding(4) var<storage, read_write> results: array<array<vec4f, {total}>>;

        fn call_with_parameters(t: {ty}, s: sampler, c: sampler_comparison, instance: u32, implicit_coords: vec3f, unbiased: vec3f) {{
            let a = arguments[instance];
            {through_parameters}
        }}

        // The target is one pixel, so the rest of its quad are helper invocations, which store
        // nothing.
        @fragment fn main(in: Covered) -> @location(0) vec4f {{
            let instance = in.instance;
            let a = arguments[instance];
            let pixel = floor(in.position.xy);
            let implicit_coords = a.center + pixel.x * a.ddx + pixel.y * a.ddy;
            let unbiased = a.center + pixel.x * a.unbiased_ddx;
            {direct}
            call_with_parameters(t, s, c, instance, implicit_coords, unbiased);
            return vec4f();
        }}"
    )
}

fn check_texture(model: TextureModel) {
    let [signed, unsigned] = [Signedness::Signed, Signedness::Unsigned]
        .map(|signedness| generate_calls(model, signedness));
    let cases: Vec<Case> = (0..CASE_COUNT).map(|index| Case::new(model, index)).collect();
    let arguments: Vec<_> = cases.iter().map(|case| case.to_words()).collect();
    let results = Buffer::zeroed::<[f32; 4]>(cases.len() * (signed.len() + unsigned.len()));
    let target = Texture::new_2d(TextureFormat::Rgba8Unorm, 1, 1);
    super::compile_with_native_comparisons(&generate_source(model, &signed, &unsigned))
        .bind(0, 0, model.create_texture().as_sampled())
        .bind(0, 1, Sampler::nearest())
        .bind(0, 2, Sampler::comparison(wgpu::CompareFunction::Less))
        .bind(0, 3, Buffer::new(&arguments).as_read_only_storage())
        .bind(0, 4, results.as_storage())
        .draw(&Draw { instances: 0..CASE_COUNT, ..Draw::with_color_target(&target) });

    let expectations =
        cases.iter().flat_map(|case| signed.iter().chain(&unsigned).map(move |call| (case, call)));
    for (actual, (&case, (expression, compute_expected))) in
        results.read::<[f32; 4]>().into_iter().zip(expectations)
    {
        let expected = compute_expected(case);
        // Two depths are at least 8 / 65535 apart.
        let is_close =
            (0..4).all(|component| (actual[component] - expected[component]).abs() < 2.0 / 65535.0);
        assert!(is_close, "`{expression}` is {actual:?}, not {expected:?}, in {case:?}");
    }
}

fn check_every_dimension(sample_type: SampleType) {
    use Dimension::*;
    for dimension in [D1, D2, D2Array, D3, Cube, CubeArray] {
        if sample_type != SampleType::Depth || !matches!(dimension, D1 | D3) {
            check_texture(TextureModel { sample_type, dimension, multisampled: false });
        }
    }
    check_texture(TextureModel { sample_type, dimension: D2, multisampled: true });
}

#[test]
fn float_textures() {
    check_every_dimension(SampleType::Float);
}

#[test]
fn signed_textures() {
    check_every_dimension(SampleType::Signed);
}

#[test]
fn unsigned_textures() {
    check_every_dimension(SampleType::Unsigned);
}

#[test]
fn depth_textures() {
    check_every_dimension(SampleType::Depth);
}

#[test]
fn base_clamp_to_edge_filters_level_zero_without_wrapping() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> points: array<vec2f>;
        @group(0) @binding(1) var t: texture_2d<f32>;
        @group(0) @binding(2) var s: sampler;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            points[id.x] = textureSampleBaseClampToEdge(t, s, points[id.x]).xy;
        }";
    // Red encodes a texel's x, and green its y. Level 1 is black.
    let spec = TextureSpec::new_2d(TextureFormat::Rg8Unorm, 4, 2);
    let texels: Vec<[u8; 2]> = (0..8).map(|index| [index % 4 * 80, index / 4 * 240]).collect();
    let texture = Texture::new(TextureSpec { mip_levels: 2, ..spec }).with_texels(&texels);
    let points = Buffer::new(&[[0.0f32, 0.0], [1.0, 1.0], [-3.3, 7.0], [0.5, 0.5], [0.25, 0.1]]);
    Shader::new(SOURCE)
        .bind(0, 0, points.as_storage())
        .bind(0, 1, texture.as_sampled())
        .bind(0, 2, super::create_repeat_sampler())
        .dispatch([5, 1, 1]);
    let expected = [0.0, 0.0, 240.0, 240.0, 0.0, 240.0, 120.0, 120.0, 40.0, 0.0];
    assert_close(&points.read(), &expected.map(|code| code / 255.0), 1.0 / 255.0);
}
