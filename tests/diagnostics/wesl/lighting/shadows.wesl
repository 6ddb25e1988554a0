@if(SHADOWS)
fn sample_shadow() -> f32 { return 1; }

private const BIAS = 0.01;

fn get_cascade() -> u32 { return 0.5; }
