//! Every subgroup and quad operation, for any partition of the workgroup into subgroups.

use std::collections::BTreeMap;

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, Shader, get_gpu};

use crate::generate_random_bits;

const INVOCATION_COUNT: usize = 128;

/// A subgroup as seen by the invocation `lane`.
struct Subgroup<'a> {
    /// The `x` of each active lane.
    values: &'a [i32],
    lane: usize,
    size: usize,
}

impl Subgroup<'_> {
    /// `None` for a lane that is not active, whose value is indeterminate.
    fn get_value(&self, lane: usize) -> Option<i32> {
        self.values.get(lane).copied()
    }

    /// The product of the shader's `factor` over the first `count` lanes.
    fn compute_product(&self, count: usize) -> Option<i32> {
        let factor = |(lane, x): (usize, &i32)| (x.signum() | 1) << u8::from(lane == 1);
        Some(self.values[..count].iter().enumerate().map(factor).product())
    }

    fn fold(&self, combine: fn(i32, i32) -> i32) -> Option<i32> {
        self.values.iter().copied().reduce(combine)
    }
}

/// An expression that converts to `i32`, and its value.
type Case = (&'static str, fn(&Subgroup) -> Option<i32>);

/// In these, `v` is `x` in the type under test.
const NUMERIC_CASES: [Case; 18] = [
    ("subgroupAdd(v)", |subgroup| Some(subgroup.values.iter().sum())),
    ("subgroupInclusiveAdd(v)", |subgroup| Some(subgroup.values[..=subgroup.lane].iter().sum())),
    ("subgroupExclusiveAdd(v)", |subgroup| Some(subgroup.values[..subgroup.lane].iter().sum())),
    ("subgroupMul(factor)", |subgroup| subgroup.compute_product(subgroup.values.len())),
    ("subgroupInclusiveMul(factor)", |subgroup| subgroup.compute_product(subgroup.lane + 1)),
    ("subgroupExclusiveMul(factor)", |subgroup| subgroup.compute_product(subgroup.lane)),
    ("subgroupBroadcast(v, 3i)", |subgroup| subgroup.get_value(3)),
    ("subgroupBroadcastFirst(v)", |subgroup| subgroup.get_value(0)),
    ("subgroupShuffle(v, i32(size - 1 - lane))", |subgroup| {
        subgroup.get_value(subgroup.size - 1 - subgroup.lane)
    }),
    ("subgroupShuffleXor(v, 3)", |subgroup| subgroup.get_value(subgroup.lane ^ 3)),
    ("quadBroadcast(v, 2u)", |subgroup| subgroup.get_value(subgroup.lane & !3 | 2)),
    ("quadSwapX(v)", |subgroup| subgroup.get_value(subgroup.lane ^ 1)),
    ("quadSwapY(v)", |subgroup| subgroup.get_value(subgroup.lane ^ 2)),
    ("quadSwapDiagonal(v)", |subgroup| subgroup.get_value(subgroup.lane ^ 3)),
    // WGSL leaves the result indeterminate outside the subgroup. These are wgslc's results.
    ("subgroupShuffle(v, lane + size + 1)", |subgroup| {
        subgroup.get_value((subgroup.lane + 1) % subgroup.size)
    }),
    ("subgroupShuffleXor(v, size + 1)", |subgroup| subgroup.get_value(subgroup.lane ^ 1)),
    ("subgroupShuffleUp(v, 2)", |subgroup| {
        subgroup.lane.checked_sub(2).map_or(Some(0), |lane| subgroup.get_value(lane))
    }),
    ("subgroupShuffleDown(v, 3)", |subgroup| match subgroup.lane + 3 < subgroup.size {
        true => subgroup.get_value(subgroup.lane + 3),
        false => Some(0),
    }),
];

const SIGNED_CASES: [Case; 2] = [
    ("subgroupMin(v)", |subgroup| subgroup.fold(i32::min)),
    ("subgroupMax(v)", |subgroup| subgroup.fold(i32::max)),
];

const UNSIGNED_CASES: [Case; 2] = [
    ("subgroupMin(v)", |subgroup| subgroup.fold(|a, b| (a as u32).min(b as u32) as i32)),
    ("subgroupMax(v)", |subgroup| subgroup.fold(|a, b| (a as u32).max(b as u32) as i32)),
];

const BITWISE_AND_VOTE_CASES: [Case; 11] = [
    ("subgroupAnd(x | 6)", |subgroup| Some(subgroup.fold(|a, b| a & b)? | 6)),
    ("subgroupOr(u32(x) & 0x15)", |subgroup| Some(subgroup.fold(|a, b| a | b)? & 0x15)),
    ("subgroupXor(x)", |subgroup| subgroup.fold(|a, b| a ^ b)),
    ("subgroupAll(x > -7)", |subgroup| Some(subgroup.values.iter().all(|&x| x > -7).into())),
    ("subgroupAll(x > -9)", |_| Some(1)),
    ("subgroupAny(x == 7)", |subgroup| Some(subgroup.values.contains(&7).into())),
    ("subgroupAny(x == 8)", |_| Some(0)),
    ("subgroupElect()", |subgroup| Some((subgroup.lane == 0).into())),
    ("subgroupBallot(x < 0).x", |subgroup| {
        Some(
            subgroup
                .values
                .iter()
                .take(32)
                .enumerate()
                .map(|(lane, &x)| i32::from(x < 0) << lane)
                .sum(),
        )
    }),
    ("dot(countOneBits(subgroupBallot(true)), vec4(1))", |subgroup| {
        Some(subgroup.values.len() as i32)
    }),
    // The lanes return from different statements, and must reconverge.
    ("subgroupAdd(magnitude(x))", |subgroup| Some(subgroup.values.iter().map(|x| x.abs()).sum())),
];

/// Runs `cases` with `v` of type `ty`, checks `swizzle` of each result, and returns the subgroup
/// size.
fn check_cases(ty: &str, swizzle: &str, attribute: &str, cases: &[Case]) -> usize {
    let results: Vec<_> = cases.iter().map(|case| format!("i32({}{swizzle})", case.0)).collect();
    let (scalar, width) = (ty.trim_start_matches("vec3<").trim_end_matches('>'), cases.len() + 4);
    let source = format!(
        "enable subgroups{}{};
        @group(0) @binding(0) var<storage, read_write> out: array<array<i32, {width}>>;
        @group(0) @binding(1) var<storage> values: array<i32>;
        fn magnitude(x: i32) -> i32 {{
            for (var guess = 0; guess < 8; guess++) {{ if guess == abs(x) {{ return guess; }} }}
            return 8;
        }}
        @compute @workgroup_size({INVOCATION_COUNT}) {attribute} fn main(
            @builtin(local_invocation_index) index: u32,
            @builtin(subgroup_id) id: u32,
            @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_size) size: u32,
            @builtin(num_subgroups) count: u32,
        ) {{
            let x = values[index];
            let v = {ty}({scalar}(x));
            let factor = {ty}({scalar}((sign(x) | 1) << u32(lane == 1)));
            out[index] = array(i32(id), i32(lane), i32(size), i32(count), {});
        }}",
        if scalar == "f16" { ", f16" } else { "" },
        if attribute.is_empty() { "" } else { ", subgroup_size_control" },
        results.join(",\n"),
    );
    let values: Vec<i32> =
        generate_random_bits(9).map(|bits| bits as i32 >> 28).take(INVOCATION_COUNT).collect();
    let out = Buffer::zeroed::<i32>(INVOCATION_COUNT * width);
    Shader::new(&source)
        .bind(0, 0, out.as_storage())
        .bind(0, 1, Buffer::new(&values).as_read_only_storage())
        .dispatch([1, 1, 1]);

    let out = out.read::<i32>();
    let mut subgroups = BTreeMap::<i32, BTreeMap<i32, (i32, &[i32])>>::new();
    for (row, x) in out.chunks(width).zip(values) {
        let previous = subgroups.entry(row[0]).or_default().insert(row[1], (x, row));
        assert!(previous.is_none(), "two invocations are lane {} of subgroup {}", row[1], row[0]);
    }
    let (size, count) = (out[2], out[3]);
    assert!(subgroups.keys().copied().eq(0..count), "{count} subgroups are {:?}", subgroups.keys());
    for members in subgroups.values() {
        let values: Vec<i32> = members.values().map(|member| member.0).collect();
        for (lane, (_, row)) in members.values().enumerate() {
            assert_eq!(row[1..4], [lane as i32, size, count]);
            for (&actual, (expression, compute_expected)) in row[4..].iter().zip(cases) {
                let expected =
                    compute_expected(&Subgroup { values: &values, lane, size: size as usize });
                let is_match = expected.is_none_or(|expected| expected == actual);
                assert!(
                    is_match,
                    "`{expression}` of {ty} is {actual} in lane {lane} of {values:?}"
                );
            }
        }
    }
    size as usize
}

