//! The input data and the passes of each kernel, for `side_length`² elements.
//!
//! Where a kernel only adds and multiplies, every float is a small multiple of a power of two. Its
//! arithmetic is then exact, however a driver fuses or orders it.

use std::iter::{repeat_with, successors};

use fastrand::Rng;
use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{Buffer, Texture};

use crate::workload::Command::{Dispatch, Draw};
use crate::workload::Pass;
use crate::workload::Resource::{self, Image, Input, LinearSampler, Output, OutputImage, Uniform};

fn create_float_buffer(count: u32, rng: &mut Rng) -> Buffer {
    Buffer::new(&(0..count).map(|_| f32::from(rng.i8(-8..=8))).collect::<Vec<_>>())
}

fn create_random_buffer(count: u32, rng: &mut Rng) -> Buffer {
    Buffer::new(&(0..count).map(|_| rng.u32(..)).collect::<Vec<_>>())
}

fn create_zeroed_buffer(count: u32) -> Buffer {
    Buffer::zeroed::<u32>(count as usize)
}

pub fn create_matmul_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    let [a, b] = [(); 2].map(|()| Input(create_float_buffer(side_length * side_length, rng)));
    let resources = vec![
        Uniform(Buffer::new(&[side_length; 4])),
        a,
        b,
        Output(create_zeroed_buffer(side_length * side_length)),
    ];
    vec![Pass { resources, command: Dispatch([side_length / 32; 2]) }]
}

pub fn create_reduce_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    let mut values = create_float_buffer(side_length * side_length, rng);
    [(side_length * side_length).div_ceil(4096), 1]
        .map(|groups| {
            let input = std::mem::replace(&mut values, create_zeroed_buffer(groups));
            Pass {
                resources: vec![Input(input), Output(values.clone())],
                command: Dispatch([groups, 1]),
            }
        })
        .into()
}

pub fn create_blur_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const RADIUS: u32 = 7;
    let weights = [8f32, 7., 6., 5., 4., 3., 2., 1.].map(|weight| (weight / 64.).to_bits());
    let create_texture = || Texture::new_2d(TextureFormat::Rgba32Float, side_length, side_length);
    let texels: Vec<f32> = (0..side_length * side_length * 4).map(|_| rng.u8(..).into()).collect();
    let mut image = create_texture().with_texels(&texels);
    [[1, 0], [0, 1]]
        .map(|[x, y]| {
            let filter = Buffer::new(&[&[x, y, RADIUS, 0][..], &weights].concat());
            let source = std::mem::replace(&mut image, create_texture());
            let resources = vec![Uniform(filter), Image(source), OutputImage(image.clone())];
            Pass { resources, command: Dispatch([side_length / 8; 2]) }
        })
        .into()
}

pub fn create_sort_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const BLOCK: u32 = 512;
    const SORT_BLOCKS: u32 = 0;
    const MERGE_ACROSS_BLOCKS: u32 = 1;
    const MERGE_IN_BLOCKS: u32 = 2;
    let count = side_length * side_length;
    let (unsorted, keys) = (create_random_buffer(count, rng), create_zeroed_buffer(count));
    let create_pass = |kind, run, gap| {
        let step = Buffer::new(&[kind, run, gap, 0]);
        let resources = vec![Uniform(step), Input(unsorted.clone()), Output(keys.clone())];
        Pass { resources, command: Dispatch([count / BLOCK, 1]) }
    };
    let mut passes = vec![create_pass(SORT_BLOCKS, 0, 0)];
    for run in successors(Some(2 * BLOCK), |run| Some(run * 2)).take_while(|&run| run <= count) {
        let gaps = successors(Some(run / 2), |gap| Some(gap / 2)).take_while(|&gap| gap >= BLOCK);
        passes.extend(gaps.map(|gap| create_pass(MERGE_ACROSS_BLOCKS, run, gap)));
        passes.push(create_pass(MERGE_IN_BLOCKS, run, BLOCK / 2));
    }
    passes
}

pub fn create_histogram_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    let resources = vec![
        Input(create_random_buffer(side_length * side_length, rng)),
        Output(create_zeroed_buffer(4096)),
    ];
    vec![Pass { resources, command: Dispatch([(side_length * side_length).div_ceil(4096), 1]) }]
}

