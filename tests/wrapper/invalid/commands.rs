//! Draws and dispatches: buffer sizes, immediates, and the bind groups of default layouts.

use super::descriptor::{DEPTH_FORMAT, VERTEX_SHADER};
use super::*;
use wgpu::{BindGroup, BindGroupLayout, BufferUsages, ComputePass, RenderPass, ShaderStages};

pub const TOO_SMALL: &str =
    "`data` at group 0, binding 0 needs 64 bytes, but the bound buffer range has 48";
const UNSET: &str = "bytes 16..20 of the immediate data";
/// wgpu's own message, for a bind group of another layout.
const INCOMPATIBLE: &str = "compatible";

/// Returns a module whose compute and fragment stages evaluate `expression`.
fn create_source(declarations: &str, expression: &str) -> String {
    format!(
        "{declarations} {VERTEX_SHADER}
         @fragment fn fs() {{ let value = {expression}; }}
         @compute @workgroup_size(1) fn main() {{ let value = {expression}; }}"
    )
}

fn describe_buffer_reader(ty: &str) -> Descriptor {
    Descriptor::new(create_source(
        &format!("@group(0) @binding(0) var<storage> data: {ty};"),
        "data[0]",
    ))
}

/// The pipeline reads bytes 0..4 and 16..20.
fn describe_immediate_reader(run: &Run) -> Descriptor {
    let declarations = "struct S { @size(16) a: u32, b: u32 } var<immediate> data: S;";
    Descriptor::new(create_source(declarations, "data.a")).with_layout(run.create_layout(&[], 32))
}

/// The layout of one storage buffer with no minimum size.
pub struct UnsizedLayout<'a> {
    run: &'a Run,
    group: BindGroupLayout,
}

impl<'a> UnsizedLayout<'a> {
    fn new(run: &'a Run) -> Self {
        Self::with_options(run, ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE, false)
    }

    pub fn with_options(run: &'a Run, visibility: ShaderStages, has_dynamic_offset: bool) -> Self {
        let ty = wgpu::BufferBindingType::Storage { read_only: true };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        Self { run, group: run.create_group_layout(visibility, &[ty]) }
    }

    pub fn describe_reader(&self, ty: &str) -> Descriptor {
        describe_buffer_reader(ty).with_layout(self.run.create_layout(&[Some(&self.group)], 0))
    }

    /// Binds 64 bytes in the valid twin, and 48 in the invalid one.
    pub fn create_picked_group(&self) -> BindGroup {
        create_group(self.run, &self.group, 512, 0, self.run.pick(64, 48))
    }
}

pub fn create_buffer(run: &Run, size: u64) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::INDEX;
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    run.device.create_buffer(&descriptor)
}

/// Binds `size` bytes at `offset` of a new buffer, or the rest of it if `size` is 0.
fn create_group(
    run: &Run,
    layout: &BindGroupLayout,
    buffer_size: u64,
    offset: u64,
    size: u64,
) -> BindGroup {
    let (buffer, size) = (&create_buffer(run, buffer_size), wgpu::BufferSize::new(size));
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
    run.record(Step::CreateBindGroup, || run.device.create_bind_group(&descriptor))
}

fn run_compute_pass(run: &Run, encode: impl FnOnce(&mut ComputePass)) {
    run.submit(|encoder| encode(&mut encoder.begin_compute_pass(&Default::default())));
}

pub fn run_render_pass(run: &Run, encode: impl FnOnce(&mut RenderPass)) {
    let texture = run.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH_FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let depth_ops = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() };
    let descriptor = wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &texture.create_view(&Default::default()),
            depth_ops: Some(depth_ops),
            stencil_ops: None,
        }),
        ..Default::default()
    };
    run.submit(|encoder| encode(&mut encoder.begin_render_pass(&descriptor)));
}

