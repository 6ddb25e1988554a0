//! `--help`, `--version`, completions, and the manual's agreement with them.

use crate::{RunResult, TestDirectory};

const MANUAL: &str = include_str!("../../docs/command-line.md");
const BLUR: &str = include_str!("../../examples/blur.wgsl");

fn get_stdout(arguments: &str) -> String {
    TestDirectory::with_shader("").run(arguments).text()
}

/// Each flag as `--help` lists it, such as `-o, --output <PATH>`.
fn list_flags() -> Vec<String> {
    let help = get_stdout("--help");
    let lines = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
    lines.map(|line| line.split("  ").next().unwrap().into()).collect()
}

#[test]
fn the_help_starts_with_examples_and_fits_two_screens() {
    let help = get_stdout("--help");
    assert!(help.starts_with("Examples:\n  wgslc "));
    assert!(help.lines().count() <= 65 && help.lines().all(|line| line.len() <= 100), "{help}");
    assert_eq!(get_stdout("--version"), format!("wgslc {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_manual_lists_the_flags_of_the_help() {
    let rows = MANUAL.split("## Flags").nth(1).unwrap().split("\n## ").next().unwrap().lines();
    let listed = rows.filter(|row| row.starts_with("| `-")).map(|row| row.split('`').nth(1));
    assert_eq!(listed.flatten().collect::<Vec<_>>(), list_flags());
}

#[test]
fn the_manual_names_every_value_of_the_flags() {
    let directory = TestDirectory::with_shader("");
    for flag in ["dialect", "emit", "message-format", "color", "safety", "device", "completions"] {
        let error = directory.run(&format!("--{flag} ?")).stderr;
        let values = error.split("[possible values: ").nth(1).unwrap().split(']').next().unwrap();
        for value in values.split(", ") {
            assert!(MANUAL.contains(&format!("`{value}`")), "--{flag} {value}");
        }
    }
}

#[test]
fn the_manual_quotes_the_makefile() {
    let rule = MANUAL.split("```make\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(include_str!("../../examples/make/Makefile").contains(rule));
}

#[cfg(unix)]
#[test]
fn the_examples_of_the_help_and_the_manual_run() {
    let help = get_stdout("--help");
    let lines = help.lines().chain(MANUAL.lines()).map(str::trim_start);
    let examples: Vec<_> = lines.filter_map(|line| line.strip_prefix("wgslc ")).collect();
    assert!(examples.len() > 5);
    for example in examples {
        let directory = TestDirectory::with_shader(BLUR);
        directory.write("blur.wgsl", BLUR);
        directory.write("common.wgsl", "const SHARED = 1;");
        let script = format!("\"$0\" {example}");
        RunResult::from_command(
            directory
                .create_program_command("sh", "-c")
                .args([&script, env!("CARGO_BIN_EXE_wgslc")]),
        )
        .assert_success();
    }
}

#[test]
fn completions_have_every_flag() {
    let flags = list_flags();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = get_stdout(&format!("--completions {shell}"));
        let names = flags.iter().map(|flag| flag.split("--").nth(1).unwrap().split(' ').next());
        assert!(names.flatten().all(|name| script.contains(name)), "{shell}");
    }
}
