//! WESL inputs: packages, flags, `wesl.toml` and linked WGSL.

use crate::{RunResult, TestDirectory, VALID};

/// A compute shader whose workgroup width is the constant at `path`.
pub fn format_main(path: &str) -> String {
    format!("import {path} as WIDTH;\n@compute @workgroup_size(WIDTH) fn main() {{}}\n")
}

impl TestDirectory {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| directory.write(name, text));
        directory
    }

    #[track_caller]
    fn compile_width(&self, arguments: &str) -> u32 {
        let json = self.run(&format!("{arguments} --reflect -")).text();
        let reflection: wgslc::Reflection = serde_json::from_str(&json).unwrap();
        reflection.entry_points[0].workgroup_size.unwrap()[0]
    }
}

#[test]
fn the_directory_of_an_input_is_its_default_package() {
    let main = format_main("super::util::size::N");
    let directory = TestDirectory::with_files(&[
        ("src/main.wesl", &main),
        ("src/my-shader.comp.wesl", &main),
        ("src/util/size.wgsl", "const N = 2;"),
    ]);
    assert_eq!(directory.compile_width("src/main.wesl"), 2);
    directory.write("src/util/size.wesl", "const N = package::M;");
    directory.write("src/package.wesl", "const M = 3;");
    assert_eq!(directory.compile_width("src/my-shader.comp.wesl"), 3);
    let mut command = directory.create_command("main.wesl --check");
    RunResult::from_command(command.current_dir(directory.path("src"))).assert_success();
}

#[test]
fn an_input_belongs_to_the_package_that_contains_it() {
    let directory = TestDirectory::with_files(&[
        ("app/passes/main.wesl", &format_main("package::size::N")),
        ("app/size.wesl", "const N = constants::BASE + app::passes::extra::N;"),
        ("app/passes/extra.wesl", "const N = 1;"),
        ("generated.txt", "const BASE = 4;"),
    ]);
    let packages = "--package app=./app/ --package constants=generated.txt";
    assert_eq!(directory.compile_width(&format!("app/passes/main.wesl {packages}")), 5);
}

#[test]
fn a_cyclic_import_of_the_input_is_the_same_module() {
    let directory = TestDirectory::with_files(&[
        (
            "main.wesl",
            "struct S { a: u32 } @compute @workgroup_size(7) fn main() { package::b::f(S()); }",
        ),
        ("b.wesl", "fn f(s: package::main::S) {}"),
    ]);
    assert_eq!(directory.compile_width("main.wesl"), 7);
}

#[test]
fn a_batch_gives_each_input_the_output_that_it_has_alone() {
    let main = "var<private> v: u32; @compute @workgroup_size(1) fn main() { v = package::b::v; }";
    let directory = TestDirectory::with_files(&[
        ("x/first.wesl", main),
        ("x/b.wesl", "var<private> v = 1u;"),
        ("y/second.wesl", main),
        ("y/b.wesl", "var<private> v = 2u;"),
    ]);
    directory.run("x/first.wesl y/second.wesl -o out/").assert_success();
    for (input, output) in [("x/first.wesl", "out/first.spv"), ("y/second.wesl", "out/second.spv")]
    {
        assert_eq!(directory.run(&format!("{input} -o -")).stdout, directory.read(output));
    }
    assert_ne!(directory.read("out/first.spv"), directory.read("out/second.spv"));
}

#[test]
fn the_last_value_of_a_flag_takes_precedence() {
    let text = "@if(A) const N = 2; @else const N = 1; @compute @workgroup_size(N) fn main() {}";
    let directory = TestDirectory::with_files(&[("a.wesl", text), ("a.wgsl", text)]);
    for (flags, expected) in
        [("-D B", 1), ("-D A", 2), ("-DA=true", 2), ("-D A -D A=false", 1), ("-D A=false -D A", 2)]
    {
        assert_eq!(directory.compile_width(&format!("a.wesl {flags}")), expected, "{flags}");
        assert_eq!(directory.compile_width(&format!("a.wgsl {flags}")), expected, "{flags}");
    }
    assert_eq!(directory.run("a.wgsl --check").status, 1);
}

