//! The IR text format and the disassembler, which golden files use.

use std::collections::BTreeSet;
use wgslc::{Module, Options};

fn compile_to_assembly(first_body: &str) -> String {
    let source = format!(
        "@fragment fn first(@location(0) v: f32) -> @location(0) f32 {{ return {first_body}; }}
         @fragment fn second(@location(0) v: vec2f) -> @location(0) vec2f {{ return v * 3 + 0.5; }}"
    );
    wgslc::disassemble(&wgslc::compile(&source, &Options::default()).unwrap().words).unwrap()
}

#[test]
fn an_edit_changes_only_the_lines_of_its_function() {
    let (before, after) = (compile_to_assembly("v"), compile_to_assembly("(v + 0.5) * 3"));
    let lines = |text: &str| text.lines().map(str::to_owned).collect::<BTreeSet<_>>();
    assert!(
        lines(&before).symmetric_difference(&lines(&after)).all(|line| line.contains("%first_"))
    );
    let get_other_lines =
        |text: &str| text.lines().filter(|line| !line.contains("%first_")).collect::<String>();
    assert_eq!(get_other_lines(&before), get_other_lines(&after));
    assert_ne!(before, after);
}

#[test]
fn disassembling_malformed_words_is_an_error() {
    assert!(
        wgslc::disassemble(&[1, 2, 3]).unwrap_err().to_string().contains("not a SPIR-V module")
    );
}

#[test]
fn checked_ir_preserves_the_source_structure() {
    let source = "
        override limit = 2u;
        const table = array(1u, 5u);
        fn pick(i: u32, p: ptr<function, vec2u>) -> bool {
            p.y = table[i];
            return i < limit * 2 && p.x == 0;
        }";
    insta::assert_snapshot!(Module::parse(source).unwrap().checked_ir());
}

#[test]
fn a_new_input_renames_nothing_in_another_entry_point() {
    for strip in [false, true] {
        let second = |parameter: &str| {
            let source = format!(
                "@fragment fn first({parameter}) {{}}
                 @fragment fn second(@location(0) v: f32) -> @location(0) f32 {{ return v; }}"
            );
            let output = wgslc::compile(&source, &Options { strip, ..Options::default() }).unwrap();
            let text = wgslc::disassemble(&output.words).unwrap();
            text.split_once("%second = OpFunction").unwrap().1.to_owned()
        };
        assert_eq!(second(""), second("@location(0) v: f32"));
        assert!(second("").contains(if strip { "%second_in_location0" } else { "%second_in_v" }));
    }
}
