// C = A × B, a 32 × 32 tile for each workgroup and 4 × 4 of it in each invocation's registers.

struct Shape { rows: u32, columns: u32, inner: u32 }

override salt = 1u;

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

const TILE = 32u;
const BLOCK = 4u;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

fn read_a(row: u32, column: u32) -> f32 {
    if row < shape.rows && column < shape.inner {
        return a[row * shape.inner + column];
    }
    return 0.0;
}

fn read_b(row: u32, column: u32) -> f32 {
    if row < shape.inner && column < shape.columns {
        return b[row * shape.columns + column];
    }
    return 0.0;
}

@compute @workgroup_size(TILE / BLOCK, TILE / BLOCK)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let own = local.xy * BLOCK;
    let corner = vec2(group.x + group.z * salt, group.y) * TILE + own;
    var sums: array<array<f32, BLOCK>, BLOCK>;

    let tiles = (shape.inner + TILE - 1) / TILE;
    for (var tile = 0u; tile < tiles; tile++) {
        for (var y = 0u; y < BLOCK; y++) {
            for (var x = 0u; x < BLOCK; x++) {
                tile_a[own.y + y][own.x + x] = read_a(corner.y + y, tile * TILE + own.x + x);
                tile_b[own.y + y][own.x + x] = read_b(tile * TILE + own.y + y, corner.x + x);
            }
        }
        workgroupBarrier();

        for (var k = 0u; k < TILE; k++) {
            var from_b: array<f32, BLOCK>;
            for (var x = 0u; x < BLOCK; x++) {
                from_b[x] = tile_b[k][own.x + x];
            }
            for (var y = 0u; y < BLOCK; y++) {
                let from_a = tile_a[own.y + y][k];
                for (var x = 0u; x < BLOCK; x++) {
                    sums[y][x] += from_a * from_b[x];
                }
            }
        }
        workgroupBarrier();
    }

    for (var y = 0u; y < BLOCK; y++) {
        for (var x = 0u; x < BLOCK; x++) {
            if corner.y + y < shape.rows && corner.x + x < shape.columns {
                c[(corner.y + y) * shape.columns + corner.x + x] = sums[y][x];
            }
        }
    }
}
