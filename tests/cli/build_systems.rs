//! The Make example. The `build.rs` example is a package with its own test.

use crate::{INVALID, TestDirectory};
use std::time::{Duration, SystemTime};

#[test]
fn the_makefile_builds_what_has_changed_and_stops_on_an_error() {
    let directory = TestDirectory::with_example("make");
    let make = |flags| directory.run_make(flags);
    make("").assert_success();
    for name in ["bright", "gray"] {
        testkit::spirv::assert_valid(&directory.read_words(&format!("build/{name}.spv")));
        assert!(directory.text(&format!("build/{name}.h")).contains(&format!(" {name}_spv[")));
    }
    make("--question").assert_success();

    let before = directory.read("build/gray.spv");
    directory.write("common.wgsl", INVALID);
    let common = std::fs::File::options().write(true).open(directory.path("common.wgsl")).unwrap();
    common.set_modified(SystemTime::now() + Duration::from_secs(10)).unwrap();
    let run = make("");
    assert!(run.status != 0 && run.stderr.contains("--> common.wgsl:2:18"), "{run:?}");
    assert_eq!(directory.read("build/gray.spv"), before);
}
