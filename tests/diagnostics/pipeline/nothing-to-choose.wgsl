// wgslc --entry-point main
// wgslc --override radius=1
const radius = 1;
