enable subgroups;

var<workgroup> slots: array<u32, 64>;
var<private> lane: u32;

fn swap(value: u32, distance: u32) -> u32 {
    return subgroupShuffleXor(value, distance);
}

fn main() {
    _ = swap(1, lane);
    _ = workgroupUniformLoad(&slots[slots[0]]);
}
