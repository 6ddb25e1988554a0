//! 64-bit, float and texture atomics, with 64 contending invocations.

use testkit::gpu::wgpu::{Features, StorageTextureAccess, TextureFormat, TextureViewDimension};
use testkit::gpu::{Texture, TextureSpec};

use super::{Builds, declare_buffers, dispatch_once};
use crate::generate_random_bits;

const MAIN: &str = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32)";

fn generate_longs() -> Vec<u64> {
    let halves = generate_random_bits(1).zip(generate_random_bits(2));
    halves.map(|(high, low)| u64::from(high) << 32 | u64::from(low)).take(64).collect()
}

#[test]
fn minimum_and_maximum_compare_64_bits_with_their_sign() {
    let input = generate_longs();
    let signed = input.iter().map(|&value| value as i64);
    let expected = [
        ("u64", [0, *input.iter().max().unwrap()]),
        ("i64", [signed.clone().min().unwrap() as u64, signed.max().unwrap() as u64]),
    ];
    for (ty, expected) in expected {
        let source = format!(
            "{} {MAIN} {{ atomicMin(&out[0], input[i]); atomicMax(&out[1], input[i]); }}",
            declare_buffers(&format!("atomic<{ty}>"), ty)
        );
        Builds::new(source, Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX)
            .assert_output(&input, &expected);
    }
}

#[test]
fn every_64_bit_operation_works_in_storage_and_workgroup_memory() {
    let input = generate_longs();
    let sum = input.iter().fold(0u64, |sum, &value| sum.wrapping_add(value));
    let parity = input.iter().fold(0, |parity, value| parity ^ value);
    let source = format!(
        "{} var<workgroup> total: atomic<u64>;
         {MAIN} {{
             atomicAdd(&total, input[i]);
             atomicSub(&out[1], input[i]);
             atomicXor(&out[2], input[i]);
             atomicOr(&out[3], 1lu << i);
             workgroupBarrier();
             if i == 0 {{
                 atomicStore(&out[0], atomicExchange(&total, input[0]));
                 let failed = atomicCompareExchangeWeak(&total, input[0] ^ (1lu << 40u), 0lu);
                 atomicStore(&out[4], failed.old_value + u64(failed.exchanged));
                 atomicAnd(&total, input[1]);
                 atomicStore(&out[5], atomicLoad(&total));
             }}
         }}",
        declare_buffers("atomic<u64>", "u64")
    );
    let expected = [sum, sum.wrapping_neg(), parity, u64::MAX, input[0], input[0] & input[1]];
    Builds::new(source, Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS)
        .assert_output(&input, &expected);
}

#[test]
fn float_atomics_add_subtract_and_exchange() {
    // Multiples of 0.25 have an exact sum in any order.
    let input: Vec<f32> =
        generate_random_bits(3).map(|bits| (bits % 999) as f32 / 4.0).take(64).collect();
    let source = format!(
        "{} {MAIN} {{
             atomicAdd(&out[0], input[i]);
             atomicSub(&out[1], input[i]);
             if i == 0 {{
                 atomicStore(&out[2], 1.5);
                 atomicStore(&out[3], atomicExchange(&out[2], -2.5));
                 atomicStore(&out[4], 2 * atomicLoad(&out[2]));
             }}
         }}",
        declare_buffers("atomic<f32>", "f32")
    );
    let sum: f32 = input.iter().sum();
    Builds::new(source, Features::SHADER_FLOAT32_ATOMIC)
        .assert_instructions(&["OpAtomicFAddEXT"])
        .assert_output(&input, &[sum, -sum, -2.5, 1.5, -5.0]);
}

/// The suffix of a `textureAtomic` builtin, and its new value.
type Operation = (&'static str, fn(u32, u32) -> u32);

#[test]
fn texture_atomics_modify_the_addressed_texel() {
    const INITIAL: u32 = 0x7fff_00f0;
    let input: Vec<u32> =
        generate_random_bits(4).map(|bits| bits & 0xf0ff_fff0 | 0x30).take(64).collect();
    let operations: [Operation; 4] = [
        ("Add", u32::wrapping_add),
        ("And", |a, b| a & b),
        ("Or", |a, b| a | b),
        ("Xor", |a, b| a ^ b),
    ];
    for (format, name, ty) in
        [(TextureFormat::R32Uint, "r32uint", "u32"), (TextureFormat::R32Sint, "r32sint", "i32")]
    {
        let extremes: [Operation; 2] = match format {
            TextureFormat::R32Uint => [("Min", u32::min), ("Max", u32::max)],
            _ => [
                ("Min", |a, b| (a as i32).min(b as i32) as u32),
                ("Max", |a, b| (a as i32).max(b as i32) as u32),
            ],
        };
        let operations = [&operations[..], &extremes].concat();
        let calls = operations.iter().enumerate().map(|(x, (operation, _))| {
            format!("textureAtomic{operation}(image, vec2({x}, 0), 1, input[i]);")
        });
        let source = format!(
            "{} @group(0) @binding(2) var image: texture_storage_2d_array<{name}, atomic>;
             {MAIN} {{ {} }}",
            declare_buffers("u32", ty),
            calls.collect::<String>()
        );
        let results =
            operations.iter().map(|(_, model)| input.iter().copied().fold(INITIAL, model));
        let expected: Vec<_> = [INITIAL; 6].into_iter().chain(results).collect();
        Builds::new(source, Features::TEXTURE_ATOMIC).run(|shader| {
            let spec = TextureSpec::new_2d(format, 6, 1);
            let spec =
                TextureSpec { dimension: TextureViewDimension::D2Array, size: [6, 1, 2], ..spec };
            let image = Texture::new(spec).with_texels(&[INITIAL; 12]);
            let shader = shader.bind(0, 2, image.as_storage(StorageTextureAccess::Atomic));
            dispatch_once::<u32, u32>(shader, &input, 1);
            assert_eq!(image.read::<u32>(0), expected, "{name}");
        });
    }
}

#[test]
fn texture_atomics_compare_64_bits() {
    let input = generate_longs();
    let source = format!(
        "{} @group(0) @binding(2) var image: texture_storage_2d<r64uint, atomic>;
         {MAIN} {{
             textureAtomicMin(image, vec2(0, 0), input[i]);
             textureAtomicMax(image, vec2(1, 0), input[i]);
         }}",
        declare_buffers("u32", "u64")
    );
    let expected = [*input.iter().min().unwrap(), *input.iter().max().unwrap()];
    Builds::new(source, Features::SHADER_INT64 | Features::TEXTURE_INT64_ATOMIC)
        .assert_instructions(&["Int64ImageEXT", "R64ui", "OpAtomicUMin %ulong"])
        .run(|shader| {
            let image = Texture::new_2d(TextureFormat::R64Uint, 2, 1).with_texels(&[u64::MAX, 0]);
            let shader = shader.bind(0, 2, image.as_storage(StorageTextureAccess::Atomic));
            dispatch_once::<u64, u32>(shader, &input, 1);
            assert_eq!(image.read::<u64>(0), expected);
        });
}
