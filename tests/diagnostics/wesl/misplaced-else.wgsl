// wgslc -D FAST
@if(FAST) const SAMPLES = 4;
const RADIUS = 1.0;
@else const SAMPLES = 16;
