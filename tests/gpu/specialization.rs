//! One precompiled module creates pipelines with different specialization constants.

use testkit::gpu::{Buffer, dispatch_specialized};
use wgslc::reflection::Scalar;
use wgslc::{Module, Options};

const OUTPUT_BUFFER: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";

/// The values that the host sets, and the words that the shader must then write.
type Case<'a> = (&'a [(&'a str, f64)], &'a [u32]);

#[track_caller]
fn check_specializations(source: &str, cases: &[Case]) {
    let module = Module::parse(&format!("{source}\n{OUTPUT_BUFFER}")).unwrap();
    for optimize in [false, true] {
        let options = Options { specialization_constants: true, optimize, ..Options::default() };
        let output = module.compile(&options).unwrap();
        for (values, expected) in cases {
            let mut constants = Vec::new();
            for &(name, value) in *values {
                let reflection = &output.reflection;
                let declared = reflection
                    .overrides
                    .iter()
                    .find(|declaration| declaration.name == name)
                    .unwrap();
                let constant = reflection
                    .specialization_constants
                    .iter()
                    .find(|constant| constant.name == name);
                let bits = match declared.ty {
                    Scalar::F32 => (value as f32).to_bits(),
                    Scalar::Bool | Scalar::I32 | Scalar::U32 => value as i64 as u32,
                    other => panic!("no encoding for an override of type {other:?}"),
                };
                constants.push((constant.unwrap().id, bits.to_ne_bytes().to_vec()));
                constants
                    .extend(constant.unwrap().is_set_id.map(|id| (id, 1u32.to_ne_bytes().into())));
            }
            let out = Buffer::zeroed::<u32>(expected.len());
            dispatch_specialized(&output.words, &constants, &out);
            assert_eq!(&out.read::<u32>(), expected, "with {values:?}, optimized: {optimize}");
        }
    }
}

#[test]
fn override_expressions_are_specialized() {
    check_specializations(
        "@id(7) override n = 3; override x = 2.0; override flag = false;
         var<private> start = vec2(n, n * 2);
         fn twice() -> i32 { return n * 2; }
         @compute @workgroup_size(1) fn main() {
             out[0] = u32(twice() + start.y);
             out[1] = u32(sqrt(x * 8.0) + 0.5);
             if flag && n > 0 { out[2] = u32(-7 % n + 10); } else { out[2] = u32(array(4, 5, 6, 7)[n]); }
             for (var i = 0; i < n; i++) { out[3] += 1; }
         }",
        &[(&[], &[12, 4, 7, 3]), (&[("n", 2.0), ("x", 8.0), ("flag", 1.0)], &[8, 8, 9, 2])],
    );
}

#[test]
fn dependent_override_is_recomputed_unless_it_is_set() {
    check_specializations(
        "override a = 2u; override b = a * 10; override c = f32(b) / 4.0;
         @compute @workgroup_size(1) fn main() { out[0] = b; out[1] = u32(c); }",
        &[
            (&[], &[20, 5]),
            (&[("a", 4.0)], &[40, 10]),
            (&[("a", 4.0), ("b", 8.0)], &[8, 2]),
            (&[("c", 77.0)], &[20, 77]),
        ],
    );
}

#[test]
fn workgroup_sizes_are_specialized() {
    check_specializations(
        "override width: i32; override height = max(width / 2, 1);
         var<workgroup> count: atomic<u32>;
         @compute @workgroup_size(width, height)
         fn main(@builtin(global_invocation_index) index: u32, @builtin(local_invocation_id) id: vec3u) {
             atomicAdd(&count, 1);
             let total = workgroupUniformLoad(&count);
             if index == total - 1 { out[0] = total; out[1] = id.x; out[2] = id.y; }
         }",
        &[
            (&[("width", 1.0)], &[1, 0, 0]),
            (&[("width", 8.0)], &[32, 7, 3]),
            (&[("width", 8.0), ("height", 3.0)], &[24, 7, 2]),
        ],
    );
}

#[test]
fn workgroup_arrays_are_sized_zeroed_and_clamped() {
    check_specializations(
        "override n = 2u; override width = 4u;
         struct Cell { pair: array<u32, 2>, tag: u32 }
         var<workgroup> cells: array<Cell, (vec2(n, 1) * 3).x + select(0u, 1u, n > 2)>;
         var<workgroup> plain: array<u32, n>;
         var<workgroup> bytes: buffer<n * 4>;
         fn mark(cell: ptr<workgroup, Cell>) { cell.tag += 1; cell.pair[1] += 2; }
         @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) index: u32) {
             if index == 0 {
                 for (var i = 0u; i < 20; i++) { mark(&cells[i]); plain[i] += 1; }
                 var last = 100u;
                 out[0] = cells[last].tag; out[1] = cells[0].pair[1]; out[2] = plain[last];
                 out[3] = bufferLength(&bytes);
             }
         }",
        &[(&[], &[15, 2, 19, 8]), (&[("n", 5.0), ("width", 64.0)], &[5, 2, 16, 20])],
    );
}
