override slot = -1;
@group(0) @binding(0) var<storage, read_write> slots: array<u32>;

@compute @workgroup_size(1)
fn main() {
    slots[slot] = 1;
}
