//! Storage textures in every format, dimension and access mode.

use std::collections::BTreeSet;
use std::fmt::Write;

use testkit::gpu::wgpu::{StorageTextureAccess as Access, TextureFormat, TextureViewDimension};
use testkit::gpu::{Buffer, Shader, Texture, TextureSpec, get_gpu};
use wgslc::Options;
use wgslc::reflection::TexelFormat;

use crate::generate_random_bits;

#[rustfmt::skip]
const FORMATS: [TextureFormat; 40] = {
    use TextureFormat::*;
    [
        R8Unorm, R8Snorm, R8Uint, R8Sint, Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint,
        Rgba8Unorm, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Bgra8Unorm,
        R16Unorm, R16Snorm, R16Uint, R16Sint, R16Float,
        Rg16Unorm, Rg16Snorm, Rg16Uint, Rg16Sint, Rg16Float,
        Rgba16Unorm, Rgba16Snorm, Rgba16Uint, Rgba16Sint, Rgba16Float,
        R32Uint, R32Sint, R32Float, Rg32Uint, Rg32Sint, Rg32Float,
        Rgba32Uint, Rgba32Sint, Rgba32Float, Rgb10a2Unorm, Rgb10a2Uint, Rg11b10Ufloat,
    ]
};

const ACCESSES: [(Access, &str); 3] =
    [(Access::WriteOnly, "write"), (Access::ReadOnly, "read"), (Access::ReadWrite, "read_write")];

/// A texture dimension, with a size of [`TEXEL_COUNT`] texels.
struct TextureShape {
    name: &'static str,
    dimension: TextureViewDimension,
    size: [u32; 3],
    /// The address arguments, in terms of a `vec3` named `coords`.
    address: &'static str,
    /// The size of `T`, as a `vec3u`.
    query: &'static str,
}

const TEXEL_COUNT: usize = 24;

const SHAPES: [TextureShape; 4] = {
    use TextureViewDimension::*;
    let array_query = "vec3(textureDimensions(T), textureNumLayers(T))";
    [
        TextureShape {
            name: "1d",
            dimension: D1,
            size: [24, 1, 1],
            address: "coords.x",
            query: "vec3(textureDimensions(T), 1, 1)",
        },
        TextureShape {
            name: "2d",
            dimension: D2,
            size: [6, 4, 1],
            address: "coords.xy",
            query: "vec3(textureDimensions(T), 1)",
        },
        TextureShape {
            name: "2d_array",
            dimension: D2Array,
            size: [4, 3, 2],
            address: "coords.xy, u32(coords.z)",
            query: array_query,
        },
        TextureShape {
            name: "3d",
            dimension: D3,
            size: [2, 3, 4],
            address: "coords",
            query: "textureDimensions(T)",
        },
    ]
};

/// A format's texel encoding, parsed from its name.
struct Encoding {
    name: String,
    /// The component index and bit width of each channel, from the least significant bits up.
    channels: Vec<(usize, u32)>,
    kind: &'static str,
}

impl Encoding {
    fn from_format(format: TextureFormat) -> Self {
        let name = format!("{format:?}").to_lowercase();
        let kinds = ["unorm", "snorm", "uint", "sint", "ufloat", "float"];
        let kind = kinds.into_iter().find(|kind| name.ends_with(kind)).unwrap();
        let mut channels = Vec::new();
        let mut rest = &name[..name.len() - kind.len()];
        while let Some(digits) = rest.find(char::is_numeric) {
            let end = rest[digits..]
                .find(char::is_alphabetic)
                .map_or(rest.len(), |length| digits + length);
            let width: u32 = rest[digits..end].parse().unwrap();
            channels.extend(
                rest[..digits].chars().map(|component| ("rgba".find(component).unwrap(), width)),
            );
            rest = &rest[end..];
        }
        Self { name, channels, kind }
    }