pub fn create_neighbours_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const RADIUS: f32 = 2.;
    let count = side_length * side_length / 4;
    // One point per unit area, so each has about 12 neighbours.
    let mut coordinate = || rng.u32(..side_length * 8) as f32 / 16.;
    let mut points: Vec<_> =
        repeat_with(|| [coordinate(), coordinate()]).take(count as usize).collect();
    let nodes = build_bvh(&mut points);
    let resources = vec![
        Uniform(Buffer::new(&[RADIUS; 4])),
        Input(Buffer::new(&nodes)),
        Input(Buffer::new(&points)),
        Output(create_zeroed_buffer(count * 3)),
    ];
    vec![Pass { resources, command: Dispatch([count / 64, 1]) }]
}

/// Builds a bounding volume hierarchy, as the words of each `Node` of `neighbours.wgsl`, and sorts
/// `points` into leaf order.
fn build_bvh(points: &mut [[f32; 2]]) -> Vec<[u32; 6]> {
    const LEAF_POINTS: usize = 6;
    let mut spans = vec![(0, points.len())];
    let mut nodes = Vec::new();
    while let Some(&(start, end)) = spans.get(nodes.len()) {
        let node_points = &mut points[start..end];
        let [low, high] = [f32::min, f32::max].map(|min_or_max| {
            [0, 1].map(|axis| {
                node_points.iter().map(|point| point[axis]).fold(node_points[0][axis], min_or_max)
            })
        });
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        let middle = (low[axis] + high[axis]) / 2.;
        node_points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let split = start + node_points.partition_point(|point| point[axis] < middle);
        let (first, count) = if node_points.len() <= LEAF_POINTS || split == start {
            (start, node_points.len())
        } else {
            spans.extend([(start, split), (split, end)]);
            (spans.len() - 2, 0)
        };
        let [[left, top], [right, bottom]] = [low, high].map(|corner| corner.map(f32::to_bits));
        nodes.push([left, top, right, bottom, first as u32, count as u32]);
    }
    nodes
}

pub fn create_matvec_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const BLOCK_SIZE: u32 = 32;
    let (rows, columns) = (side_length, side_length * 8);
    let create_block = |_| {
        let [scale, minimum] = [rng.i8(1..=4), rng.i8(-8..=0)].map(|value| f32::from(value) / 4.);
        [scale.to_bits(), minimum.to_bits(), rng.u32(..), rng.u32(..), rng.u32(..), rng.u32(..)]
    };
    let blocks: Vec<_> = (0..rows * columns / BLOCK_SIZE).map(create_block).collect();
    let resources = vec![
        Uniform(Buffer::new(&[rows, columns, 0.5f32.to_bits(), 0])),
        Input(Buffer::new(&blocks)),
        Input(create_float_buffer(columns, rng)),
        Output(create_zeroed_buffer(rows)),
    ];
    vec![Pass { resources, command: Dispatch([rows, 1]) }]
}

/// Creates a pass with one workgroup per row, and `vector_count` inputs of one value per column.
fn create_row_pass(side_length: u32, parameter: f32, vector_count: usize, rng: &mut Rng) -> Pass {
    const COLUMNS: u32 = 1024;
    let rows = side_length * side_length / COLUMNS;
    let mut resources = vec![
        Uniform(Buffer::new(&[rows, COLUMNS, parameter.to_bits(), 0])),
        Input(create_float_buffer(rows * COLUMNS, rng)),
    ];
    resources.extend(repeat_with(|| Input(create_float_buffer(COLUMNS, rng))).take(vector_count));
    resources.push(Output(create_zeroed_buffer(rows * COLUMNS)));
    Pass { resources, command: Dispatch([rows, 1]) }
}

pub fn create_softmax_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const TEMPERATURE: f32 = 4.;
    vec![create_row_pass(side_length, TEMPERATURE, 0, rng)]
}

pub fn create_layer_norm_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const EPSILON: f32 = 1e-5;
    vec![create_row_pass(side_length, EPSILON, 2, rng)]
}

pub fn create_conv2d_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const CHANNELS: u32 = 8;
    const KERNEL_SIZE: u32 = 3;
    let size = side_length / 4;
    let count = CHANNELS * size * size;
    let shape = [CHANNELS, CHANNELS, size, size, size, size, KERNEL_SIZE, KERNEL_SIZE, 1, 1, 0, 0];
    let resources = vec![
        Uniform(Buffer::new(&shape)),
        Input(create_float_buffer(count, rng)),
        Input(create_float_buffer((CHANNELS * KERNEL_SIZE).pow(2), rng)),
        Input(create_float_buffer(CHANNELS, rng)),
        Output(create_zeroed_buffer(count)),
    ];
    vec![Pass { resources, command: Dispatch([count / 256, 1]) }]
}