fn create_bundle<'a>(
    run: &Run,
    encode: impl FnOnce(&mut wgpu::RenderBundleEncoder<'a>),
) -> wgpu::RenderBundle {
    let mut encoder =
        run.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            depth_stencil: Some(wgpu::RenderBundleDepthStencil {
                format: DEPTH_FORMAT,
                depth_read_only: false,
                stencil_read_only: true,
            }),
            sample_count: 1,
            ..Default::default()
        });
    encode(&mut encoder);
    run.record(Step::FinishBundle, || encoder.finish(&Default::default()))
}

pub fn dispatch_with_group(
    run: &Run,
    pipeline: &wgpu::ComputePipeline,
    group: &BindGroup,
    offsets: &[u32],
) {
    run_compute_pass(run, |pass| {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, offsets);
        pass.dispatch_workgroups(1, 1, 1);
    });
}

/// A pipeline that needs 64 bytes, the picked bind group, and a buffer of zeros for arguments.
struct SizedDraw {
    pipeline: wgpu::RenderPipeline,
    group: BindGroup,
    buffer: wgpu::Buffer,
}

impl SizedDraw {
    fn new(run: &Run) -> Self {
        let layout = UnsizedLayout::new(run);
        let pipeline = layout.describe_reader("mat4x4f").create_render(run);
        Self { pipeline, group: layout.create_picked_group(), buffer: create_buffer(run, 64) }
    }
}

fn draw_in_pass(run: &Run, draw: fn(&mut RenderPass, &wgpu::Buffer)) {
    let state = SizedDraw::new(run);
    run_render_pass(run, |pass| {
        pass.set_pipeline(&state.pipeline);
        pass.set_bind_group(0, &state.group, &[]);
        pass.set_index_buffer(state.buffer.slice(..), wgpu::IndexFormat::Uint32);
        draw(pass, &state.buffer);
    });
}

fn draw_in_bundle(
    run: &Run,
    draw: for<'a> fn(&mut wgpu::RenderBundleEncoder<'a>, &'a wgpu::Buffer),
) {
    let state = SizedDraw::new(run);
    let bundle = create_bundle(run, |encoder| {
        encoder.set_pipeline(&state.pipeline);
        encoder.set_bind_group(0, &state.group, &[]);
        encoder.set_index_buffer(state.buffer.slice(..), wgpu::IndexFormat::Uint32);
        draw(encoder, &state.buffer);
    });
    run_render_pass(run, |pass| pass.execute_bundles([&bundle]));
}

fn dispatch_in_pass(run: &Run, dispatch: fn(&mut ComputePass, &wgpu::Buffer)) {
    let layout = UnsizedLayout::new(run);
    let pipeline = layout.describe_reader("mat4x4f").create_compute(run);
    // The bind group comes first here, and second in a draw.
    run_compute_pass(run, |pass| {
        pass.set_bind_group(0, &layout.create_picked_group(), &[]);
        pass.set_pipeline(&pipeline);
        dispatch(pass, &create_buffer(run, 64));
    });
}

/// Returns immediate data that ends before the last member in the invalid twin.
fn pick_immediates(run: &Run) -> &'static [u8] {
    &[0; 20][..run.pick(20, 16)]
}

/// Creates two pipelines from the same source, each with its own default layout.
fn create_twin_pipelines(run: &Run) -> [wgpu::ComputePipeline; 2] {
    [(); 2].map(|()| describe_buffer_reader("mat4x4f").create_compute(run))
}

