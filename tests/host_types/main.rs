//! Compiles and runs the generated Rust, C and C++.

mod names;

use std::process::Command;
use testkit::gpu::{Buffer, Shader};
use testkit::host_compilers::{CLanguage, HostProject};
use wgslc::{Binding, Dialect, Features, HostTypes, Module, Options};

const LAYOUTS: &str = include_str!("layouts.wgsl");
const LANGUAGES: [CLanguage; 4] =
    [CLanguage::C11, CLanguage::Gnu11, CLanguage::Cpp11, CLanguage::Cpp20];

fn generate_types(source: &str, options: &Options) -> HostTypes {
    let module = Module::parse_with(source, &Features::ALL.with_dialect(options.dialect));
    module.unwrap().host_types(options).unwrap()
}

/// Returns a project with `shader.rs` and `shader.h`.
fn create_project(source: &str, options: &Options) -> HostProject {
    let (project, types) = (HostProject::new().unwrap(), generate_types(source, options));
    project.write_file("shader.rs", &types.to_rust()).unwrap();
    project.write_file("shader.h", &types.to_c("shader")).unwrap();
    project
}

fn run_rust(project: &HostProject, body: &str) -> Vec<u8> {
    project.run_cargo("run", &format!("mod shader;\nfn main() {{ {body} }}")).unwrap()
}

/// Asserts that each of `conditions` is true in every C language.
fn assert_in_c(project: &HostProject, includes: &str, conditions: &[&str]) {
    let checks: String = conditions.iter().map(|text| format!("assert({text});\n")).collect();
    let source = format!(
        "#include <assert.h>\n#include <string.h>\n{includes}\nint main(void) {{\n{checks}}}\n"
    );
    for language in LANGUAGES {
        project.run_c(language, &source).unwrap();
    }
}

#[test]
fn the_shader_reads_what_the_rust_types_write() {
    let bytes = run_rust(
        &create_project(LAYOUTS, &Options::default()),
        "use std::io::Write;
         let mut scene = shader::Scene { flag: 1, spaced: -4, counter: 7, ..Default::default() };
         scene.normal[2][1] = 2.0;
         scene.points[1][2] = 3.0;
         scene.lights[1] = shader::Light { color: [0.0, 6.0, 0.0], ..shader::constants::SUN };
         scene.long_table[2][36] = 8;
         (scene.halves[2], scene.small[1][2]) = (0x3c00, 0xc000);
         let mut bytes = bytemuck::bytes_of(&scene).to_vec();
         assert_eq!((bytes.len(), 16), (shader::Scene::REST_OFFSET, shader::Scene::REST_STRIDE));
         bytes.extend(bytemuck::cast_slice(&[[0u32; 4], [0, 9, 0, 0], [0; 4]]));
         std::io::stdout().write_all(&bytes).unwrap();",
    );
    let (output, scene) = (Buffer::zeroed::<f32>(12), Buffer::new(&bytes));
    let source = &LAYOUTS[..LAYOUTS.find("@compute @workgroup_size(width").unwrap()];
    let shader = Shader::new(source).bind(0, 0, output.as_storage());
    shader.bind(0, 1, scene.as_storage()).dispatch([1, 1, 1]);
    assert_eq!(output.read::<f32>(), [1., 2., 3., -4., 4., 6., 7., 8., 9., 3., 1., -2.]);
}

fn create_remapped_project() -> HostProject {
    let mut options = Options { overrides: vec![("width".into(), 5.0)], ..Options::default() };
    let bindings = [(0, 1), (3, 7)].map(|(group, binding)| Binding { group, binding });
    options.bindings.moved.insert(bindings[0], bindings[1]);
    create_project(LAYOUTS, &options)
}

