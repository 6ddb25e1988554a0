enable subgroup_size_control;
override width: u32;

@vertex @fragment fn both() -> @builtin(position) vec4f { return vec4f(); }
@compute fn no_size() {}
@fragment @workgroup_size(1) fn sized() {}
@compute @workgroup_size(0) fn empty() {}
@compute @workgroup_size(width, 2i) fn mixed() {}
@compute @workgroup_size(48) @subgroup_size(24) fn uneven() {}
@compute @workgroup_size(1) fn returns() -> u32 { return 0; }
@vertex fn nowhere() -> @location(0) vec4f { return vec4f(); }
