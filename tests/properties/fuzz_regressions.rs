//! Minimized inputs on which fuzzing found a bug.

use wgslc::Options;

fn specialization_options() -> Options {
    Options { specialization_constants: true, ..Options::default() }
}

#[track_caller]
fn assert_rejected(source: &str, options: &Options, message: &str) {
    let error = wgslc::compile(source, options).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn specialized_workgroup_size_cannot_index_an_array_of_specialization_constants() {
    let source = "override n = 1; @compute @workgroup_size(array(1, n)[n]) fn main() {}";
    assert_rejected(
        source,
        &specialization_options(),
        "cannot compute this from a specialization constant",
    );
}