#[test]
fn rust_constants_have_the_values_of_the_shader() {
    run_rust(
        &create_remapped_project(),
        "use shader::{bindings::*, constants::*, entry_points::*, overrides::*};
         assert_eq!((COUNT, WIDE, LOWEST, HUGE, HALF), (3i32, 1i64 << 32, i32::MIN, 1e300, -1.5f32));
         assert_eq!(AXES, [[1, 2, 3, 0], [4, 5, -6, 0]]);
         assert_eq!(BASIS, [[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]]);
         assert_eq!((STATES[0].is_hit, STATES[0].mask, STATES[0].scale), (1, [0, 1, 0], 0x3c00));
         assert_eq!(STATES[1], shader::State::default());
         assert_eq!((scene::GROUP, scene::BINDING, video::PARAMS_BINDING), (3, 7, 4));
         assert_eq!((gain::ID, width::ID, depth::ID), (0, 1, 2));
         assert_eq!((tiled::NAME, tiled::WORKGROUP_SIZE_X, tiled::WORKGROUP_SIZE_Y), (\"tiled\", 10, 3));
         let attributes = draw::VERTEX_ATTRIBUTES.map(|a| (a.location, a.format, a.offset));
         assert_eq!(attributes, [(4, 90, 0), (1, 106, 8)]);
         assert_eq!((size_of::<shader::draw_Vertex>(), draw::VERTEX_STRIDE), (20, 20));",
    );
}

#[test]
fn c_constants_have_the_values_of_the_shader() {
    assert_in_c(
        &create_remapped_project(),
        "#include \"shader.h\"\n#include \"shader.h\"\nchar sized[Shader_COUNT];
         #ifdef Shader_tiled_WORKGROUP_SIZE_Z\n#error the override has no value\n#endif",
        &[
            "Shader_WIDE == 4294967296 && Shader_LOWEST == INT32_MIN && Shader_HUGE == 1e300",
            "1 - Shader_HALF == 2.5f && Shader_AXES[1][2] == -6 && Shader_BASIS[1][0] == 4",
            "Shader_SUN.color[2] == 0.1f && Shader_STATES[0].scale == 0x3c00",
            "Shader_scene_GROUP == 3 && Shader_scene_BINDING == 7 && Shader_depth_ID == 2",
            "sizeof(Shader_Scene) == Shader_Scene_rest_OFFSET && Shader_Scene_rest_STRIDE == 16",
            "Shader_output_ELEMENT_STRIDE == 4",
            "offsetof(Shader_Scene, lights) == 320 && sizeof(Shader_OnlyTail_values_Element) == 4",
            "strcmp(Shader_tiled_NAME, \"tiled\") == 0 && Shader_tiled_WORKGROUP_SIZE_X == 10",
            "Shader_draw_VERTEX_ATTRIBUTES[1].offset == offsetof(Shader_draw_Vertex, position)",
        ],
    );
}

#[test]
fn wide_and_narrow_scalars_keep_their_offsets() {
    let source = "enable wgpu_int16;
        struct Mixed { a: u16, b: vec3<f64>, c: atomic<u64>, d: vec3<i16>, e: mat2x3<f64> }
        struct OddHeader { a: u64, b: u32, tail: array<u32> }
        const MAX = 18446744073709551615lu;
        const MIN = -9223372036854775807li - 1;";
    let project = create_project(source, &Options { dialect: Dialect::Wgpu, ..Options::default() });
    run_rust(
        &project,
        "assert_eq!((size_of::<shader::Mixed>(), size_of::<shader::OddHeader>()), (160, 12));
         assert_eq!((shader::constants::MAX, shader::constants::MIN), (u64::MAX, i64::MIN));",
    );
    let conditions =
        ["sizeof(Shader_OddHeader) == 12", "Shader_MAX == UINT64_MAX", "Shader_MIN < 0"];
    assert_in_c(&project, "#include \"shader.h\"", &conditions);
}

#[test]
fn a_wrong_layout_fails_to_compile() {
    let types = generate_types("struct S { a: u32, b: vec4f }", &Options::default());
    let project = HostProject::new().unwrap();
    let rust = types.to_rust().replacen("[u8; 12]", "[u8; 8]", 1) + "fn main() {}";
    let error = project.run_cargo("check", &rust).unwrap_err().to_string();
    assert!(error.contains("assertion failed"), "{error}");
    let error = project.check_c(CLanguage::C11, &types.to_c("s").replace("[12]", "[8]"));
    assert!(error.unwrap_err().to_string().contains("sizeof(ShaderS_S) == 32"));
}

#[test]
fn invalid_options_are_errors() {
    let module = Module::parse(LAYOUTS).unwrap();
    for (name, expected) in [("width", "must be positive"), ("unknown", "`unknown`")] {
        let options = Options { overrides: vec![(name.into(), 0.0)], ..Options::default() };
        let error = module.host_types(&options).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn output_size_is_bounded_for_shared_constants_and_long_names() {
    let mut source = String::from("const zeros = array<u32, 100000000>(); const c0 = array(1, 2);");
    source.extend((1..25).map(|n| format!("const c{n} = array(c{0}, c{0});", n - 1)));
    let members: String = (0..1000).map(|index| format!("m{index}: u32,")).collect();
    source += &format!("struct {} {{ {members} }} const last = vec2(1, 2);", "S".repeat(20_000));
    let types = generate_types(&source, &Options::default());
    for text in [types.to_rust(), types.to_c("large")] {
        assert!(text.len() < 2 << 20, "{} bytes", text.len());
        assert!(text.contains("c3") && text.contains("last") && !text.contains("zeros"));
    }
}

#[test]
fn a_batch_writes_headers_that_share_a_translation_unit() {
    let project = HostProject::new().unwrap();
    // Joined with `_`, the first two would both declare `shadow_pass_size`.
    let files = [
        ("shadow.wgsl", "const pass_size = 1; struct Light { a: f32 }"),
        ("shadow_pass.wgsl", "const size = 2; struct Light { a: vec4f }"),
        ("m.wgsl", "const PI = 3;"),
        ("2 \"é\"; x.wgsl", ""),
        (
            "main.wesl",
            "import package::light::Light; struct Scene { a: package::other::Light, b: Light }",
        ),
    ];
    project.write_file("light.wesl", "struct Light { a: u32 }").unwrap();
    project.write_file("other.wesl", "struct Light { a: vec2u }").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wgslc"));
    command.args(files.map(|(name, text)| project.write_file(name, text).unwrap()));
    let status =
        command.args(["--emit", "spv,c,rust,c-types,rust-types", "-o"]).arg(project.path());
    assert!(status.status().unwrap().success());
    assert_in_c(
        &project,
        "#include <math.h>\n#include \"shadow.h\"\n#include \"shadow.types.h\"
         #include \"shadow_pass.types.h\"\n#include \"m.types.h\"\n#include \"main.types.h\"
         #include <./2 \"é\"; x.types.h>"
            .replace("./", &format!("{}/", project.path().display()))
            .as_str(),
        &[
            "Shadow_pass_size == 1 && ShadowPass_size == 2 && ShaderM_PI == 3 && shadow_spv[0]",
            "sizeof(Shadow_Light) == 4 && sizeof(ShadowPass_Light) == 16",
            "sizeof(Main_Scene) == 16",
        ],
    );
    let source = "include!(\"main.types.rs\"); fn main() { let _: u32 = Scene::default().b.a; }";
    project.run_cargo("check", source).unwrap();
}
