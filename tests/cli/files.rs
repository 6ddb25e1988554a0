//! Reading and writing files.

use crate::{RunResult, TestDirectory, VALID, compile_with_library};

const NON_ASCII_SHADER: &str =
    "// Größe 𝑥\n@compute @workgroup_size(1)\nfn größe() {\n    var 𝑥 = 1;\n}\n";

fn encode_utf16_with_bom(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_and_line_endings_give_the_same_words() {
    let crlf = NON_ASCII_SHADER.replace('\n', "\r\n");
    let encodings = [
        crlf.clone().into_bytes(),
        NON_ASCII_SHADER.replace('\n', "\r").into_bytes(),
        NON_ASCII_SHADER.trim_end().into(),
        format!("\u{feff}{NON_ASCII_SHADER}").into_bytes(),
        encode_utf16_with_bom(&crlf, u16::to_le_bytes),
        encode_utf16_with_bom(NON_ASCII_SHADER, u16::to_be_bytes),
    ];
    let debug = "shader.wgsl -g -o -";
    let with_lines = TestDirectory::with_shader(NON_ASCII_SHADER).run(debug).stdout;
    for contents in encodings {
        let directory = TestDirectory::with_shader(contents);
        directory.run("shader.wgsl -o shader.spv").assert_success();
        assert_eq!(directory.read_words("shader.spv"), compile_with_library(NON_ASCII_SHADER));
        assert_eq!(directory.run(debug).stdout, with_lines);

        directory.write("empty.wgsl", "");
        directory.run("empty.wgsl --include shader.wgsl -o joined.spv").assert_success();
        assert_eq!(directory.read_words("joined.spv"), compile_with_library(NON_ASCII_SHADER));
    }
    let error = wgslc::Module::parse(&format!("\u{feff}{VALID}")).unwrap_err();
    assert_eq!(error.kind(), wgslc::ErrorKind::ShaderCreation);
}

#[test]
fn paths_may_have_any_characters() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("着色 器/ombre é.wgsl", VALID);
    RunResult::from_command(directory.create_command("").args([
        "着色 器/ombre é.wgsl",
        "-o",
        "выход/",
    ]))
    .assert_success();
    assert_eq!(directory.read_words("выход/ombre é.spv"), compile_with_library(VALID));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_not_utf8_keeps_its_bytes() {
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.wgsl");
    let directory = TestDirectory::with_shader(VALID);
    let path = directory.path("").join(name);
    std::fs::write(&path, VALID).unwrap();
    RunResult::from_command(directory.create_command("-g -o .").arg(name)).assert_success();
    assert!(path.with_extension("spv").is_file());
}

#[test]
fn invalid_encoding_is_reported_with_its_location() {
    let check = |contents: &[u8]| TestDirectory::with_shader(contents).run("shader.wgsl --check");
    let latin1 = check(&["// \u{fffd} is fine\r\n// caf".as_bytes(), b"\xe9\n"].concat());
    latin1.assert_failure(2, "line 2 is not valid UTF-8");
    latin1.assert_failure(2, "--> shader.wgsl:2:7\n");
    let lone_surrogate =
        [&encode_utf16_with_bom("\n\n// ", u16::to_le_bytes)[..], b"\x00\xd8\n\x00"].concat();
    check(&lone_surrogate).assert_failure(2, "line 3 is not valid UTF-16LE");
    check(&encode_utf16_with_bom(VALID, u16::to_le_bytes)[2..])
        .assert_failure(1, "if the file is UTF-16");
    check(b"// cut \xf0\x9d").assert_failure(2, "--> shader.wgsl:1:8\n");
}

#[cfg(unix)]
#[test]
fn an_unbounded_input_is_rejected_at_the_size_limit() {
    let directory = TestDirectory::with_shader(VALID);
    let sparse_file = std::fs::File::create(directory.path("huge.wgsl")).unwrap();
    sparse_file.set_len(1 << 36).unwrap();
    for (arguments, name) in [
        ("huge.wgsl", "huge.wgsl"),
        ("/dev/zero", "/dev/zero"),
        ("-", "<stdin>"),
        ("shader.wgsl --include /dev/zero", "/dev/zero"),
        ("shader.wgsl huge.wgsl", "huge.wgsl"),
    ] {
        let zeros = std::fs::File::open("/dev/zero").unwrap();
        let run = RunResult::from_command(
            directory.create_command(arguments).arg("--check").stdin(zeros),
        );
        run.assert_failure(1, "the source is longer than 8388608 bytes");
        run.assert_failure(1, &format!("while reading `{name}`"));
    }
}

#[test]
fn the_size_limit_counts_the_utf8_bytes_of_all_files() {
    let longest = " ".repeat(wgslc_ir::limits::MAX_SOURCE_BYTES);
    let directory = TestDirectory::with_shader(format!("\u{feff}{longest}"));
    directory.run("shader.wgsl --check").assert_success();
    directory.write("wide.wgsl", [&b"\xff\xfe"[..], &b" \0".repeat(longest.len())].concat());
    directory.run("wide.wgsl --check").assert_success();
    directory.write("space.wgsl", " ");
    let run = directory.run("wide.wgsl --include space.wgsl --include shader.wgsl --check");
    run.assert_failure(1, "while reading `shader.wgsl`");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let directory = TestDirectory::with_shader(VALID);
    directory.run("absent.wgsl --check").assert_failure(2, "cannot read `absent.wgsl`");
    directory
        .run("shader.wgsl --include absent.wgsl --check")
        .assert_failure(2, "cannot read `absent.wgsl`");
}

#[test]
fn output_is_replaced_by_rename_and_not_rewritten_in_place() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("shader.spv", "older");
    std::fs::hard_link(directory.path("shader.spv"), directory.path("held")).unwrap();
    directory.run("shader.wgsl -o shader.spv").assert_success();
    assert_eq!(directory.read_words("shader.spv"), compile_with_library(VALID));
    assert_eq!(directory.read("held"), b"older");
}

