//! The kind of each error.

use wgslc::{ErrorKind, Options, compile, disassemble};

#[test]
fn the_kind_identifies_the_phase_that_failed() {
    let get_kind = |source| compile(source, &Options::default()).unwrap_err().kind();
    assert_eq!(get_kind("const a = b;"), ErrorKind::ShaderCreation);
    let missing_override = "override n: u32; @compute @workgroup_size(n) fn main() {}";
    assert_eq!(get_kind(missing_override), ErrorKind::PipelineCreation);
    assert_eq!(disassemble(&[0]).unwrap_err().kind(), ErrorKind::InvalidSpirv);
}
