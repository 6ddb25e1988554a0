private const MULTIPLIER = 1664525u;

/// One step of a linear congruential generator.
fn next(state: u32) -> u32 {
    return state * MULTIPLIER + 1013904223u;
}