    fn get_vector_type(&self) -> &'static str {
        match self.kind {
            "uint" => "vec4u",
            "sint" => "vec4i",
            _ => "vec4f",
        }
    }

    /// Returns a channel's encoding, derived from `random_bits`, and its value.
    fn generate_channel(&self, width: u32, random_bits: u32) -> (u32, f64) {
        let (code, max_code) = (random_bits >> (32 - width), f64::from(u32::MAX >> (32 - width)));
        let signed = f64::from(random_bits as i32 >> (32 - width));
        match self.kind {
            "uint" => (code, code.into()),
            "sint" => (code, signed),
            "unorm" => (code, f64::from(code) / max_code),
            // The two lowest codes both decode to -1.
            "snorm" if code == 1 << (width - 1) => (code + 1, -1.0),
            "snorm" => (code, signed / (max_code / 2.0).floor()),
            _ => {
                let (exponent_bits, has_sign) =
                    (if width == 32 { 8 } else { 5 }, self.kind == "float");
                let fraction_bits = width - exponent_bits - u32::from(has_sign);
                let (fraction, power) =
                    (code % (1 << fraction_bits), (random_bits % 16) as i32 - 8);
                let exponent = (power + (1 << (exponent_bits - 1)) - 1) as u32;
                let sign = if has_sign { random_bits >> 31 } else { 0 };
                let magnitude =
                    (1.0 + f64::from(fraction) / f64::from(1 << fraction_bits)) * 2f64.powi(power);
                let code = sign << (width - 1) | exponent << fraction_bits | fraction;
                (code, if sign == 1 { -magnitude } else { magnitude })
            }
        }
    }

    /// Returns the bytes of a random texture, and their decoded texels.
    fn generate_contents(&self, seed: u32) -> (Vec<u8>, Vec<[f64; 4]>) {
        let (mut random_bits, mut bytes) = (generate_random_bits(seed), Vec::new());
        let texel = |_| {
            let (mut bits, mut bit_count, mut texel) = (0u128, 0, [0.0, 0.0, 0.0, 1.0]);
            for &(component, width) in &self.channels {
                let code;
                (code, texel[component]) =
                    self.generate_channel(width, random_bits.next().unwrap());
                bits |= u128::from(code) << bit_count;
                bit_count += width;
            }
            bytes.extend(&bits.to_le_bytes()[..bit_count as usize / 8]);
            texel
        };
        let texels = (0..TEXEL_COUNT).map(texel).collect();
        (bytes, texels)
    }

    fn to_word(&self, value: f64) -> u32 {
        if self.kind.ends_with("int") { value as i64 as u32 } else { (value as f32).to_bits() }
    }

    fn matches_value(&self, word: u32, value: f64) -> bool {
        match self.kind.ends_with("norm") {
            true => (f64::from(f32::from_bits(word)) - value).abs() < 0.4 / 65535.0,
            false => word == self.to_word(value),
        }
    }

    /// Whether two textures' bytes agree. Vulkan lets a normalized channel round either way.
    fn matches_bytes(&self, actual: &[u8], expected: &[u8]) -> bool {
        let decode_channels = |bytes: &[u8]| -> Vec<u32> {
            let mut bits =
                bytes.iter().flat_map(|byte| (0..8).map(move |bit| u32::from(byte >> bit & 1)));
            let widths = self.channels.iter().cycle().take(TEXEL_COUNT * self.channels.len());
            widths
                .map(|&(_, width)| (0..width).map(|bit| bits.next().unwrap() << bit).sum())
                .collect()
        };
        let tolerance = u32::from(self.kind.ends_with("norm"));
        decode_channels(actual)
            .into_iter()
            .zip(decode_channels(expected))
            .all(|(a, b)| a.abs_diff(b) <= tolerance)
    }
}

/// The shader's output for one texture: its size, each texel, and an out-of-bounds load.
type ShaderOutput = [[u32; 4]; TEXEL_COUNT + 2];

/// Generates code that reads texture `slot` and then overwrites it, as far as `access` allows.
fn generate_accesses(slot: usize, shape: &TextureShape, access: Access, vector: &str) -> String {
    let (address, query) = (shape.address, shape.query.replace('T', &format!("t{slot}")));
    let (mut loop_body, mut out_of_bounds) = (String::new(), String::new());
    if access != Access::WriteOnly {
        let load = format!("bitcast<vec4u>(textureLoad(t{slot}, {address}))");
        loop_body += &format!("outputs[{slot}][1 + i] = {load};");
        out_of_bounds += &format!(
            "{{ let coords = vec3i(size); outputs[{slot}][1 + {TEXEL_COUNT}] = {load}; }}"
        );
    }
    if access != Access::ReadOnly {
        loop_body += &format!("textureStore(t{slot}, {address}, bitcast<{vector}>(texels[i]));");
        let axis_count = if shape.name == "1d" { 1 } else { 2 + u32::from(shape.size[2] > 1) };
        out_of_bounds += &format!(
            "for (var i = 0; i < 2 * {axis_count}; i++) {{
                var coords = vec3i();
                coords[i / 2] = select(-1, i32(size[i / 2]), i % 2 == 0);
                textureStore(t{slot}, {address}, {vector}(1));
            }}"
        );
    }
    // The out-of-bounds load comes second, so that it observes the store in a `read_write` texture.
    // The loop count is a runtime value, since a driver that unrolls these loops takes seconds per
    // format.
    format!(
        "{{ let size = {query};
            outputs[{slot}][0] = vec4(size, 0);
            for (var i = 0u; i < arrayLength(&texels); i++) {{
                let coords = vec3(i, i / size.x, i / (size.x * size.y)) % size;
                {loop_body}
            }}
            {out_of_bounds}
        }}"
    )
}

