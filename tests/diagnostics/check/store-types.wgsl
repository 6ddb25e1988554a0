override count = 4;
struct Counters { hits: atomic<u32> }
struct Flagged { hits: atomic<u32>, is_set: bool }
struct Tile { items: array<f32, count> }
alias Grid = array<array<f32, count>, 2>;

@group(0) @binding(0) var<storage> total: atomic<u32>;
@group(0) @binding(1) var<storage, read> counters: Counters;
@group(0) @binding(2) var<storage> flagged: Flagged;
alias CounterPointer = ptr<storage, atomic<u32>>;
