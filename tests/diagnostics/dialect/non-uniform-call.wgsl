// wgslc --dialect webgpu
// wgslc --dialect wgpu
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
    if index > 32 {
        return;
    }
    workgroupBarrier();
}