/// Tests every shape of a texture declared as `declared_format` and bound as `bound_format`.
/// Returns the access modes that the device does not support for it.
fn check_format(
    declared_format: TextureFormat,
    bound_format: TextureFormat,
    options: &Options,
) -> Vec<&'static str> {
    let encoding = Encoding::from_format(declared_format);
    let (accesses, unsupported): (Vec<_>, Vec<_>) = ACCESSES
        .into_iter()
        .partition(|&(access, _)| Texture::supports_storage(bound_format, access));
    let uses: Vec<_> = accesses
        .iter()
        .flat_map(|access| SHAPES.iter().map(move |shape| (shape, *access)))
        .collect();
    if !uses.is_empty() {
        check_accesses(&encoding, bound_format, &uses, options);
    }
    unsupported.into_iter().map(|(_, name)| name).collect()
}

fn check_accesses(
    encoding: &Encoding,
    format: TextureFormat,
    uses: &[(&TextureShape, (Access, &str))],
    options: &Options,
) {
    let (mut source, mut body) = (String::new(), String::new());
    for (slot, (shape, (access, mode))) in uses.iter().enumerate() {
        let ty = format!("texture_storage_{}<{}, {mode}>", shape.name, encoding.name);
        writeln!(source, "@group(1) @binding({slot}) var t{slot}: {ty};").unwrap();
        body += &generate_accesses(slot, shape, *access, encoding.get_vector_type());
    }
    source += &format!(
        "@group(0) @binding(0) var<storage> texels: array<vec4u>;
        @group(0) @binding(1) var<storage, read_write> outputs: array<array<vec4u, {TEXEL_COUNT} + 2>>;
        @compute @workgroup_size(1) fn main() {{ {body} }}"
    );

    let [(old_bytes, old), (new_bytes, new)] = [1, 2].map(|seed| encoding.generate_contents(seed));
    let words: Vec<_> =
        new.iter().map(|texel| texel.map(|value| encoding.to_word(value))).collect();
    let outputs = Buffer::zeroed::<ShaderOutput>(uses.len());
    let mut shader = Shader::with_options(&source, options)
        .bind(0, 0, Buffer::new(&words).as_read_only_storage())
        .bind(0, 1, outputs.as_storage());
    let mut textures = Vec::new();
    for (slot, &(&TextureShape { dimension, size, .. }, (access, _))) in (0..).zip(uses) {
        let spec = TextureSpec { format, dimension, size, mip_levels: 1, samples: 1 };
        textures.push(Texture::new(spec).with_texels(&old_bytes));
        shader = shader.bind(1, slot, textures[slot as usize].as_storage(access));
    }
    shader.dispatch([1, 1, 1]);

    for ((&(shape, (access, mode)), texture), output) in
        uses.iter().zip(textures).zip(outputs.read::<ShaderOutput>())
    {
        let type_name = format!("texture_storage_{}<{}, {mode}>", shape.name, encoding.name);
        assert_eq!(output[0][..3], shape.size, "the size of {type_name}");
        let actual = texture.read::<u8>(0);
        let expected = if access == Access::ReadOnly { &old_bytes } else { &new_bytes };
        assert!(
            encoding.matches_bytes(&actual, expected),
            "{type_name} contains {actual:?}, not {expected:?}"
        );
        if access == Access::WriteOnly {
            continue;
        }
        // A store may have rounded the last texel, so the load is checked only if it did not.
        let last = if access == Access::ReadOnly {
            old.last()
        } else {
            new.last().filter(|_| actual == new_bytes)
        };
        for (words, texel) in output[1..].iter().zip(old.iter().chain(last)) {
            let is_match =
                (0..4).all(|component| encoding.matches_value(words[component], texel[component]));
            assert!(is_match, "{type_name} loads {words:x?} for {texel:?}");
        }
    }
}