#[test]
fn arithmetic_and_shuffles_of_each_type() {
    if !get_gpu().check_features(Features::SUBGROUP) {
        return;
    }
    let signed = [&NUMERIC_CASES[..], &SIGNED_CASES].concat();
    for (ty, swizzle) in [("i32", ""), ("f32", ""), ("vec3<f32>", ".z")] {
        check_cases(ty, swizzle, "", &signed);
    }
    check_cases("u32", "", "", &[&NUMERIC_CASES[..], &UNSIGNED_CASES].concat());
    if get_gpu().check_features(Features::SHADER_F16) {
        check_cases("f16", "", "", &signed);
        check_cases("vec3<f16>", ".z", "", &signed);
    }
}

#[test]
fn reads_from_inactive_invocations_give_zero() {
    if !get_gpu().check_features(Features::SUBGROUP) {
        return;
    }
    // Subgroups have at least 4 invocations, so 3 fit in one and leave its first quad incomplete.
    testkit::gpu::assert_compute_output::<u32, [u32; 7]>(
        "enable subgroups;
         diagnostic(off, subgroup_uniformity);
         @group(0) @binding(0) var<storage, read_write> out: array<array<u32, 7>>;
         @compute @workgroup_size(3) fn main(@builtin(subgroup_invocation_id) id: u32) {
             let x = id + 10;
             out[id] = array(
                 subgroupShuffleDown(x, 1), subgroupShuffleXor(x, 1), subgroupShuffle(x, id + 2 - (id & 2) * 2),
                 subgroupBroadcast(x, 3) + subgroupBroadcast(x, 127), quadSwapY(x), quadBroadcast(x, 3), 99,
             );
             if id != 1 { out[id][6] = subgroupShuffle(x, 1) + subgroupBroadcast(x, 2); }
         }",
        &[],
        &[[11, 11, 12, 0, 12, 0, 12], [12, 10, 0, 0, 0, 0, 99], [0, 0, 10, 0, 10, 0, 12]],
    );
}

#[test]
fn bitwise_operations_and_votes() {
    if get_gpu().check_features(Features::SUBGROUP) {
        check_cases("i32", "", "", &BITWISE_AND_VOTE_CASES);
    }
}

#[test]
fn required_subgroup_size_is_used() {
    // wgpu cannot pass a required size to Vulkan, so this needs a device with a single subgroup
    // size.
    let info = get_gpu().adapter.get_info();
    let size = info.subgroup_min_size;
    if get_gpu().check_features(Features::SUBGROUP)
        && get_gpu().check_support("`@subgroup_size`", size == info.subgroup_max_size)
    {
        assert_eq!(
            check_cases("i32", "", &format!("@subgroup_size({size})"), &SIGNED_CASES),
            size as usize
        );
    }
}
