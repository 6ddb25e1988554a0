//! The built-in invocation and workgroup ids, and their linear indices.

use testkit::gpu::{Buffer, Shader};

const WORKGROUP_SIZE: [u32; 3] = [2, 3, 5];
const WORKGROUP_COUNT: [u32; 3] = [4, 2, 3];

fn to_linear_index([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u32 {
    (z * height + y) * width + x
}

/// Each invocation's global id, local id and workgroup id, in the order of the global index.
fn iter_invocations() -> impl Iterator<Item = [[u32; 3]; 3]> {
    let [width, height, depth] = [0, 1, 2].map(|axis| WORKGROUP_SIZE[axis] * WORKGROUP_COUNT[axis]);
    (0..width * height * depth).map(move |index| {
        let global = [index % width, index / width % height, index / (width * height)];
        let local = [0, 1, 2].map(|axis| global[axis] % WORKGROUP_SIZE[axis]);
        [global, local, [0, 1, 2].map(|axis| global[axis] / WORKGROUP_SIZE[axis])]
    })
}

#[test]
fn ids_and_indices_agree_on_a_grid_with_distinct_dimensions() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> out: array<array<vec4u, 4>>;
        struct Group { @builtin(workgroup_index) index: u32, @builtin(workgroup_id) id: vec3u }
        @compute @workgroup_size(2, 3, 5) fn main(
            @builtin(global_invocation_index) index: u32,
            @builtin(global_invocation_id) global: vec3u,
            @builtin(local_invocation_id) local: vec3u,
            @builtin(local_invocation_index) local_index: u32,
            group: Group,
            @builtin(num_workgroups) groups: vec3u,
        ) {
            out[index] = array(
                vec4(global, 0), vec4(local, local_index), vec4(group.id, group.index), vec4(groups, 0));
        }";
    let to_vec4 = |[x, y, z]: [u32; 3], last| [x, y, z, last];
    let expected = iter_invocations().map(|[global, local, group]| {
        let (local, group) = (
            to_vec4(local, to_linear_index(local, WORKGROUP_SIZE)),
            to_vec4(group, to_linear_index(group, WORKGROUP_COUNT)),
        );
        [to_vec4(global, 0), local, group, to_vec4(WORKGROUP_COUNT, 0)]
    });
    let expected: Vec<_> = expected.collect();
    let out = Buffer::zeroed::<[[u32; 4]; 4]>(expected.len());
    Shader::new(SOURCE).bind(0, 0, out.as_storage()).dispatch(WORKGROUP_COUNT);
    assert_eq!(out.read::<[[u32; 4]; 4]>(), expected);
}

#[test]
fn linear_indices_need_no_ids_and_follow_an_overridden_size() {
    const SOURCE: &str = "
        override height = 1u;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(2, height, 5) fn main(
            @builtin(global_invocation_index) index: u32,
            @builtin(workgroup_index) group: u32,
        ) {
            out[index] = group + 1;
        }";
    let expected: Vec<_> =
        iter_invocations().map(|[.., group]| to_linear_index(group, WORKGROUP_COUNT) + 1).collect();
    let options = wgslc::Options { overrides: vec![("height".into(), 3.0)], ..Default::default() };
    let out = Buffer::zeroed::<u32>(expected.len());
    Shader::with_options(SOURCE, &options).bind(0, 0, out.as_storage()).dispatch(WORKGROUP_COUNT);
    assert_eq!(out.read::<u32>(), expected);
}