#[test]
fn invalid_flags_are_usage_errors() {
    let directory = TestDirectory::with_files(&[("a.wesl", VALID), ("b.wgsl", "")]);
    for (flags, message) in [
        ("-D A=1", "expected FLAG, FLAG=true or FLAG=false"),
        ("-D A,B", "`A,B` is not an identifier"),
        ("--package lib", "expected NAME=PATH"),
        ("--package my-lib=.", "cannot name a package `my-lib`"),
        ("--package lib=missing", "cannot read `missing`"),
        ("--include b.wgsl", "`--include` cannot be used with WESL"),
        ("missing/b.wesl", "cannot read `missing/b.wesl`"),
    ] {
        directory.run(&format!("a.wesl --check {flags}")).assert_failure(2, message);
    }
}

#[test]
fn a_manifest_gives_the_root_and_the_dependencies() {
    let manifest = "edition = \"2026_pre\"\nroot = \"./src\"\n[dependencies]\n\
        near = { path = \"../near\" }\nrenamed = { package = \"@scope/my-lib\" }";
    let directory = TestDirectory::with_files(&[
        ("app/wesl.toml", manifest),
        ("app/src/deep/main.wesl", &format_main("package::size::N")),
        ("app/tests/outside.wesl", &format_main("package::size::N")),
        ("app/src/size.wesl", "const N = near::N + renamed::N;"),
        ("near/wesl.toml", "dependencies.far.path = \"../far\""),
        ("near/shaders/package.wesl", "public const N = far::N; const HIDDEN = 1;"),
        ("far/wesl.toml", "dependencies.near.path = \"../near\""),
        ("far/package.wesl", "public const N = 10;"),
        ("lib.wesl", "const N = 1;"),
    ]);
    let package = "--package scope__my_lib=lib.wesl";
    for input in ["app/src/deep/main.wesl", "app/tests/outside.wesl"] {
        assert_eq!(directory.compile_width(&format!("{input} {package}")), 11);
    }
    let mut command =
        directory.create_command("main.wesl --check --package scope__my_lib=../../../lib.wesl");
    RunResult::from_command(command.current_dir(directory.path("app/src/deep"))).assert_success();

    for (path, name) in [("far::N", "far"), ("near::HIDDEN", "HIDDEN")] {
        directory.write("app/src/a.wesl", format_main(path));
        directory.run("app/src/a.wesl --check").assert_failure(1, name);
    }
    directory.write("a.wesl", format_main("lib::N"));
    for path in ["near", "near/shaders", "near/wesl.toml"] {
        assert_eq!(directory.compile_width(&format!("a.wesl --package lib={path}")), 10);
    }
}

#[test]
fn a_manifest_limits_the_files_of_its_package() {
    let directory = TestDirectory::with_files(&[
        ("shaders/main.wesl", &format_main("package::test::size::N")),
        ("shaders/test/size.wesl", "const N = 2;"),
    ]);
    for (manifest, expected_error) in [
        ("include = [\"shaders/**/*.wesl\"]", None),
        ("include = [\"./shaders\"]\nexclude = [\"**/tes\"]", None),
        ("include = [\"shaders/t?st/s*.wesl\"]", None),
        ("include = [\"shaders/*.wesl\"]", Some("does not match `include`")),
        ("exclude = [\"**/test\"]", Some("matches `exclude`")),
        ("exclude = [\"shaders/te*\"]", Some("matches `exclude`")),
    ] {
        directory.write("wesl.toml", manifest);
        let run = directory.run("shaders/main.wesl --check");
        expected_error
            .map_or_else(|| run.assert_success(), |message| run.assert_failure(1, message));
    }
    directory.write("wesl.toml", "");
    directory.write("shaders/test/wesl.toml", "");
    directory.run("shaders/main.wesl --check").assert_failure(1, "nested `wesl.toml`");
}

#[test]
fn an_invalid_manifest_is_reported_with_its_cause() {
    let directory = TestDirectory::with_files(&[("a.wesl", VALID), ("a.wgsl", VALID)]);
    for (manifest, message) in [
        ("\nroot = ", "wesl.toml:2:"),
        ("edition = \"1999\"", "expected `2026_pre`"),
        ("root = \"/shaders\"", "must be relative"),
        ("root = \"missing\"", "it is the `root` of `wesl.toml`"),
        ("include = \"a\"", "expected an array of strings"),
        ("dependencies.a = { path = \"a\", package = \"a\" }", "not both"),
        ("dependencies.a.path = \"missing\"", "dependency `a` of `wesl.toml` has no"),
    ] {
        directory.write("wesl.toml", manifest);
        directory.run("a.wesl --check").assert_failure(2, message);
        directory.run("a.wgsl --check").assert_success();
    }
}

