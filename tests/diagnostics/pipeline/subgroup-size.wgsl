// wgslc --override lanes=0
// wgslc --override lanes=12
// wgslc --override lanes=32
// wgslc --specialization-constants
enable subgroup_size_control;
override lanes: u32;
@compute @workgroup_size(48) @subgroup_size(lanes) fn f() {}
