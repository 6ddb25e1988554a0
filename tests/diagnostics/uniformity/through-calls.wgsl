@group(0) @binding(0) var<storage, read_write> pending: u32;

fn count() -> u32 {
    return pending;
}

fn wait() {
    workgroupBarrier();
}

@compute @workgroup_size(64)
fn main() {
    for (var i = 0u; i < count(); i++) {
        wait();
    }
}