#[test]
fn one_unwritable_output_leaves_the_other_unchanged() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("shader.spv", "older");
    directory
        .run("shader.wgsl -o shader.spv --reflect absent/x.json")
        .assert_failure(2, "cannot write `absent");
    assert_eq!(directory.read("shader.spv"), b"older");
    assert_eq!(directory.list_files(), ["shader.spv", "shader.wgsl"]);
}

#[test]
fn an_output_may_not_replace_the_input_or_another_output() {
    let directory = TestDirectory::with_shader(VALID);
    directory.run("shader.wgsl -o ./shader.wgsl").assert_failure(2, "it is an input");
    directory
        .run("absent --include shader.wgsl -o shader.wgsl")
        .assert_failure(2, "it is an input");
    directory.run("-o shader.wgsl other.wgsl").assert_failure(2, "it is WGSL");
    directory
        .run("shader.wgsl -o out --reflect ./out")
        .assert_failure(2, "another output has the same destination");
    assert_eq!(directory.read("shader.wgsl"), VALID.as_bytes());
    assert_eq!(directory.list_files(), ["shader.wgsl"]);
}

#[cfg(unix)]
#[test]
fn an_output_is_written_through_a_link_with_ordinary_permissions() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("real.spv", "older");
    std::os::unix::fs::symlink("real.spv", directory.path("link.spv")).unwrap();
    directory.run("shader.wgsl -o link.spv").assert_success();
    assert!(directory.path("link.spv").is_symlink());
    testkit::spirv::assert_valid(&directory.read_words("real.spv"));

    std::os::unix::fs::symlink("new.spv", directory.path("dangling.spv")).unwrap();
    directory.run("shader.wgsl -o dangling.spv").assert_success();
    assert_eq!(directory.read_words("new.spv"), compile_with_library(VALID));
    std::os::unix::fs::symlink("shader.wgsl", directory.path("source.spv")).unwrap();
    directory.run("shader.wgsl -o source.spv").assert_failure(2, "it is an input");

    let permissions = |name| directory.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("real.spv"), permissions("shader.wgsl"));
}
