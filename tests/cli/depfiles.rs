//! `--depfile`, read by Make.

use crate::wesl::format_main;
use crate::{INVALID, RunResult, TestDirectory, VALID};
use std::path::Path;
use std::time::{Duration, SystemTime};

impl TestDirectory {
    /// Copies the sources of `examples/NAME`.
    pub fn with_example(name: &str) -> Self {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name);
        let directory = Self::with_files(&[]);
        let entries = walkdir::WalkDir::new(&example).into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "build").map(Result::unwrap)
        {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&example).unwrap().to_str().unwrap();
                directory.write(name, std::fs::read(entry.path()).unwrap());
            }
        }
        directory
    }

    pub fn run_make(&self, flags: &str) -> RunResult {
        let mut command = self.create_program_command("make", flags);
        RunResult::from_command(command.env("WGSLC", env!("CARGO_BIN_EXE_wgslc")))
    }

    /// Makes `name` the only file that is newer than the others.
    fn mark_as_modified(&self, name: &str) {
        let now = SystemTime::now();
        let entries = walkdir::WalkDir::new(self.0.path()).into_iter().map(Result::unwrap);
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let age = Duration::from_secs(if entry.path() == self.path(name) { 10 } else { 20 });
            let file = std::fs::File::options().write(true).open(entry.path()).unwrap();
            file.set_modified(now - age).unwrap();
        }
    }
}

#[test]
fn the_example_rebuilds_exactly_the_permutations_that_import_a_changed_file() {
    let directory = TestDirectory::with_example("wesl");
    directory.write("shaders/unused.wesl", INVALID);
    let list_rebuilt = || {
        let log = directory.run_make("").text();
        ["plain", "jittered"].map(|name| log.contains(&format!("-o build/{name}.spv")))
    };
    assert_eq!(list_rebuilt(), [true, true]);
    for (name, expected) in [
        ("shaders/unused.wesl", [false, false]),
        ("random/lcg.wesl", [false, true]),
        ("shaders/math/series.wesl", [true, true]),
        ("wesl.toml", [true, true]),
    ] {
        directory.mark_as_modified(name);
        assert_eq!(list_rebuilt(), expected, "{name}");
    }
    std::fs::rename(directory.path("random/lcg.wesl"), directory.path("random/lcg.wgsl")).unwrap();
    assert_eq!(list_rebuilt(), [false, true]);
    assert_eq!(list_rebuilt(), [false, false]);
}

#[cfg(unix)]
#[test]
fn make_reads_paths_with_special_characters() {
    for name in ["a b", "a#b", "a$b", "a:b", "a\\b", "a\\ b", "a\\#b", "a%b", "a=b", "é"] {
        let (import, output) = (format!("{name}/size.wesl"), format!("{name}/out.spv"));
        let directory = TestDirectory::with_files(&[
            ("main.wesl", &format_main("lib::size::N")),
            (&import, "const N = 1;"),
            ("Makefile", "include out.d\n%.spv:\n\t@echo rebuilt\n"),
        ]);
        // Make cannot have `=` in a target.
        let output = if name.contains('=') { "out.spv" } else { &output };
        let mut command = directory.create_command("main.wesl --depfile out.d");
        command.args(["--package", &format!("lib={name}"), "-o", output]);
        RunResult::from_command(&mut command).assert_success();
        for (modified, expected) in [("Makefile", false), (&import, true)] {
            directory.mark_as_modified(modified);
            let log =
                RunResult::from_command(directory.create_program_command("make", "").arg(output));
            assert_eq!(log.text().contains("rebuilt"), expected, "{}", directory.text("out.d"));
        }
    }
}

#[test]
fn a_batch_has_one_rule_for_each_input() {
    let directory =
        TestDirectory::with_files(&[("a.wgsl", VALID), ("b.wgsl", VALID), ("c.wgsl", "")]);
    directory
        .run("a.wgsl b.wgsl --include c.wgsl -o out/ --emit spv,json --depfile all.d")
        .assert_success();
    let expected = "out/a.spv out/a.json: a.wgsl c.wgsl\nout/b.spv out/b.json: b.wgsl c.wgsl\n\
        \na.wgsl:\n\nb.wgsl:\n\nc.wgsl:\n";
    assert_eq!(directory.text("all.d"), expected);
}

#[test]
fn a_depfile_is_not_written_on_failure_or_over_an_input() {
    let directory = TestDirectory::with_files(&[
        ("a.wesl", VALID),
        ("invalid.wesl", INVALID),
        ("wesl.toml", ""),
    ]);
    let files = directory.list_files();
    for (arguments, status, message) in [
        ("invalid.wesl -o a.spv --depfile a.d", 1, "missing"),
        ("a.wesl -o - --depfile a.d", 2, "needs an output file"),
        ("a.wesl -o a.spv --depfile a.spv", 2, "same destination"),
        ("a.wesl -o a.spv --depfile a.wesl", 2, "it is an input"),
        ("a.wesl -o a.spv --depfile wesl.toml", 2, "it is an input"),
        ("a.wesl -o a;b.spv --depfile a.d", 2, "a Make rule cannot contain"),
        ("a.wesl -o a.spv --depfile missing/a.d", 2, "cannot write"),
    ] {
        directory.run(arguments).assert_failure(status, message);
        assert_eq!(directory.list_files(), files, "{arguments}");
    }
}
