// options: demote_to_helper f16_io integer_dot_product
// Capabilities and extensions follow from the code.
enable f16, subgroups;

@fragment
fn main(@location(0) @interpolate(flat) bits: u32, @location(1) shade: f16) -> @location(0) u32 {
    let slope = dpdxFine(f32(shade));
    let total = subgroupInclusiveAdd(dot4U8Packed(bits, bits)) + quadSwapY(bits);
    if slope < 0 { discard; }
    return quadSwapX(total);
}
