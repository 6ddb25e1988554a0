// wgslc --dialect wgpu
enable wgpu_debug_printf;

fn print(index: u32, position: vec2f) {
    debugPrintf("index: %s", index);
    debugPrintf("index: %d", index);
    debugPrintf("position: %f, %f", position);
    debugPrintf(index);
}
