//! Each of the library's options, through its flag.

use crate::{TestDirectory, decode_words};
use wgslc::{
    Binding, DepthRange, Device, Dialect, ExternalBindings, ExternalPlanes, ExternalTextureLayout,
    Options, Safety, SpirvVersion, TaskLimits, Workarounds,
};

/// Every option affects this shader's output.
const DIALECT_SHADER: &str = include_str!("../../capi/tests/options.wgsl");

const SHADER: &str = "enable f16;
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 8>;
@compute @workgroup_size(512) fn kernel() { data[0] = dot4U8Packed(tile[data[1]], data[2]); }";

fn binding_at(group: u32, binding: u32) -> Binding {
    Binding { group, binding }
}

fn get_profile(name: &str) -> Workarounds {
    Workarounds::for_profile(name).unwrap()
}

type Configure = fn(&mut Options);

const CASES: &[(&str, Configure)] = &[
    ("--entry-point paint", |options| options.entry_point = Some("paint".into())),
    ("--override gain=3 --override gain=-4.5", |options| {
        options.overrides = vec![("gain".into(), -4.5)]
    }),
    ("--spirv-version 1.6 --spirv-version 1.5", |options| options.version = SpirvVersion::V1_5),
    ("-O --optimize", |options| options.optimize = true),
    ("--depth-range unclamped", |options| options.depth_range = DepthRange::Unclamped),
    ("--depth-range push-constants=8", |options| {
        options.depth_range = DepthRange::PushConstants { offset: 8 }
    }),
    ("--binding 0:1=2:3", |options| {
        options.bindings.moved = [(binding_at(0, 1), binding_at(2, 3))].into()
    }),
    ("--external-binding 0:4=1:0,1:7", |options| {
        let bindings = ExternalBindings { plane1: binding_at(1, 0), params: binding_at(1, 7) };
        options.bindings.external = [(binding_at(0, 4), bindings)].into();
    }),
    ("--external-layout 288", |options| {
        options.external_textures.layout = ExternalTextureLayout::Bytes288
    }),
    ("--external-skip-color-conversion", |options| {
        options.external_textures.skip_color_conversion = true
    }),
    ("--external-planes 0:4=ycbcr-sampler --external-planes one", |options| {
        options.external_textures.planes_by_binding =
            [(binding_at(0, 4), ExternalPlanes::YcbcrSampler)].into()
    }),
    ("--external-planes up-to-three --external-binding 0:4=1:0,1:7,1:9", |options| {
        let bindings = ExternalBindings { plane1: binding_at(1, 0), params: binding_at(1, 7) };
        options.bindings.external = [(binding_at(0, 4), bindings)].into();
        options.bindings.external_plane2 = [(binding_at(0, 4), binding_at(1, 9))].into();
        options.external_textures.planes = ExternalPlanes::UpToThree;
    }),
    ("--array-count 0:5=9", |options| {
        options.bindings.array_counts = [(binding_at(0, 5), 9.try_into().unwrap())].into()
    }),
    ("--task-limits 10,20", |options| {
        options.task_limits = TaskLimits { workgroups_per_dimension: 10, workgroup_count: 20 }
    }),
    ("--device all", |options| options.device = Device::ALL),
    ("--device all,no-f16-io", |options| options.device = Device { f16_io: false, ..Device::ALL }),
    ("--device vulkan-memory-model,all", |options| {
        options.device = Device { vulkan_memory_model: true, ..Device::ALL }
    }),
    ("--driver qualcomm", |options| options.workarounds = get_profile("qualcomm")),
    ("--driver all", |options| options.workarounds = Workarounds::ALL),
    ("--driver all,none", |options| options.workarounds = Workarounds::NONE),
    ("--driver qualcomm --driver radv", |options| {
        options.workarounds = get_profile("qualcomm").union(get_profile("radv"))
    }),
    ("--driver no-atomic-store-as-exchange", |options| {
        options.workarounds.atomic_store_as_exchange = false
    }),
    ("--driver none,scalarize-min-max-clamp", |options| {
        options.workarounds = Workarounds { scalarize_min_max_clamp: true, ..Workarounds::NONE }
    }),
    ("--safety none", |options| options.safety = Safety::NONE),
    ("--safety none --safety division", |options| {
        options.safety = Safety { division: true, ..Safety::NONE }
    }),
];

#[test]
fn each_flag_matches_its_library_option() {
    let directory = TestDirectory::with_shader(DIALECT_SHADER);
    let defaults = Options { dialect: Dialect::Wgpu, ..Options::default() };
    let check_flags = |flags: &str, configure: &dyn Fn(&mut Options)| {
        // A module that has a task or mesh shader zeroes its own workgroup memory.
        let entry_point = flags.ends_with("zero-workgroup-memory").then(|| "count".to_owned());
        let selection = entry_point.as_ref().map_or("", |_| " --entry-point count");
        let mut options = Options { entry_point, ..defaults.clone() };
        let default_words = wgslc::compile(DIALECT_SHADER, &options).unwrap().words;
        configure(&mut options);
        let expected = wgslc::compile(DIALECT_SHADER, &options).unwrap().words;
        assert!(expected != default_words, "{flags} does not affect the output");
        let run = directory.run(&format!("shader.wgsl -o - --dialect wgpu {flags}{selection}"));
        run.assert_success();
        assert!(decode_words(&run.stdout) == expected, "{flags}");
    };
    for (flags, configure) in CASES {
        check_flags(flags, configure);
    }
    for flag in Options::FLAGS {
        check_flags(&format!("--{}", flag.name().replace('_', "-")), &|options| {
            flag.set(options, true)
        });
    }
    for flag in Device::FLAGS {
        let argument = format!("--device {}", flag.name().replace('_', "-"));
        check_flags(&argument, &|options| flag.set(&mut options.device, true));
    }
    for flag in Safety::FLAGS {
        let argument = format!("--safety no-{}", flag.name().replace('_', "-"));
        check_flags(&argument, &|options| flag.set(&mut options.safety, false));
    }
}

