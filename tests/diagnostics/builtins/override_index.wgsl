override slot = 4;
var<workgroup> slots: array<u32, 4>;

@compute @workgroup_size(1)
fn main() {
    slots[slot] = 1;
}