/// Exchanges the token and head dimensions of a tensor, as an attention layer does.
pub fn create_permute_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const ORDER: [u32; 4] = [0, 2, 1, 3];
    let count = side_length * side_length;
    let encode_tensor = |sizes: [u32; 4]| {
        let strides = [1, 2, 3, 4].map(|next| sizes[next..].iter().product());
        [[4, count, 0, 0], sizes, [0; 4], strides, [0; 4]]
    };
    let input_sizes = [2, count / 512, 8, 32];
    let [input, output] =
        [input_sizes, ORDER.map(|dimension| input_sizes[dimension as usize])].map(encode_tensor);
    let resources = vec![
        Uniform(Buffer::new(&[&input[..], &output, &[ORDER, [0; 4]]].concat())),
        Input(create_random_buffer(count, rng)),
        Output(create_zeroed_buffer(count)),
    ];
    vec![Pass { resources, command: Dispatch([count / 256, 1]) }]
}

pub fn create_scan_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const BLOCK_SIZE: u32 = 256;
    let count = side_length * side_length;
    let resources = vec![
        Input(create_random_buffer(count, rng)),
        Output(create_zeroed_buffer(count / BLOCK_SIZE)),
        Output(create_zeroed_buffer(count)),
    ];
    vec![Pass { resources, command: Dispatch([count / BLOCK_SIZE, 1]) }]
}

pub fn create_particles_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    let grid_size = side_length / 4;
    let (mut particles, mut cell_starts) = (Vec::new(), vec![0]);
    for cell in 0..grid_size * grid_size {
        for _ in 0..rng.u32(2..=6) {
            let [x, y] = [cell % grid_size, cell / grid_size]
                .map(|corner| corner as f32 + f32::from(rng.u8(..)) / 256.);
            particles.push([x, y, rng.f32() - 0.5, rng.f32() - 0.5]);
        }
        cell_starts.push(particles.len() as u32);
    }
    let count = particles.len() as u32;
    let [time_step, radius, stiffness, viscosity] = [0.125, 1., 20., 0.5].map(f32::to_bits);
    let parameters = [grid_size, grid_size, time_step, radius, stiffness, viscosity, 0, 0];
    let resources = vec![
        Uniform(Buffer::new(&parameters)),
        Input(Buffer::new(&cell_starts)),
        Input(Buffer::new(&particles)),
        Output(create_zeroed_buffer(count * 4)),
    ];
    vec![Pass { resources, command: Dispatch([count.div_ceil(64), 1]) }]
}

fn create_random_image(size: u32, rng: &mut Rng) -> Resource {
    let texels: Vec<u32> = (0..size * size).map(|_| rng.u32(..)).collect();
    Image(Texture::new_2d(TextureFormat::Rgba8Unorm, size, size).with_texels(&texels))
}

fn create_draw_pass(side_length: u32, resources: Vec<Resource>) -> Pass {
    let target = Texture::new_2d(TextureFormat::Rgba32Float, side_length, side_length);
    Pass { resources, command: Draw(target) }
}

pub fn create_lighting_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const MAX_LIGHTS: u32 = 64;
    const LIGHT_COUNT: u32 = 24;
    let [x, y, z] = [8., 8., 12.].map(f32::to_bits);
    let mut scene = vec![x, y, z, LIGHT_COUNT];
    for _ in 0..MAX_LIGHTS {
        let position_and_range = [rng.f32() * 16., rng.f32() * 16., 1. + rng.f32() * 2., 8.];
        scene.extend(position_and_range.map(f32::to_bits));
        scene.extend([rng.f32(), rng.f32(), rng.f32(), 4.].map(f32::to_bits));
    }
    let [albedo, normals] = [(); 2].map(|()| create_random_image(side_length / 4, rng));
    let resources = vec![Uniform(Buffer::new(&scene)), albedo, normals, LinearSampler];
    vec![create_draw_pass(side_length, resources)]
}

pub fn create_alpha_test_passes(side_length: u32, rng: &mut Rng) -> Vec<Pass> {
    const SHADOW_RADIUS: u32 = 2;
    let [red, green, blue, cutoff, bias] = [0.5, 1., 0.25, 0.5, 1. / 64.].map(f32::to_bits);
    let resources = vec![
        Uniform(Buffer::new(&[red, green, blue, cutoff, SHADOW_RADIUS, bias, 0, 0])),
        // Magnified, so that half of the fragments are discarded, in regions 16 pixels wide.
        create_random_image(side_length / 16, rng),
        create_random_image(side_length, rng),
        LinearSampler,
    ];
    vec![create_draw_pass(side_length, resources)]
}
