struct Ids {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) index: u32,
}

@compute @workgroup_size(64)
fn main(ids: Ids) {
    switch ids.group.x {
        case 0 { storageBarrier(); }
        default {}
    }
}