#[test]
fn exceeding_a_workgroup_limit_is_an_error() {
    let directory = TestDirectory::with_shader(SHADER);
    let run = |limits| directory.run(&format!("shader.wgsl -o - --workgroup-limits {limits}"));
    run("512,1,1,512,32").assert_success();
    for limits in ["webgpu", "511,1,1,512,32", "512,1,1,511,32", "512,1,1,512,31"] {
        run(limits).assert_failure(1, "workgroup");
    }
}

#[test]
fn features_flag_restricts_extensions() {
    let directory = TestDirectory::with_shader(SHADER);
    let run = |features| directory.run(&format!("shader.wgsl --check --features {features}"));
    run("no-subgroups").assert_success();
    run("f16,packed_4x8_integer_dot_product").assert_success();
    run("f16").assert_failure(1, "packed_4x8_integer_dot_product");
    for features in ["none", "no-f16", "subgroups", "all,no-f16"] {
        run(features).assert_failure(1, "does not support `f16`");
    }
}

#[test]
fn invalid_flag_value_lists_the_expected_values() {
    let directory = TestDirectory::with_shader(SHADER);
    let cases = [
        ("--spirv-version 1.2", "1.3, 1.4"),
        ("--features f64", "clip_distances"),
        ("--depth-range push-constants=x", "push-constants=OFFSET"),
        ("--workgroup-limits 1,2,3", "five numbers"),
        ("--binding 1=2", "GROUP:BINDING"),
        ("--external-binding 0:4=1:0", "PLANE1,PARAMS"),
        ("--external-layout 208", "272, 288"),
        ("--external-planes four", "three, ycbcr-sampler"),
        ("--external-planes 4=three", "GROUP:BINDING"),
        ("--dialect naga", "webgpu, wgpu, dawn"),
        ("--array-count 0:1=0", "at least 1"),
        ("--task-limits 1", "PER_DIMENSION,TOTAL"),
        ("--driver adreno", "qualcomm, arm"),
        ("--driver no-arm", "scalarize-min-max-clamp"),
        ("--emit glsl", "spvasm"),
    ];
    for (flags, expected) in cases {
        directory.run(&format!("shader.wgsl -o - {flags}")).assert_failure(2, expected);
    }
}

#[test]
fn features_flag_restricts_the_capabilities_of_a_dialect() {
    let directory = TestDirectory::with_shader("var<private> total: u64;");
    let run = |flags| directory.run(&format!("shader.wgsl --check {flags}"));
    run("--features int64").assert_failure(1, "--dialect wgpu");
    run("--dialect wgpu").assert_success();
    run("--dialect wgpu --features int64").assert_success();
    run("--dialect wgpu --features no-int64").assert_failure(1, "64-bit integer");
}

#[test]
fn subgroup_matrices_need_the_dawn_dialect() {
    let directory = TestDirectory::with_shader(
        "enable chromium_experimental_subgroup_matrix;
         @compute @workgroup_size(64) fn main() { var tile: subgroup_matrix_left<u8, 16, 8>; }",
    );
    let run = |flags| directory.run(&format!("shader.wgsl -o - --emit json {flags}"));
    run("--dialect wgpu").assert_failure(1, "--dialect dawn");
    run("--dialect dawn --features no-subgroup_matrix").assert_failure(1, "matrix");
    let json: serde_json::Value = serde_json::from_str(&run("--dialect dawn").text()).unwrap();
    assert_eq!(
        json["entry_points"][0]["subgroup_matrices"],
        serde_json::json!([{ "role": "left", "component": "u8", "rows": 8, "columns": 16 }])
    );
}

#[test]
fn a_version_below_that_of_a_stage_is_an_error() {
    let directory = TestDirectory::with_shader(DIALECT_SHADER);
    let run = |flags| directory.run(&format!("shader.wgsl -o - --dialect wgpu {flags}"));
    let get_minor_version = |flags| decode_words(&run(flags).stdout)[1] >> 8 & 0xff;
    assert_eq!(get_minor_version("--entry-point paint"), 3);
    assert_eq!(get_minor_version("--entry-point emit"), 4);
    run("--entry-point emit --spirv-version 1.3").assert_failure(1, "needs SPIR-V 1.4");
}

#[test]
fn a_warning_of_pipeline_creation_is_printed_once_and_can_be_denied() {
    let directory =
        TestDirectory::with_shader(DIALECT_SHADER.replace("structure, 4>", "structure>"));
    let run = |flags| directory.run(&format!("shader.wgsl --dialect wgpu {flags}"));
    run("-o denied.spv --deny-warnings").assert_failure(1, "`scenes`");
    let warned = run("-o out/ --emit spv,json");
    assert_eq!((warned.status, warned.stderr.matches("warning:").count()), (0, 1));
    run("-o bounded.spv --array-count 0:5=4").assert_success();
    assert_eq!(
        directory.list_files(),
        ["bounded.spv", "out/shader.json", "out/shader.spv", "shader.wgsl"]
    );
}
