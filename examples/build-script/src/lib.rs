//! The shaders that `build.rs` compiled.

/// The SPIR-V of `shaders/double.wgsl`.
pub const DOUBLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/double.spv"));

/// The host types of `shaders/double.wgsl`.
pub mod double {
    include!(concat!(env!("OUT_DIR"), "/double.rs"));
}

#[test]
fn host_types_describe_the_shader() {
    let range = double::Range { first: 2, count: 100 };
    assert_eq!(bytemuck::cast::<_, [u32; 2]>(range), [2, 100]);
    assert_eq!(double::bindings::range::BINDING, 1);
    assert_eq!(range.count.div_ceil(double::entry_points::double_all::WORKGROUP_SIZE_X), 2);
}

#[test]
fn shader_is_compiled() {
    const MAGIC_NUMBER: u32 = 0x0723_0203;
    assert!(DOUBLE.starts_with(&MAGIC_NUMBER.to_le_bytes()));
    assert!(DOUBLE.windows(11).any(|bytes| bytes == b"double_all\0"));
}
