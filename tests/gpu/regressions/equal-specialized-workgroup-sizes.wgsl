// expect: compiles
// flags: --specialization-constants
// Two entry points have the same override-expression as their workgroup size.
override width = 4u;
@compute @workgroup_size(width * 2) fn first() {}
@compute @workgroup_size(width * 2) fn second() {}
