//! WGSL names that a host language reserves, or that collide there.

use super::{assert_in_c, create_project, run_rust};
use testkit::host_compilers::HostProject;
use wgslc::{Module, Options};

/// Each is tried in every kind of declaration, unless WGSL reserves it.
const NAMES: &str = "in in_ in_2 box dyn gen Self self_ u8 u16 usize str core std bytemuck Option \
    Default Clone Result Ok None Some f other assert bindings constants overrides entry_points \
    VertexAttribute main_Vertex main_NAME _pad0 _pad1 int float double char signed long short not \
    and xor bool_ linux unix errno stdin NULL EOF I INT32_MAX M_PI EINVAL PRIu32 L_tmpnam _Bool \
    _LP64 _x x x_ x__ a__b a_b uint8_t uint32_t size_t offsetof complex near si_pid WGSLC_ASSERT \
    WGSLC_CONSTANT Shader_x Shader_x_ Shader_in é u00e9 e\u{301} Δθ 速度 а a";

const HEADERS: &str = "#include <errno.h>\n#include <inttypes.h>\n#include <math.h>
    #include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>
    #ifndef __cplusplus\n#include <complex.h>\n#include <iso646.h>\n#endif\n";

fn list_names() -> Vec<&'static str> {
    let is_identifier = |name: &&str| Module::parse(&format!("const {name} = 1;")).is_ok();
    let names: Vec<_> = NAMES.split(' ').filter(is_identifier).collect();
    assert!(names.len() > 70, "{names:?}");
    names
}

#[test]
fn every_name_compiles_in_every_kind_of_declaration() {
    let names = list_names();
    let members: String = names.iter().map(|name| format!("{name}: vec3u,")).collect();
    let templates = [
        "struct NAME { NAME: u32, tail: array<vec2u> }",
        "struct NAME { first: vec2u, NAME: array<vec4u> }",
        "struct NAME { first: u32 } const valueINDEX = NAME(1);",
        "const NAME = INDEX;",
        "override NAME = 1;",
        "@group(0) @binding(INDEX) var NAME: sampler;",
        "@vertex fn NAME(@location(0) NAME: f32) -> @builtin(position) vec4f { return vec4f(); }",
    ];
    let project = HostProject::new().unwrap();
    let (mut rust, mut includes) = (String::from("fn main() {}"), String::from(HEADERS));
    for (index, template) in templates.into_iter().enumerate() {
        let mut source = format!(
            "struct All {{ {members} }} const all = All();
             @vertex fn main(@location(0) p: f32) -> @builtin(position) vec4f {{ return vec4f(); }}"
        );
        for (index, name) in names.iter().enumerate() {
            source += &template.replace("INDEX", &index.to_string()).replace("NAME", name);
        }
        let types = super::generate_types(&source, &Options::default());
        let prefix = if index == 3 { "shader".into() } else { format!("*/ kind\n{index}\\") };
        let (rust_text, c_text) = (types.to_rust(), types.to_c(&prefix));
        assert!(rust_text.is_ascii() && c_text.is_ascii());
        rust += &format!("mod kind{index} {{ {rust_text} }}");
        includes += &c_text;
    }
    project.run_cargo("check", &rust).unwrap();
    assert_in_c(&project, &includes, &["Shader_in == 0"]);
}

#[test]
fn a_valid_name_has_priority_over_a_renamed_or_generated_one() {
    let source = "struct S { in: u32, in_: u32, int: u32, _pad0: vec2u, é: u32 }
        @compute @workgroup_size(1) fn é() {}";
    let project = create_project(source, &Options::default());
    run_rust(
        &project,
        r#"use {shader::S, std::mem::offset_of};
         assert_eq!([offset_of!(S, in_2), offset_of!(S, in_), offset_of!(S, int)], [0, 4, 8]);
         assert_eq!([offset_of!(S, _pad0), offset_of!(S, u00e9)], [16, 24]);
         assert_eq!(shader::entry_points::u00e9::NAME, "é");"#,
    );
    let conditions = [
        "offsetof(Shader_S, in) == 0 && offsetof(Shader_S, int_) == 8",
        "offsetof(Shader_S, _pad0) == 16 && strcmp(Shader_u00e9_NAME, \"é\") == 0",
    ];
    assert_in_c(&project, "#include \"shader.h\"", &conditions);
}
