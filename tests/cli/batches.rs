//! Several inputs in one run.

use crate::{INVALID, TestDirectory, VALID, WITH_WARNING, compile_with_library};

#[test]
fn valid_inputs_are_written_when_others_fail() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("bad.wgsl", INVALID);
    directory.write("deep/other.frag.wgsl", "@fragment fn other() {}");
    let arguments = "bad.wgsl shader.wgsl deep/other.frag.wgsl -o a/b --reflect json";
    directory.run(arguments).assert_failure(1, "bad.wgsl:2:18");
    let mut written = directory.list_files();
    written.retain(|name| !name.ends_with(".wgsl"));
    let expected = "a/b/other.frag.spv a/b/shader.spv json/other.frag.json json/shader.json";
    assert_eq!(written.join(" "), expected);
    assert_eq!(directory.read_words("a/b/shader.spv"), compile_with_library(VALID));

    directory
        .run("absent.wgsl bad.wgsl shader.wgsl -o c")
        .assert_failure(2, "cannot read `absent.wgsl`");
    assert_eq!(directory.read_words("c/shader.spv"), compile_with_library(VALID));
}

#[test]
fn diagnostics_come_in_the_order_of_the_inputs() {
    let directory = TestDirectory::with_shader(VALID);
    let names: Vec<_> = (0..40).rev().map(|index| format!("{index}.wgsl")).collect();
    for (index, name) in names.iter().enumerate() {
        // The earlier ones take longer.
        directory.write(name, "const_assert true;\n".repeat(2000 >> index.min(12)) + INVALID);
    }
    let run = directory.run(&format!("{} --check -j 8 --message-format short", names.join(" ")));
    let reported_names: Vec<_> =
        run.stderr.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(reported_names, names);
}

#[test]
fn error_without_a_location_names_its_input() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("other.wgsl", "@fragment fn other() {}");
    let run = directory.run("shader.wgsl other.wgsl -o out --entry-point main");
    run.assert_failure(1, "note: while compiling `other.wgsl`");
}

#[test]
fn inputs_that_would_share_an_output_are_rejected_before_any_write() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("other/shader.wgsl", WITH_WARNING);
    let run = directory.run("shader.wgsl other/shader.wgsl -o out");
    run.assert_failure(2, "both `shader.wgsl` and `other/shader.wgsl`");
    assert!(!directory.path("out").exists());

    directory.write("shader.spv", VALID);
    directory.run("shader.wgsl shader.spv -o .").assert_failure(2, "it is an input");
    assert_eq!(directory.text("shader.spv"), VALID);
}

#[test]
fn several_inputs_or_formats_need_an_output_directory() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("other.wgsl", VALID);
    for output in ["-", "all.spv", "other.wgsl"] {
        directory
            .run(&format!("shader.wgsl other.wgsl -o {output}"))
            .assert_failure(2, "specify a directory");
    }
    directory.run("shader.wgsl -o out --emit spv,json").assert_failure(2, "specify a directory");
    directory.run("shader.wgsl other.wgsl -o out --array-name a").assert_failure(2, "one name");
    assert_eq!(directory.list_files(), ["other.wgsl", "shader.wgsl"]);
}

/// The FIFOs are written in reverse order, which blocks unless all are being read concurrently.
#[cfg(unix)]
#[test]
fn a_batch_reads_as_many_inputs_at_once_as_there_are_cores() {
    let core_count = std::thread::available_parallelism().unwrap().get();
    for (count, flags) in [(core_count, ""), (core_count + 3, &*format!("-j {}", core_count + 3))] {
        let directory = TestDirectory::with_shader(VALID);
        let names: Vec<_> = (0..count).map(|index| format!("{index}.wgsl")).collect();
        directory.create_fifos(&names.join(" "));
        let mut child = directory.create_command(&format!("{} -o out/ {flags}", names.join(" ")));
        let mut child = child.spawn().unwrap();

        let paths: Vec<_> = names.iter().rev().map(|name| directory.path(name)).collect();
        let (sender, writes_done) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            paths.iter().for_each(|path| std::fs::write(path, VALID).unwrap());
            sender.send(())
        });
        if writes_done.recv_timeout(crate::terminal::TIMEOUT).is_err() {
            child.kill().unwrap();
        }
        assert!(child.wait().unwrap().success());
        assert_eq!(
            directory.read_words(&format!("out/{}.spv", count - 1)),
            compile_with_library(VALID)
        );
    }
}
