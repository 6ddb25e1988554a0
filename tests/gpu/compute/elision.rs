//! Results on both sides of the proofs that elide a copy or the zeroing of workgroup memory.

use testkit::gpu::{Buffer, Shader};

#[test]
fn a_copy_keeps_its_value_when_the_source_is_written() {
    for space in ["private", "workgroup", "storage, read_write"] {
        let binding = if space.contains(',') { "@group(0) @binding(1)" } else { "" };
        let source = format!(
            "alias Row = array<u32, 16>;
            @group(0) @binding(0) var<storage, read_write> out: array<u32, 10>;
            {binding} var<{space}> row: Row;
            fn increment(i: u32) -> u32 {{ row[i] += 1; return i; }}
            fn get_item(r: Row, i: u32) -> u32 {{ return r[i]; }}
            fn increment_then_get(r: Row, i: u32) -> u32 {{ return get_item(r, increment(i)); }}
            fn get_row() -> Row {{ return row; }}
            fn get_then_increment(i: u32) -> Row {{ let r = row; _ = increment(i); return r; }}
            fn overwrite(r: Row, p: ptr<function, Row>, i: u32) -> u32 {{ p[i] = 0; return r[i]; }}
            @compute @workgroup_size(1) fn main() {{
                let i = out[0] + 5;
                row[i] = 1;
                out[0] = get_item(row, i);
                out[1] = get_item(row, increment(i));
                out[2] = increment_then_get(row, i);
                out[3] = get_row()[increment(i)];
                out[4] = get_then_increment(i)[i];
                var copy = row;
                for (var n = 5; n < 7; n++) {{ out[n] = copy[i]; row[i] += 1; }}
                var local = row;
                out[7] = overwrite(local, &local, i);
                out[8] = get_item(local, i);
                out[9] = get_row()[i];
            }}"
        );
        let (out, row) = (Buffer::zeroed::<u32>(10), Buffer::zeroed::<u32>(16));
        let mut shader = Shader::new(&source).bind(0, 0, out.as_storage());
        if !binding.is_empty() {
            shader = shader.bind(0, 1, row.as_storage());
        }
        shader.dispatch([1, 1, 1]);
        assert_eq!(out.read::<u32>(), [1, 1, 2, 3, 4, 5, 5, 7, 0, 7], "in `{space}`");
    }
}

/// Each workgroup sums the tile after `fill`, then leaves other values in it for the next one.
#[test]
fn elements_that_a_fill_misses_are_zero() {
    for (fill, expected) in [
        ("for (var i = lid; i < 100; i += 32) { tile[i] = 1; }", 100),
        ("for (var i = lid; i < 99; i += 32) { tile[i] = 1; }", 99),
        ("for (var i = lid; i < 100; i += 33) { tile[i] = 1; }", 97),
        ("for (var i = lid; i < 100; i += 32) { tile[i] += 1; }", 100),
        ("for (var i = lid; i < 100; i += 32) { if i + group.y != 7 { tile[i] = 1; } }", 99),
        (
            "for (var i = lid; i < 100; i += 32) {
                if i + group.y < 50 { tile[i] = 1; } else { tile[99 - i] = 1; }
            }",
            50,
        ),
    ] {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
            var<workgroup> tile: array<u32, 100>;
            @compute @workgroup_size(32) fn main(
                @builtin(local_invocation_index) lid: u32,
                @builtin(workgroup_id) group: vec3u,
            ) {{
                {fill}
                workgroupBarrier();
                if lid == 0 {{
                    for (var i = 0; i < 100; i++) {{ sums[group.x] += tile[i]; tile[i] = 1000; }}
                }}
            }}"
        );
        let sums = Buffer::zeroed::<u32>(64);
        Shader::new(&source).bind(0, 0, sums.as_storage()).dispatch([64, 1, 1]);
        assert_eq!(sums.read::<u32>(), [expected; 64], "{fill}");
    }
}