invalid_cases! { FinishEncoder:
    dispatch, TOO_SMALL, |run| dispatch_in_pass(run, |pass, _| pass.dispatch_workgroups(1, 1, 1));
    empty_dispatch, TOO_SMALL, |run| {
        dispatch_in_pass(run, |pass, _| pass.dispatch_workgroups(0, 0, 0))
    };
    indirect_dispatch, TOO_SMALL, |run| {
        dispatch_in_pass(run, |pass, buffer| pass.dispatch_workgroups_indirect(buffer, 0))
    };
    draw, TOO_SMALL, |run| draw_in_pass(run, |pass, _| pass.draw(0..3, 0..1));
    indexed_draw, TOO_SMALL, |run| draw_in_pass(run, |pass, _| pass.draw_indexed(0..3, 0, 0..1));
    indirect_draw, TOO_SMALL, |run| draw_in_pass(run, |pass, buffer| pass.draw_indirect(buffer, 0));
    indexed_indirect_draw, TOO_SMALL, |run| {
        draw_in_pass(run, |pass, buffer| pass.draw_indexed_indirect(buffer, 0))
    };
    multi_draw, TOO_SMALL, |run| {
        draw_in_pass(run, |pass, buffer| pass.multi_draw_indirect(buffer, 0, 2))
    };
    indexed_multi_draw, TOO_SMALL, |run| {
        draw_in_pass(run, |pass, buffer| pass.multi_draw_indexed_indirect(buffer, 0, 2))
    };
    counted_multi_draw, TOO_SMALL, |run| {
        draw_in_pass(run, |pass, buffer| pass.multi_draw_indirect_count(buffer, 0, buffer, 0, 2))
    };
    counted_indexed_multi_draw, TOO_SMALL, |run| {
        draw_in_pass(run, |pass, buffer| {
            pass.multi_draw_indexed_indirect_count(buffer, 0, buffer, 0, 2)
        })
    };

    rest_of_buffer_after_offset, TOO_SMALL, |run| {
        let layout = UnsizedLayout::new(run);
        let group = create_group(run, &layout.group, 256 + run.pick(64, 48), 256, 0);
        let pipeline = layout.describe_reader("mat4x4f").create_compute(run);
        dispatch_with_group(run, &pipeline, &group, &[])
    };
    range_with_dynamic_offset, TOO_SMALL, |run| {
        let layout = UnsizedLayout::with_options(run, ShaderStages::COMPUTE, true);
        let pipeline = layout.describe_reader("mat4x4f").create_compute(run);
        dispatch_with_group(run, &pipeline, &layout.create_picked_group(), &[256])
    };
    range_below_one_element, TOO_SMALL, |run| {
        let layout = UnsizedLayout::new(run);
        let pipeline = layout.describe_reader("array<mat4x4f>").create_compute(run);
        dispatch_with_group(run, &pipeline, &layout.create_picked_group(), &[])
    };
    group_of_an_equal_layout, TOO_SMALL, |run| {
        let pipeline = UnsizedLayout::new(run).describe_reader("mat4x4f").create_compute(run);
        dispatch_with_group(run, &pipeline, &UnsizedLayout::new(run).create_picked_group(), &[])
    };
    group_of_a_reflected_explicit_layout, TOO_SMALL, |run| {
        let pipeline = UnsizedLayout::new(run).describe_reader("mat4x4f").create_compute(run);
        let layout = UnsizedLayout { run, group: pipeline.get_bind_group_layout(0) };
        dispatch_with_group(run, &pipeline, &layout.create_picked_group(), &[])
    };
    second_pipeline_needs_more, TOO_SMALL, |run| {
        let layout = UnsizedLayout::new(run);
        run_compute_pass(run, |pass| {
            pass.set_bind_group(0, &layout.create_picked_group(), &[]);
            for ty in ["vec4f", "mat4x4f"] {
                pass.set_pipeline(&layout.describe_reader(ty).create_compute(run));
                pass.dispatch_workgroups(1, 1, 1);
            }
        })
    };
    second_group_is_smaller, TOO_SMALL, |run| {
        let layout = UnsizedLayout::new(run);
        run_render_pass(run, |pass| {
            pass.set_pipeline(&layout.describe_reader("mat4x4f").create_render(run));
            let first = create_group(run, &layout.group, 64, 0, 0);
            for group in [first, layout.create_picked_group()] {
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            }
        })
    };
    vertex_stage_needs_more, TOO_SMALL, |run| {
        let layout = UnsizedLayout::new(run);
        let source = "@group(0) @binding(0) var<storage> data: mat4x4f;
            @group(0) @binding(0) var<storage> first: f32;
            @vertex fn vs() -> @builtin(position) vec4f { return data[3]; }
            @fragment fn fs() { let value = first; }";
        let descriptor = Descriptor { source: source.into(), ..layout.describe_reader("vec4f") };
        run_render_pass(run, |pass| {
            pass.set_pipeline(&descriptor.create_render(run));
            pass.set_bind_group(0, &layout.create_picked_group(), &[]);
            pass.draw(0..3, 0..1);
        })
    };

    dispatch_without_immediates, UNSET, |run| {
        run_compute_pass(run, |pass| {
            pass.set_pipeline(&describe_immediate_reader(run).create_compute(run));
            pass.set_immediates(0, &[0; 4]);
            pass.set_immediates(run.pick(16, 12), &[0; 4]);
            pass.dispatch_workgroups(1, 1, 1);
        })
    };
    draw_without_immediates, UNSET, |run| {
        run_render_pass(run, |pass| {
            pass.set_immediates(0, pick_immediates(run));
            pass.set_pipeline(&describe_immediate_reader(run).create_render(run));
            pass.draw(0..3, 0..1);
        })
    };
    bundle_clears_immediates, UNSET, |run| {
        let bundle = create_bundle(run, |_| {});
        run_render_pass(run, |pass| {
            pass.set_immediates(0, &[0; 20]);
            pass.execute_bundles([&bundle]);
            pass.set_pipeline(&describe_immediate_reader(run).create_render(run));
            pass.set_immediates(0, pick_immediates(run));
            pass.draw(0..3, 0..1);
        })
    };
    new_pass_clears_immediates, UNSET, |run| {
        let pipeline = describe_immediate_reader(run).create_compute(run);
        run.submit(|encoder| {
            for data in [&[0; 20], pick_immediates(run)] {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&pipeline);
                pass.set_immediates(0, data);
                pass.dispatch_workgroups(1, 1, 1);
            }
        })
    };

    group_of_another_default_layout, INCOMPATIBLE, |run| {
        let pipelines = create_twin_pipelines(run);
        let layout = pipelines[run.pick(0, 1)].get_bind_group_layout(0);
        dispatch_with_group(run, &pipelines[0], &create_group(run, &layout, 64, 0, 0), &[])
    };
    explicit_group_for_a_default_layout, INCOMPATIBLE, |run| {
        let pipeline = describe_buffer_reader("mat4x4f").create_compute(run);
        let layout = run.pick(pipeline.get_bind_group_layout(0), create_sized_group_layout(run));
        dispatch_with_group(run, &pipeline, &create_group(run, &layout, 64, 0, 0), &[])
    };
    default_group_for_an_explicit_layout, INCOMPATIBLE, |run| {
        let explicit = create_sized_group_layout(run);
        let descriptor = describe_buffer_reader("mat4x4f");
        let default_pipeline = descriptor.create_compute(run);
        let layout = run.create_layout(&[Some(&explicit)], 0);
        let pipeline = descriptor.with_layout(layout).create_compute(run);
        let layout = run.pick(explicit, default_pipeline.get_bind_group_layout(0));
        dispatch_with_group(run, &pipeline, &create_group(run, &layout, 64, 0, 0), &[])
    };
}

