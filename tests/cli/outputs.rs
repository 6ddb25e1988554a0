//! The output formats.

use crate::{RunResult, TestDirectory, VALID, compile_with_library, decode_words};
use testkit::round_trip;

const BLUR: &str = include_str!("../../examples/blur.wgsl");

#[test]
fn each_kind_is_chosen_by_its_extension_or_by_name() {
    let directory = TestDirectory::with_shader(BLUR);
    let module = wgslc::Module::parse(BLUR).unwrap();
    let kinds = [
        ("spv", "spv", "\x03\x02#\x07".into()),
        ("spvasm", "spvasm", wgslc::disassemble(&compile_with_library(BLUR)).unwrap()),
        ("c", "h", "/* SPIR-V".into()),
        ("rust", "rs", "/// SPIR-V".into()),
        ("json", "json", "{\n  \"version\": 1,\n  \"entry_points\"".into()),
        ("checked-ir", "checked.ir", module.checked_ir()),
        ("lowered-ir", "ir", module.lowered_ir(&Default::default()).unwrap()),
    ];
    let all: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
    directory.run(&format!("shader.wgsl -o all/ --emit {}", all.join(","))).assert_success();
    for (kind, extension, start) in kinds {
        directory.run(&format!("shader.wgsl -o shader.{extension}")).assert_success();
        let contents = directory.read(&format!("shader.{extension}"));
        assert!(contents.starts_with(start.as_bytes()), "{kind}");
        assert_eq!(directory.read(&format!("all/shader.{extension}")), contents, "{kind}");
        assert_eq!(directory.run(&format!("shader.wgsl -o - --emit {kind}")).stdout, contents);
    }
    directory.run("shader.wgsl -o binary.json --emit spv").assert_success();
    directory.run("shader.wgsl -o shader.bin").assert_success();
    assert!(
        ["binary.json", "shader.bin"]
            .iter()
            .all(|name| directory.read_words(name) == compile_with_library(BLUR))
    );
}

#[test]
fn the_checked_ir_needs_no_pipeline() {
    let directory =
        TestDirectory::with_shader("override n: u32; @compute @workgroup_size(n) fn main() {}");
    assert!(directory.run("shader.wgsl -o - --emit checked-ir").text().contains("main"));
    directory.run("shader.wgsl -o - --emit lowered-ir").assert_failure(1, "--override n=VALUE");
}

/// File stems that are not identifiers, and the array names derived from them.
const STEMS: &[(&str, &str)] = &[
    ("blur.frag", "blur_frag_spv"),
    ("2d", "shader_2d_spv"),
    ("static", "static_spv"),
    ("阴影", "u9634u5f71_spv"),
    ("光", "u5149_spv"),
    #[cfg(unix)]
    ("a\";\n#error \\", "a____error___spv"),
];

/// Compiles a file for each of [`STEMS`], and moves the outputs to `0.EXTENSION` and so on.
fn emit_arrays(kind: &str, extension: &str) -> TestDirectory {
    let directory = TestDirectory::with_shader(BLUR);
    for (index, (stem, _)) in STEMS.iter().enumerate() {
        let input = format!("{stem}.wgsl");
        directory.write(&input, BLUR);
        RunResult::from_command(directory.create_command("-o . --emit").args([kind, &input]))
            .assert_success();
        let [from, to] = [stem, &*index.to_string()].map(|stem| format!("{stem}.{extension}"));
        std::fs::rename(directory.path(&from), directory.path(&to)).unwrap();
    }
    directory
}

