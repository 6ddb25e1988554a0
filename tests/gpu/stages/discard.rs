//! A discarded fragment continues as a helper invocation, and writes no memory.

use testkit::gpu::wgpu::{Features, StorageTextureAccess, TextureFormat};
use testkit::gpu::{Buffer, DepthTarget, Draw, FULLSCREEN_VERTEX_SHADER, Shader, Texture, get_gpu};
use wgslc::Options;

use super::{iter_pixels, render_pixels};

const SIZE: [u32; 2] = [4, 4];

/// Each discards the black squares of a checkerboard, so both quad neighbors of every remaining
/// fragment are helper invocations.
const DISCARDS: [&str; 3] = [
    "if is_black { discard; }",
    "discard_if(is_black);",
    "for (var iteration = 0u; iteration <= pixel.x; iteration += step_or_discard(is_black)) {}",
];

/// Runs `discard`, then every kind of write. Each writes `expression`, which must evaluate to 2.
fn check_discard(options: &Options, directives: &str, discard: &str, expression: &str) {
    let source = format!(
        "{directives} {FULLSCREEN_VERTEX_SHADER}
        struct Cell {{ before: u32, plain: u32, through_pointer: u32, whole: vec2u,
                       added: atomic<u32>, stored: atomic<u32> }}
        @group(0) @binding(0) var<storage, read_write> cells: array<array<Cell, 4>, 4>;
        @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
        fn discard_if(is_black: bool) {{ if is_black {{ discard; }} }}
        fn step_or_discard(is_black: bool) -> u32 {{ discard_if(is_black); return 1; }}
        fn store_value(cell: ptr<storage, u32, read_write>, value: u32) {{ *cell = value; }}
        struct Out {{ @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }}
        @fragment fn shade(in: Covered) -> Out {{
            let pixel = vec2u(in.position.xy);
            let is_black = (pixel.x + pixel.y) % 2 == 1;
            let cell = &cells[pixel.y][pixel.x];
            cell.before = 1;
            {discard}
            // Computed after the discard, so helper invocations must still be executing.
            var ramp = f32(pixel.x);
            if pixel.y > 0 {{ ramp += f32(pixel.y); }}
            let two = u32({expression});
            cell.plain = two;
            store_value(&cell.through_pointer, two);
            cell.whole = vec2(two);
            atomicAdd(&cell.added, two);
            atomicStore(&cell.stored, two);
            textureStore(image, pixel, vec4(two));
            return Out(vec4(f32(two)), 0.25);
        }}"
    );
    let [width, height] = SIZE;
    let cells = Buffer::zeroed::<[u32; 8]>(16);
    let [image, depths] = [TextureFormat::R32Uint, TextureFormat::Depth32Float]
        .map(|format| Texture::new_2d(format, width, height));
    let shader = Shader::with_options(&source, options).bind(0, 0, cells.as_storage()).bind(
        0,
        1,
        image.as_storage(StorageTextureAccess::WriteOnly),
    );
    let draw = Draw { depth: Some(DepthTarget::new(&depths)), ..Draw::default() };
    let colors = render_pixels(&shader, SIZE, draw);

    let (cells, image, depths) = (cells.read::<[u32; 8]>(), image.read(0), depths.read(0));
    for (index, [x, y]) in iter_pixels(SIZE).enumerate() {
        let (n, depth) = if (x + y) % 2 == 1 { (0u32, 1.0f32) } else { (2, 0.25) };
        assert_eq!(
            (cells[index], image[index], colors[index], depths[index]),
            ([1, n, n, 0, n, n, n, n], n, [n as f32; 4], depth),
            "at {x}, {y} with `{discard}`, `{expression}` and {:?}",
            options.device
        );
    }
}

fn check_each_discard(directives: &str, expression: &str) {
    let demote_options =
        get_gpu().options_if_supported("demote_to_helper", |device| &mut device.demote_to_helper);
    for options in [Options::default()].into_iter().chain(demote_options) {
        for discard in DISCARDS {
            check_discard(&options, directives, discard, expression);
        }
    }
}

#[test]
fn no_write_follows_a_discard() {
    check_each_discard("", "ramp - f32(pixel.x + pixel.y) + 2");
}

#[test]
fn derivatives_are_correct_after_a_discard() {
    check_each_discard("", "round(dpdxFine(ramp) + dpdyFine(ramp))");
}

#[test]
fn derivatives_before_a_terminating_discard_are_correct() {
    for discard in DISCARDS {
        let statements = format!("let slope = dpdxFine(in.position.x * 2); {discard}");
        check_discard(&Options::default(), "", &statements, "round(slope)");
    }
}

#[test]
fn quad_operations_are_correct_after_a_discard() {
    if get_gpu().check_features(Features::SUBGROUP) {
        let expression = "abs(quadSwapX(ramp) - ramp) + abs(quadSwapY(ramp) - ramp)";
        check_each_discard("enable subgroups;", expression);
    }
}

#[test]
fn helper_invocation_exits_a_compare_exchange_loop() {
    let fragment = "
        @group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @fragment fn shade(in: Covered) -> @location(0) vec4f {
            if in.position.x > 1 { discard; }
            let amount = u32(round(dpdx(in.position.x * 3)));
            loop {
                let old = atomicLoad(&total);
                if atomicCompareExchangeWeak(&total, old, old + amount).exchanged { break; }
            }
            return vec4f();
        }";
    let total = Buffer::new(&[100u32]);
    let shader =
        Shader::new(&[FULLSCREEN_VERTEX_SHADER, fragment].concat()).bind(0, 0, total.as_storage());
    render_pixels(&shader, [2, 2], Draw::default());
    assert_eq!(total.read::<u32>(), [106]);
}