#[test]
fn imported_files_are_decoded_as_inputs_are() {
    let directory = TestDirectory::with_files(&[("main.wesl", &format_main("package::size::N"))]);
    let text = "\u{feff}// é\r\nconst N = 2;";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        directory.write("size.wesl", bytes);
        assert_eq!(directory.compile_width("main.wesl"), 2);
    }
    directory.write("size.wesl", b"const N = 2;\n// \xe9");
    directory.run("main.wesl --check").assert_failure(2, "`size.wesl`: line 2 is not valid UTF-8");
    std::fs::File::create(directory.path("size.wesl")).unwrap().set_len(1 << 32).unwrap();
    directory.run("main.wesl --check").assert_failure(1, "longer than 8388608 bytes");
}

#[cfg(unix)]
#[test]
fn an_import_cannot_leave_its_package() {
    let directory = TestDirectory::with_files(&[
        ("outside/size.wesl", "const N = 1;"),
        ("app/inside/size.wesl", "const N = 2;"),
    ]);
    for (target, link) in [
        ("../outside/size.wesl", "app/file.wesl"),
        ("../outside", "app/directory"),
        ("inside", "app/internal"),
        ("app", "linked_app"),
    ] {
        std::os::unix::fs::symlink(target, directory.path(link)).unwrap();
    }
    directory.create_fifos("app/fifo.wesl");
    for (path, status, message) in [
        ("package::file::N", 2, "leads outside the package"),
        ("package::directory::size::N", 2, "leads outside the package"),
        ("package::fifo::N", 2, "not a regular file"),
        ("super::super::outside::size::N", 1, "super"),
    ] {
        directory.write("app/main.wesl", format_main(path));
        directory.run("app/main.wesl --check").assert_failure(status, message);
    }
    directory.write("app/main.wesl", format_main("package::internal::size::N"));
    assert_eq!(directory.compile_width("linked_app/main.wesl"), 2);
}

#[test]
fn messages_and_debug_information_name_the_imported_file() {
    let directory = TestDirectory::with_files(&[
        ("src/main.wesl", "@compute @workgroup_size(1) fn main() { package::util::f(); }"),
        ("src/util.wesl", "var<private> a: u32;\nfn f() { a = 1; }"),
    ]);
    let listing = directory.run("src/main.wesl -g -o - --emit spvasm").text();
    assert!(
        listing.contains("OpString \"src/util.wesl\"") && listing.contains("fn f() { a = 1; }")
    );
    directory.write("src/util.wesl", "\nfn f() { a = 1; }");
    let json = directory.run("src/main.wesl --check --message-format json").stderr;
    let message: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(message["input"], "src/main.wesl");
    assert_eq!(message["location"]["file"], "src/util.wesl");
    assert_eq!(message["location"]["line"], 2);
}

#[test]
fn linked_wgsl_compiles_alone_and_never_replaces_an_import() {
    let directory = TestDirectory::with_files(&[
        ("a.wesl", &format_main("package::size::N")),
        ("size.wgsl", "const N = 9;"),
        ("other/size.wesl", VALID),
    ]);
    for arguments in ["a.wesl --emit wgsl -o linked.wgsl", "a.wesl -o linked.wgsl"] {
        directory.run(arguments).assert_success();
        assert_eq!(directory.compile_width("linked.wgsl"), 9);
    }
    let files = directory.list_files();
    for (arguments, message) in [
        ("a.wesl --emit wgsl -o size.wgsl", "cannot write `size.wgsl`: it is an input"),
        (
            "other/size.wesl a.wesl --emit wgsl -o ./ -j 1",
            "cannot write `size.wgsl`: it is an input",
        ),
        ("a.wesl -o other/size.wesl", "it is WESL"),
    ] {
        directory.run(arguments).assert_failure(2, message);
    }
    assert_eq!(
        (directory.text("size.wgsl"), directory.list_files()),
        ("const N = 9;".into(), files)
    );
}

#[cfg(unix)]
#[test]
fn the_commands_of_the_manual_run() {
    let lines = include_str!("../../docs/wesl.md").lines();
    let commands: Vec<_> = lines.filter(|line| line.starts_with("wgslc shaders/")).collect();
    assert_eq!(commands.len(), 3);
    let directory = TestDirectory::with_example("wesl");
    commands.iter().for_each(|command| directory.run(&command["wgslc ".len()..]).assert_success());
}
