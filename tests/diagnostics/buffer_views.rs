//! Buffer views whose range is known only at pipeline creation.

use wgslc::{Module, Options};

const SOURCE: &str = "
    override byte_count = 64u;
    override offset = 0u;
    override size = 4u;
    var<workgroup> resizable: buffer<byte_count>;
    var<workgroup> fixed: buffer<64>;
    @group(0) @binding(0) var<storage> unbounded: buffer;
    alias P = ptr<workgroup, buffer>;
    fn view_constant(p: P) { _ = bufferView<u32>(p, 60); }
    fn view_override(p: P) { _ = bufferArrayView<array<u32>>(p, offset, size); }
    fn forward(p: P) { view_override(p); }
    fn narrow(p: ptr<workgroup, buffer<32>>) { forward(p); }
    fn forward_resizable(p: ptr<workgroup, buffer<byte_count>>) { view_constant(p); }
    fn unused() { narrow(&fixed); }
    @compute @workgroup_size(1) fn main() { STATEMENT }";

#[test]
fn overrides_are_checked_through_calls() {
    for (statement, name, last_valid, invalid, message) in [
        (
            "view_constant(&resizable);",
            "byte_count",
            64u32,
            60u32,
            "64 bytes of a buffer that has 60",
        ),
        (
            "forward_resizable(&resizable);",
            "byte_count",
            64,
            60,
            "64 bytes of a buffer that has 60",
        ),
        ("forward(&fixed);", "offset", 60, 64, "68 bytes of a buffer that has 64"),
        ("forward(&resizable);", "size", 64, 68, "68 bytes of a buffer that has 64"),
        (
            "view_override(&fixed); narrow(&fixed);",
            "size",
            32,
            36,
            "36 bytes of a buffer that has 32",
        ),
        ("return; forward(&fixed);", "offset", 60, 64, "68 bytes of a buffer that has 64"),
        ("_ = bufferView<u32>(&unbounded, offset);", "offset", !7, !3, "overflows `u32`"),
    ] {
        let module = Module::parse(&SOURCE.replace("STATEMENT", statement)).unwrap();
        for specialization_constants in [false, true] {
            let compile_with = |value: u32| {
                let mut options = Options { specialization_constants, ..Options::default() };
                options.overrides.extend([(name.to_owned(), f64::from(value))]);
                module.compile(&options)
            };
            if let Err(error) = compile_with(last_valid) {
                panic!("`{statement}` with {name} = {last_valid}: {error}");
            }
            // A buffer whose size is a specialization constant cannot be checked.
            if specialization_constants && statement == "forward(&resizable);" {
                compile_with(invalid).unwrap();
                continue;
            }
            let error = compile_with(invalid).expect_err(statement).to_string();
            assert!(error.contains(message), "`{statement}` with {name} = {invalid}: {error}");
        }
    }
}
