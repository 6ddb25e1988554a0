var<private> late: f32;
override early = late;
@binding(0) var<uniform> ungrouped: f32;
struct Varyings { @location(0) @interpolate(linear, middle) uv: vec2f }
