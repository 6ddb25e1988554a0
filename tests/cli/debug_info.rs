//! `--debug-lines` and `--strip`. `tests/debug_info` has the symbols of `-g`.

use crate::{TestDirectory, VALID, decode_words};
use std::collections::HashMap;
use testkit::{round_trip, spirv};

const COMMON: &str = "// Shared.\nfn wave(x: f32) -> f32 {\n    return sin(x);\n}\n";
const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> level: f32;
@compute @workgroup_size(1)
fn main() {
    for (var i = 0; i < 3; i++) {
        level = wave(level) * 0.5;
    }
}
";

/// The debug information in a module.
#[derive(Default)]
struct DebugInfo {
    /// The name and the text of each file.
    files: Vec<(String, String)>,
    /// The opcode of each instruction that has a line, and its `file:line:column`.
    locations: Vec<(String, String)>,
}

fn decode_string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8(bytes.take_while(|&byte| byte != 0).collect()).unwrap()
}

impl DebugInfo {
    fn parse(words: &[u32]) -> Self {
        spirv::assert_valid(words);
        assert_eq!(
            round_trip::check_round_trip(words, &wgslc::disassemble(words).unwrap()),
            Ok(())
        );
        let (mut debug_info, mut names, mut location) = (Self::default(), HashMap::new(), None);
        for (op, operands) in spirv::iter_instructions(words) {
            match (&*format!("{op:?}"), operands) {
                ("String", [id, name @ ..]) => _ = names.insert(id, decode_string(name)),
                ("Source", [10, _, id, text @ ..]) => {
                    debug_info.files.push((names[id].clone(), decode_string(text)));
                }
                ("SourceContinued", text) => {
                    debug_info.files.last_mut().unwrap().1 += &decode_string(text)
                }
                ("Line", [id, line, column]) => {
                    location = Some(format!("{}:{line}:{column}", names[id]));
                }
                ("NoLine" | "Label", _) => location = None,
                (op, _) => debug_info
                    .locations
                    .extend(location.clone().map(|location| (op.into(), location))),
            }
        }
        debug_info
    }

    fn find_locations(&self, op: &str) -> Vec<&str> {
        self.locations.iter().filter(|entry| entry.0 == op).map(|entry| &*entry.1).collect()
    }
}

#[test]
fn each_file_is_embedded_and_each_instruction_has_its_line() {
    let directory = TestDirectory::with_shader(SHADER);
    directory.write("common.wgsl", COMMON);
    for flags in ["", "-O"] {
        let run =
            directory.run(&format!("shader.wgsl --include common.wgsl --debug-lines -o - {flags}"));
        let debug_info = DebugInfo::parse(&decode_words(&run.stdout));
        let files: Vec<_> =
            debug_info.files.iter().map(|(name, text)| (&**name, &**text)).collect();
        assert_eq!(files, [("common.wgsl", COMMON), ("shader.wgsl", SHADER)]);
        assert_eq!(debug_info.find_locations("ExtInst"), ["common.wgsl:3:12"]);
        assert_eq!(debug_info.find_locations("FMul"), ["shader.wgsl:5:17"]);
        assert_eq!(debug_info.find_locations("SLessThan"), ["shader.wgsl:4:21"]);
    }
}

#[test]
fn line_information_changes_no_other_instruction() {
    let directory = TestDirectory::with_shader([COMMON, SHADER].concat());
    let functions = |flags| {
        let text = directory.run(&format!("shader.wgsl -o - --emit spvasm {flags}")).text();
        let code = text.lines().skip_while(|line| !line.contains("OpName"));
        code.filter(|line| !line.contains("Line")).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(functions("--debug-lines"), functions(""));
    assert!(functions("").contains("OpFMul"));
}

#[test]
fn a_long_source_is_split_between_characters() {
    // At least three of these paddings put a character across an instruction boundary.
    for padding in 0..4 {
        let source = format!("{VALID}//{}{}\n", " ".repeat(padding), "𝑥".repeat(70_000));
        let run = TestDirectory::with_shader(&source).run("shader.wgsl --debug-lines -o -");
        assert!(
            DebugInfo::parse(&decode_words(&run.stdout)).files == [("shader.wgsl".into(), source)]
        );
    }
}

#[test]
fn library_embeds_any_file_name_and_defaults_it_for_unnamed_source() {
    let options = wgslc::Options { debug_lines: true, ..Default::default() };
    let unnamed = wgslc::compile(VALID, &options).unwrap();
    assert_eq!(DebugInfo::parse(&unnamed.words).files, [("shader.wgsl".into(), VALID.into())]);

    let name = format!("a\0b{}", "é".repeat(200_000));
    let file = wgslc::SourceFile { name: &name, text: VALID };
    let module = wgslc::Module::parse_files(&[file], &Default::default()).unwrap();
    let debug_info = DebugInfo::parse(&module.compile(&options).unwrap().words);
    assert!(debug_info.files[0].0.starts_with("a?béé"));
}

#[test]
fn strip_leaves_only_the_entry_points_name() {
    let directory = TestDirectory::with_shader([COMMON, SHADER].concat());
    let names = |flags| {
        let run = directory.run(&format!("shader.wgsl -o - {flags}"));
        spirv::assert_valid(&decode_words(&run.stdout));
        ["main", "wave", "level"].map(|name| String::from_utf8_lossy(&run.stdout).contains(name))
    };
    assert_eq!(names(""), [true, true, true]);
    assert_eq!(names("--strip"), [true, false, false]);
    directory.run("shader.wgsl -o - --strip -g").assert_failure(2, "cannot be used with");
    directory
        .run("shader.wgsl -o - --strip --debug-lines")
        .assert_failure(2, "cannot be used with");
}
