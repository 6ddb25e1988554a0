// Finds each point's neighbours, and the nearest of them, by walking a bounding volume hierarchy.

struct Node {
    low: vec2f,
    high: vec2f,
    // A leaf's first point, or the first of a branch's two children.
    first: u32,
    // Zero for a branch.
    points: u32,
}

struct Found { count: u32, nearest: u32, distance_squared: f32 }

struct Stack { depth: u32, nodes: array<u32, 24> }

override salt = 1u;

@group(0) @binding(0) var<uniform> radius: f32;
@group(0) @binding(1) var<storage> nodes: array<Node>;
@group(0) @binding(2) var<storage> points: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> results: array<Found>;

fn push(stack: ptr<function, Stack>, node: u32) {
    (*stack).nodes[(*stack).depth] = node;
    (*stack).depth++;
}

fn pop(stack: ptr<function, Stack>) -> u32 {
    (*stack).depth--;
    return (*stack).nodes[(*stack).depth];
}

fn distance_squared(a: vec2f, b: vec2f) -> f32 {
    return dot(a - b, a - b);
}

fn is_in_reach(node: Node, centre: vec2f) -> bool {
    return distance_squared(centre, clamp(centre, node.low, node.high)) <= radius * radius;
}

fn search_leaf(leaf: Node, own: u32, found: ptr<function, Found>) {
    for (var other = leaf.first; other < leaf.first + leaf.points; other++) {
        let squared = distance_squared(points[own], points[other]);
        if other == own || squared > radius * radius {
            continue;
        }
        (*found).count++;
        if squared < (*found).distance_squared {
            (*found).nearest = other;
            (*found).distance_squared = squared;
        }
    }
}

fn search(own: u32) -> Found {
    var found = Found(0, own, 1e30);
    var stack: Stack;
    push(&stack, 0);
    while stack.depth > 0 {
        let node = nodes[pop(&stack)];
        if !is_in_reach(node, points[own]) {
            continue;
        }
        if node.points > 0 {
            search_leaf(node, own, &found);
        } else {
            push(&stack, node.first + 1);
            push(&stack, node.first);
        }
    }
    return found;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = (group.x + group.z * salt) * 64 + lane;
    if own < arrayLength(&points) {
        results[own] = search(own);
    }
}
