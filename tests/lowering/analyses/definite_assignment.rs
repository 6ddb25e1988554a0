//! Workgroup zeroing is omitted for a variable that is completely written before it is read.

use crate::{Listing, compile_shader, wgpu};

/// `body` writes only non-zero values, so a store of zero is the compiler's.
fn format_source(ty: &str, size: &str, body: &str) -> String {
    format!(
        "override WIDTH = 8u;
        struct Pair {{ first: u32, rest: array<u32, 2> }}
        var<workgroup> tile: {ty};
        var<private> saved_index: u32;
        fn store_one(p: ptr<workgroup, u32>) {{ *p = 1; }}
        fn flatten_id(id: vec3u) -> u32 {{ return id.y * WIDTH + id.x; }}
        fn clear_index() {{ saved_index = 0; }}
        fn clear_indirectly_by_name() {{ clear_index(); }}
        fn clear(p: ptr<function, u32>) {{ *p = 0; }}
        fn clear_indirectly(p: ptr<function, u32>) {{ clear(p); }}
        fn clear_and_test(p: ptr<function, u32>) -> bool {{ *p = 0; return v > 0; }}
        @compute @workgroup_size({size}) fn main(
            @builtin(local_invocation_id) id: vec3u,
            @builtin(local_invocation_index) lid: u32,
            @builtin(global_invocation_id) gid: vec3u,
        ) {{ {body} }}"
    )
}

fn is_zeroed(listing: &Listing, body: &str) -> bool {
    listing.count("ControlBarrier") > body.matches("Barrier()").count()
}

/// Runs `fill`, a barrier and a read, in a workgroup of 8 x 8.
#[track_caller]
fn assert_zeroing(is_expected: bool, ty: &str, fill: &str) {
    let read = match ty {
        "u32" => "tile",
        "Pair" => "tile.rest[u]",
        "array<array<u32, 8>, 8>" | "array<vec2u, 64>" => "tile[u][v]",
        "array<atomic<u32>, 64>" => "atomicLoad(&tile[u])",
        _ => "tile[u]",
    };
    assert_body(is_expected, ty, &format!("{fill} workgroupBarrier(); out[lid] = {read};"));
}

#[track_caller]
fn assert_body(is_expected: bool, ty: &str, body: &str) {
    let listing = compile_shader(&format_source(ty, "WIDTH, 8", body));
    assert_eq!(is_zeroed(&listing, body), is_expected, "{listing}");
}

/// Each case is a fill that covers the variable, and a change that makes it miss an element.
#[test]
fn each_shape_of_fill_is_proven_and_its_near_miss_is_not() {
    const ROW: &str = "array<u32, 64>";
    for (ty, fill, [from, to]) in [
        (ROW, "tile[lid] = 1;", ["lid", "id.x"]),
        (ROW, "tile[63 - i32(lid)] = 1;", ["63", "62"]),
        (ROW, "tile[id.y * 8 + id.x] = 1;", ["8", "7"]),
        (ROW, "store_one(&tile[flatten_id(id)]);", ["(id)", "(gid)"]),
        (
            ROW,
            "if gid.x < u { tile[lid] = 1; } else { tile[lid] = 2; }",
            ["[lid] = 2", "[63 - lid] = 2"],
        ),
        (
            ROW,
            "switch u { case 0 { tile[lid] = 1; } default { tile[lid] = 2; } }",
            ["{ tile", "{ if v > 0 { break; } tile"],
        ),
        (
            ROW,
            "if u == 0 { return; } tile[lid] = 1;",
            ["{ return; } tile[lid] = 1;", "{ tile[lid] = 1; }"],
        ),
        (ROW, "tile[lid] = 1; tile[lid] += 1;", ["[lid] +=", "[lid ^ 1] +="]),
        (
            ROW,
            "saved_index = lid; tile[saved_index] = 1;",
            ["lid;", "lid; while out[0] > 0 { clear_index(); }"],
        ),
        (ROW, "var n = lid; tile[n] = 1;", ["lid;", "lid; while out[n] > 0 { n = 0; }"]),
        (ROW, "if lid == 0 { for (var n = 0; n < 64; n++) { tile[n] = 1; } }", ["n = 0", "n = 1"]),
        (
            "array<u32, 256>",
            "if lid == 0 { for (var n = 0; n < 256; n++) { tile[n] = 1; } }",
            ["n++", "n += 2"],
        ),
        ("array<u32, 40>", "if lid < 40 { tile[lid] = 1; }", ["40", "39"]),
        ("array<u32, 128>", "tile[2 * lid] = 1; tile[2 * lid + 1] = 1;", ["+ 1", "+ 2"]),
        ("array<u32, 200>", "for (var n = lid; n < 200; n += 64) { tile[n] = 1; }", ["200", "199"]),
        (
            "array<u32, 200>",
            "for (var n = lid; n < 200; n += 64) { tile[n] = 1; }",
            ["{ tile", "{ if out[n] > 0 { continue; } tile"],
        ),
        (
            "array<u32, 200>",
            "for (var n = lid; n < 200; n += 64) { tile[n] = 1; }",
            ["1; }", "1; if out[n] > 0 { break; } }"],
        ),
        ("array<array<u32, 8>, 8>", "tile[id.y][id.x] = 1;", ["id.y", "id.x"]),
        ("array<array<u32, 8>, 8>", "tile[lid / 8][lid % 8] = 1;", ["% 8", "% 7"]),
        ("array<vec2u, 64>", "tile[lid] = vec2(1);", [" = vec2(1)", ".x = 1"]),
        ("array<atomic<u32>, 64>", "atomicStore(&tile[lid], 1);", ["Store", "Add"]),
        ("u32", "if lid == 0 { tile = 1; }", ["lid", "gid.x"]),
        ("u32", "if id.x == 0 && id.y == 7 { tile = 1; }", ["7", "8"]),
        ("Pair", "if lid < 2 { tile.rest[lid] = 1; } else { tile.first = 1; }", ["2", "1"]),
    ] {
        assert_zeroing(false, ty, fill);
        assert_zeroing(true, ty, &fill.replacen(from, to, 1));
    }
}

