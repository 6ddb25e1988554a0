//! Builds `examples/wesl` with Make, and dispatches both permutations.

use std::path::Path;
use std::process::Command;
use testkit::gpu::{Buffer, Shader};

#[test]
fn both_permutations_compute_their_series() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/wesl");
    let directory = tempfile::tempdir().unwrap();
    let mut copy = Command::new("cp");
    assert!(
        copy.arg("-R").arg(example.join(".")).arg(directory.path()).status().unwrap().success()
    );
    let mut make = Command::new("make");
    make.args(["--silent", "--always-make"]).env("WGSLC", env!("CARGO_BIN_EXE_wgslc"));
    assert!(make.current_dir(directory.path()).status().unwrap().success());

    for (name, expected) in
        [("plain", [0u32, 1, 3, 6, 10, 15, 21, 28]), ("jittered", [3, 1, 4, 8, 13, 15, 22, 30])]
    {
        let bytes = std::fs::read(directory.path().join(format!("build/{name}.spv"))).unwrap();
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let results = Buffer::zeroed::<u32>(expected.len());
        Shader::from_words(words).bind(0, 0, results.as_storage()).dispatch([1, 1, 1]);
        assert_eq!(results.read::<u32>(), expected, "{name}");
    }
}