/// Returns the explicit equivalent of a compute shader's default layout for a `mat4x4f`.
fn create_sized_group_layout(run: &Run) -> BindGroupLayout {
    let ty = create_buffer_type(wgpu::BufferBindingType::Storage { read_only: true }, 64);
    run.create_group_layout(ShaderStages::COMPUTE, &[ty])
}

invalid_cases! { FinishBundle:
    bundled_draw, TOO_SMALL, |run| draw_in_bundle(run, |encoder, _| encoder.draw(0..3, 0..1));
    bundled_indexed_draw, TOO_SMALL, |run| {
        draw_in_bundle(run, |encoder, _| encoder.draw_indexed(0..3, 0, 0..1))
    };
    bundled_indirect_draw, TOO_SMALL, |run| {
        draw_in_bundle(run, |encoder, buffer| encoder.draw_indirect(buffer, 0))
    };
    bundled_indexed_indirect_draw, TOO_SMALL, |run| {
        draw_in_bundle(run, |encoder, buffer| encoder.draw_indexed_indirect(buffer, 0))
    };
    bundled_draw_without_immediates, UNSET, |run| {
        let pipeline = describe_immediate_reader(run).create_render(run);
        let bundle = create_bundle(run, |encoder| {
            encoder.set_pipeline(&pipeline);
            encoder.set_immediates(0, pick_immediates(run));
            encoder.draw(0..3, 0..1);
        });
        run_render_pass(run, |pass| pass.execute_bundles([&bundle]))
    };
}