/// Each change reaches the index only through a dependence that the slice has to follow.
#[test]
fn every_write_to_an_index_is_seen() {
    for change in [
        "if out[0] > 0 { n = 0; }",
        "switch out[0] { case 1 { n = 0; } default {} }",
        "let p = &n; *p = 0;",
        "clear(&n);",
        "clear_indirectly(&n);",
        "_ = out[0] > 0 && clear_and_test(&n);",
        "var pair = vec2(n); clear(&n); n = pair.y; pair.x = 0; n = pair.x;",
        "saved_index = n; clear_indirectly_by_name(); n = saved_index;",
        "var next = n; for (var k = 0; k < 2; k++) { n = next; next = 0; }",
    ] {
        let format_body = |change| {
            format!("var n = lid; {change} tile[n] = 1; workgroupBarrier(); out[lid] = tile[u];")
        };
        assert_body(true, "array<u32, 64>", &format_body(change));
        // The same code is harmless where it changes another variable.
        assert_body(false, "array<u32, 64>", &format_body(&format!("{{ var n = lid; {change} }}")));
    }
}

#[test]
fn entry_points_that_share_a_callee_are_proven_separately() {
    for (sizes, zeroed_count) in [([64, 64], 0), ([64, 32], 1), ([16, 32], 2)] {
        let entry_points = ["main", "other"].into_iter().zip(sizes).map(|(name, size)| {
            format!(
                "@compute @workgroup_size({size})
                fn {name}(@builtin(local_invocation_index) lid: u32) {{ exchange(lid); }}"
            )
        });
        let listing = compile_shader(&format!(
            "var<workgroup> tile: array<u32, 64>;
            fn exchange(lid: u32) {{ tile[lid ^ 1] = 1; workgroupBarrier(); out[lid] = tile[u]; }}
            {}",
            String::from_iter(entry_points)
        ));
        assert_eq!(listing.count("ControlBarrier"), 1 + zeroed_count, "{listing}");
    }
}

#[test]
fn every_read_must_follow_the_barrier() {
    let (fill, read) = ("tile[lid] = 1;", "out[lid] += tile[v];");
    let iteration = format!("{fill} workgroupBarrier(); {read} workgroupBarrier();");
    for (is_expected, body) in [
        (false, format!("for (var n = 0u; n < u; n++) {{ {iteration} }}")),
        (true, format!("for (var n = 0u; n < u; n++) {{ {iteration} }} {read}")),
        (false, format!("for (var n = 0u; n < 4; n++) {{ {iteration} }} {read}")),
        (true, format!("for (var n = 0u; n < u; n++) {{ {read} {iteration} }}")),
        (true, format!("for (var n = 0u; n < 4; n++) {{ if n == 2 {{ {read} }} }} {iteration}")),
        (false, format!("if u > 0 {{ {iteration} }}")),
        (true, format!("if u > 0 {{ {iteration} }} {read}")),
        (true, format!("{fill} {read} workgroupBarrier();")),
        (true, format!("{fill} storageBarrier(); {read}")),
        (true, format!("workgroupBarrier(); {fill} {read}")),
    ] {
        assert_body(is_expected, "array<u32, 64>", &body);
    }
}

#[test]
fn a_barrier_in_non_uniform_control_flow_proves_nothing() {
    let body = "if gid.x > u { return; } tile[lid] = 1; workgroupBarrier(); out[lid] = tile[v];";
    let source = format_source("array<u32, 64>", "64", body);
    assert!(is_zeroed(&wgpu::compile_shader_with(&Default::default(), &source), body));
}

/// Compares the proof with an enumeration of the writes of random strided fills.
#[test]
fn random_fills_are_proven_exactly_when_they_cover_the_variable() {
    let mut seed = 1u32;
    let mut sample = |count: u32| {
        seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
        (seed >> 16) % count
    };
    let mut outcome_counts = [0; 2];
    for _ in 0..200 {
        let [width, height] = [1 + sample(12), 1 + sample(7)];
        let length = 1 + sample(4 * width * height);
        let mut perturb = |exact: u32| (exact + [0, 1, 1, 1, 1, 2][sample(6) as usize] - 1).max(1);
        let [pitch, step, limit] = [width, width * height, length].map(&mut perturb);
        let mut is_written = vec![false; length as usize];
        for lid in 0..width * height {
            let indices = (lid / width * pitch + lid % width..limit).step_by(step as usize);
            indices.filter(|&n| n < length).for_each(|n| is_written[n as usize] = true);
        }
        let body = format!(
            "for (var n = id.y * {pitch} + id.x; n < {limit}; n += {step}) {{ tile[n] = 1; }}
            workgroupBarrier(); out[0] = tile[u];"
        );
        let (ty, size) = (format!("array<u32, {length}>"), format!("{width}, {height}"));
        let listing = compile_shader(&format_source(&ty, &size, &body));
        let is_expected = is_written.contains(&false);
        assert_eq!(is_zeroed(&listing, &body), is_expected, "{listing}");
        outcome_counts[usize::from(is_expected)] += 1;
    }
    assert!(outcome_counts.iter().all(|&count| count > 30), "{outcome_counts:?}");
}
