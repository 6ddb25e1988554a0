//! The formats of diagnostics.

use crate::{INVALID, RunResult, TestDirectory, WITH_WARNING};
use serde_json::{Value, json};

fn parse_json_lines(run: &RunResult) -> Vec<Value> {
    run.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn short_format_has_one_line_per_diagnostic() {
    let directory = TestDirectory::with_shader(INVALID);
    directory.write("warned.wgsl", WITH_WARNING);
    directory.write("open.wgsl", "override n: u32;\n@compute @workgroup_size(n) fn main() {}");
    let run = directory.run("shader.wgsl warned.wgsl open.wgsl -o out --message-format short");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stderr);

    let run = directory.run("open.wgsl -o - --entry-point other --message-format short");
    assert_eq!(run.stderr, "open.wgsl: error: there is no entry point `other`\n");
}

#[test]
fn json_format_has_one_object_per_line_and_names_each_file() {
    let directory = TestDirectory::with_shader("// 𝑥\nconst a = 2;");
    directory.write("common.wgsl", "const a = 1;");
    let run =
        directory.run("shader.wgsl absent --include common.wgsl --check --message-format json");
    let [redeclaration, read_error] = &parse_json_lines(&run)[..] else { panic!("{run:?}") };
    assert_eq!(
        (&redeclaration["severity"], &redeclaration["input"]),
        (&json!("error"), &json!("shader.wgsl"))
    );
    let location = json!({
        "file": "shader.wgsl", "line": 2, "column": 7, "offset": 12, "length": 1,
        "span": { "start": 14, "end": 15 },
    });
    assert_eq!(redeclaration["location"], location);
    let labels = redeclaration["labels"].as_array().unwrap();
    assert!(
        labels.iter().any(|label| label["location"]["file"] == "common.wgsl"),
        "{redeclaration}"
    );
    assert!(read_error["message"].as_str().unwrap().starts_with("cannot read `absent`"));
    assert_eq!((run.status, &read_error["location"]), (2, &Value::Null));
}

#[test]
fn pipe_gets_color_only_on_request_and_only_in_human_format() {
    let directory = TestDirectory::with_shader(INVALID);
    let has_color =
        |flags| directory.run(&format!("shader.wgsl --check {flags}")).stderr.contains('\x1b');
    assert!(!has_color(""));
    assert!(has_color("--color always"));
    assert!(!has_color("--color always --message-format json"));
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_file_name_are_escaped() {
    let name = "a\nerror:\x1b[2J\"b.wgsl";
    let directory = TestDirectory::with_shader("");
    directory.write(name, INVALID);
    let run = |format| {
        RunResult::from_command(directory.create_command("shader.wgsl --check").args([
            name,
            &format!("{name}.absent"),
            "--message-format",
            format,
        ]))
    };
    assert_eq!(run("short").stderr.lines().count(), 2);
    assert_eq!(parse_json_lines(&run("json"))[0]["location"]["file"], name);
    assert_eq!(run("human").stderr.lines().filter(|line| line.starts_with("error")).count(), 2);
    assert!(["human", "short", "json"].iter().all(|format| !run(format).stderr.contains('\x1b')));
}