/// Builds `./dump` with `compiler`, runs it, and parses the words that it prints.
fn build_and_run_dump(directory: &TestDirectory, compiler: &str, arguments: &str) -> Vec<u32> {
    RunResult::from_command(&mut directory.create_program_command(compiler, arguments))
        .assert_success();
    let text =
        RunResult::from_command(&mut directory.create_program_command(directory.path("dump"), ""))
            .text();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_c_compiler_reads_the_arrays_back() {
    let directory = emit_arrays("c", "h");
    directory.run("shader.wgsl -o linked.c --array-name Linked").assert_success();
    let mut includes = "#include <stdio.h>\n#include \"0.h\"\n".to_owned();
    let mut calls = String::new();
    for (index, (_, name)) in STEMS.iter().enumerate() {
        includes += &format!("#include \"{index}.h\"\n");
        calls += &format!("dump({name}, sizeof {name} / 4);\n");
    }
    let program = format!(
        "{includes}extern const uint32_t Linked[], Linked_count;
        static void dump(const uint32_t *w, size_t n) {{ while (n--) printf(\"%lu\\n\", 0ul + *w++); }}
        int main(void) {{ {calls} dump(Linked, Linked_count); return 0; }}\n"
    );
    directory.write("dump.c", program);
    let flags = "-std=c99 -Wall -Wextra -Werror -pedantic dump.c linked.c -o dump";
    assert_eq!(
        build_and_run_dump(&directory, "cc", flags),
        compile_with_library(BLUR).repeat(STEMS.len() + 1)
    );
    directory
        .run("shader.wgsl -o a.h --array-name a;b")
        .assert_failure(2, "expected ASCII letters");
}

#[test]
fn a_c_source_file_links_as_c_and_as_cpp() {
    let directory = TestDirectory::with_shader(BLUR);
    directory.run("shader.wgsl -o blur.c").assert_success();
    let program = "#include <stdint.h>\n#include <stdio.h>
        #ifdef __cplusplus
        extern \"C\" const uint32_t blur_spv[], blur_spv_count;
        #else
        extern const uint32_t blur_spv[], blur_spv_count;
        #endif
        int main(void) {
            for (uint32_t i = 0; i < blur_spv_count; i++) printf(\"%lu\\n\", 0ul + blur_spv[i]);
        }\n";
    directory.write("dump.c", program);
    for array_language in ["c", "c++"] {
        for program_language in ["c", "c++"] {
            let sources = format!("-x {array_language} blur.c -x {program_language} dump.c");
            let flags = format!("-Wall -Wextra -Werror -pedantic {sources} -o dump");
            assert_eq!(
                build_and_run_dump(&directory, "cc", &flags),
                compile_with_library(BLUR),
                "{sources}"
            );
        }
    }
}

#[test]
fn rustc_reads_the_arrays_back() {
    let directory = emit_arrays("rust", "rs");
    let includes: String =
        (0..STEMS.len()).map(|index| format!("include!(\"{index}.rs\");")).collect();
    let names: Vec<_> = STEMS.iter().map(|(_, name)| name.to_uppercase()).collect();
    let body = format!("for word in [{}].concat() {{ println!(\"{{word}}\"); }}", names.join(","));
    directory.write("dump.rs", format!("{includes} fn main() {{ {body} }}"));
    assert_eq!(
        build_and_run_dump(&directory, "rustc", "-D warnings dump.rs"),
        compile_with_library(BLUR).repeat(STEMS.len())
    );
}

#[test]
fn the_assembler_reads_any_name_and_any_source_back() {
    let mut names = vec!["größe 'x' ; %1.wgsl"];
    names.extend(cfg!(unix).then_some(["\"\nOpNop \\", "\x1b[2J\r"]).into_iter().flatten());
    let sources = [
        "// \" \\\n; fn größe() {} fn grüße() {} fn u32_1() {} fn main_0() {}
        @compute @workgroup_size(1) fn main() { größe(); grüße(); u32_1(); main_0(); var a = 1u; }",
        &format!("// \x1b]0;title\x07\n{VALID}"),
    ];
    for (name, source) in names.into_iter().flat_map(|name| sources.map(|source| (name, source))) {
        let directory = TestDirectory::with_shader("");
        directory.write(name, source);
        let run = |kind| {
            RunResult::from_command(directory.create_command("-g -o - --emit").args([kind, name]))
        };
        let text = run("spvasm").text();
        assert_eq!(
            round_trip::check_round_trip(&decode_words(&run("spv").stdout), &text),
            Ok(()),
            "{text}"
        );
        assert!(!text.contains(['\x1b', '\r']), "{text:?}");
    }
}

#[test]
fn an_edit_changes_only_its_own_functions_lines() {
    let compile_to_assembly = |statement: &str| {
        let first = format!(
            "@fragment fn first(@location(0) v: f32) -> @location(0) f32 {{
            var x = v; {statement} return x; }}"
        );
        TestDirectory::with_shader(first + BLUR).run("shader.wgsl -o - --emit spvasm").text()
    };
    let (before, after) =
        (compile_to_assembly(""), compile_to_assembly("if x > v * v { return x / v; }"));
    let get_other_functions = |text: &str| {
        text.split("\n\n")
            .filter(|function| !function.starts_with("%first = OpFunction"))
            .collect::<String>()
    };
    assert!(before != after && get_other_functions(&before).contains("OpImageWrite"));
    assert_eq!(get_other_functions(&before), get_other_functions(&after));
}