invalid_cases! { CreateBindGroup:
    range_below_the_derived_minimum, "64", |run| {
        let pipeline = describe_buffer_reader("mat4x4f").create_compute(run);
        let group = create_group(run, &pipeline.get_bind_group_layout(0), run.pick(64, 48), 0, 0);
        dispatch_with_group(run, &pipeline, &group, &[])
    };
}

invalid_cases! { CreatePipelineLayout:
    default_group_layout_in_an_explicit_layout, "pipeline", |run| {
        let pipeline = describe_buffer_reader("mat4x4f").create_compute(run);
        let group = run.pick(create_sized_group_layout(run), pipeline.get_bind_group_layout(0));
        let layout = run.create_layout(&[Some(&group)], 0);
        describe_buffer_reader("mat4x4f").with_layout(layout).create_compute(run)
    };
}

invalid_cases! { GetBindGroupLayout:
    group_index_beyond_the_limit, "4", |run| {
        let pipeline = describe_buffer_reader("mat4x4f").create_compute(run);
        run.record(Step::GetBindGroupLayout, || pipeline.get_bind_group_layout(run.pick(3, 4)))
    };
}

invalid_cases! { CreatePipeline:
    use_of_an_invalid_compute_pipeline, "no entry point named `missing`", |run| {
        let entry_point = run.pick(None, Some("missing"));
        let descriptor = Descriptor { entry_point, ..describe_buffer_reader("mat4x4f") };
        let pipeline = descriptor.create_compute(run);
        let layout = run.record(Step::GetBindGroupLayout, || pipeline.get_bind_group_layout(0));
        dispatch_with_group(run, &pipeline, &create_group(run, &layout, 64, 0, 0), &[])
    };
    use_of_an_invalid_render_pipeline, "no entry point named `missing`", |run| {
        let entry_point = run.pick(None, Some("missing"));
        let descriptor = Descriptor { entry_point, ..Descriptor::new(create_source("", "0")) };
        let pipeline = descriptor.create_render(run);
        create_bundle(run, |encoder| encoder.set_pipeline(&pipeline));
        run_render_pass(run, |pass| pass.set_pipeline(&pipeline))
    };
}

#[test]
fn empty_group_layout_accepts_any_bind_group() {
    check_accepted(|run| {
        let other = describe_buffer_reader("mat4x4f").create_compute(run);
        let group = create_group(run, &other.get_bind_group_layout(0), 64, 0, 0);
        let layout =
            run.create_layout(&[Some(&run.create_group_layout(ShaderStages::NONE, &[]))], 0);
        let pipeline =
            Descriptor::new(create_source("", "0")).with_layout(layout).create_compute(run);
        dispatch_with_group(run, &pipeline, &group, &[]);
    });
}

#[test]
fn small_range_is_accepted_without_a_dispatch_that_reads_it() {
    check_accepted(|run| {
        let layout = UnsizedLayout::new(run);
        run_compute_pass(run, |pass| {
            pass.set_bind_group(0, &create_group(run, &layout.group, 16, 0, 0), &[]);
            for ty in ["mat4x4f", "vec4f"] {
                pass.set_pipeline(&layout.describe_reader(ty).create_compute(run));
            }
            pass.dispatch_workgroups(1, 1, 1);
        });
    });
}