#[test]
fn every_format_is_written_and_read_in_every_shape() {
    let mut skipped = Vec::new();
    for format in FORMATS {
        let (name, unsupported) =
            (Encoding::from_format(format).name, check_format(format, format, &Options::default()));
        let is_optional = format == TextureFormat::Bgra8Unorm || needs_extended_formats(&name);
        assert!(
            is_optional || unsupported.is_empty(),
            "Vulkan requires {name}, but not {unsupported:?}"
        );
        skipped.extend(unsupported.into_iter().map(|mode| format!("<{name}, {mode}>")));
    }
    get_gpu().check_support(&format!("storage textures {}", skipped.join(" ")), skipped.is_empty());
}

#[test]
fn rgba_view_of_bgra_keeps_blue_first() {
    let options = Options { rgba_view_of_bgra: true, ..Options::default() };
    let unsupported = check_format(TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm, &options);
    assert!(unsupported.is_empty(), "Vulkan requires rgba8unorm, but not {unsupported:?}");
}

/// `dialect::atomics` tests `r64uint`.
#[test]
fn every_texel_format_is_tested() {
    let tested: BTreeSet<_> = FORMATS.map(|format| Encoding::from_format(format).name).into();
    assert_eq!(
        tested,
        TexelFormat::ALL
            .iter()
            .filter(|format| format.name() != "r64uint")
            .map(|format| format.name().to_owned())
            .collect()
    );
}

/// Whether SPIR-V's `Shader` capability lacks the format.
fn needs_extended_formats(name: &str) -> bool {
    let is_wide_norm = name.contains("16") && name.ends_with("norm");
    !["rgba", "bgra", "r32"].iter().any(|start| name.starts_with(start)) || is_wide_norm
}

fn to_spirv_format(Encoding { name, kind, .. }: &Encoding) -> String {
    let suffix = match *kind {
        "unorm" => "",
        "snorm" => "Snorm",
        "uint" => "ui",
        "sint" => "i",
        _ => "f",
    };
    match &name[..name.len() - kind.len()] {
        "bgra8" => "Unknown".into(),
        "rg11b10" => "R11fG11fB10f".into(),
        "rgb10a2" if *kind == "unorm" => "Rgb10A2".into(),
        channels => format!("R{}{suffix}", &channels[1..]),
    }
}

#[test]
fn capability_is_declared_only_when_required() {
    for (encoding, shape) in FORMATS
        .iter()
        .flat_map(|&format| SHAPES.iter().map(move |shape| (Encoding::from_format(format), shape)))
    {
        let (name, address, vector) = (&encoding.name, shape.address, encoding.get_vector_type());
        let store = format!("textureStore(t, {address}, {vector}());");
        let load = format!("out = bitcast<vec4u>(textureLoad(t, {address}));");
        for (mode, body) in
            [("write", &store), ("read", &load), ("read_write", &store), ("read_write", &load)]
        {
            let source = format!(
                "@group(0) @binding(0) var t: texture_storage_{}<{name}, {mode}>;
                @group(0) @binding(1) var<storage, read_write> out: vec4u;
                @compute @workgroup_size(1) fn main(@builtin(workgroup_id) coords: vec3u) {{ {body} }}",
                shape.name
            );
            let (loads, is_bgra) = (*body == load, name == "bgra8unorm");
            let capabilities = [
                ("Shader", true),
                ("Image1D", shape.name == "1d"),
                ("StorageImageExtendedFormats", needs_extended_formats(name)),
                ("ImageQuery", loads),
                ("StorageImageReadWithoutFormat", is_bgra && mode != "write"),
                ("StorageImageWriteWithoutFormat", is_bgra && mode != "read"),
            ];
            let expected: BTreeSet<_> = capabilities
                .iter()
                .filter(|capability| capability.1)
                .map(|capability| capability.0)
                .collect();
            let words = wgslc::compile(&source, &Options::default()).unwrap().words;
            testkit::spirv::assert_valid(&words);
            let listing = testkit::spirv::disassemble(&words).unwrap();
            let declared =
                listing.lines().filter_map(|line| line.trim().strip_prefix("OpCapability "));
            assert_eq!(declared.collect::<BTreeSet<_>>(), expected, "in {source}");
            let image = listing.lines().find(|line| line.contains("OpTypeImage")).unwrap();
            assert!(
                image.ends_with(&format!(" 2 {}", to_spirv_format(&encoding))),
                "{image} for {name}"
            );
        }
    }
}
