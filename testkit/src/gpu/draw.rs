//! Draws with a shader's vertex or mesh entry point and its fragment entry point.

use std::num::NonZeroU32;
use std::ops::Range;

use bytemuck::Pod;
use wgpu::ShaderStages;

use super::binding::PipelineBindings;
use super::{Buffer, Shader, Texture, get_gpu};

/// A vertex entry point whose three vertices cover the target, at a depth of 0.5.
pub const FULLSCREEN_VERTEX_SHADER: &str = "
    struct Covered {
        @builtin(position) position: vec4f,
        @location(0) @interpolate(flat) instance: u32,
    }
    @vertex fn cover(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32) -> Covered {
        return Covered(vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0.5, 1), n);
    }";

/// One render pass with one draw call. The default is three vertices and no targets.
#[derive(Clone)]
pub struct Draw<'a> {
    /// Needed only if the module has several vertex entry points.
    pub vertex_entry: Option<&'a str>,
    /// Needed only if the module has several fragment entry points.
    pub fragment_entry: Option<&'a str>,
    pub vertex_buffers: Vec<VertexBuffer>,
    /// A range of `indices` if that is set, and of vertices otherwise.
    pub vertices: Range<u32>,
    pub indices: Option<&'a [u32]>,
    pub instances: Range<u32>,
    pub primitive: wgpu::PrimitiveState,
    /// Indexed by `@location`. The pipeline uses the targets' sample count.
    pub colors: Vec<ColorTarget<'a>>,
    pub depth: Option<DepthTarget<'a>>,
    /// The viewport's `minDepth` and `maxDepth`.
    pub depth_range: Range<f32>,
    pub call: DrawCall<'a>,
    /// The number of consecutive layers of each target. More than 1 enables multiview.
    pub view_count: u32,
}

/// The kind of draw command.
#[derive(Clone, Copy)]
pub enum DrawCall<'a> {
    /// Draws `vertices` and `instances`.
    Direct,
    /// One `multi_draw_indirect` command.
    Indirect(&'a [wgpu::util::DrawIndirectArgs]),
    /// A grid of mesh workgroups.
    Mesh([u32; 3]),
    /// A grid of task workgroups.
    Task([u32; 3]),
}

impl Default for Draw<'_> {
    fn default() -> Self {
        Self {
            vertex_entry: None,
            fragment_entry: None,
            vertex_buffers: Vec::new(),
            vertices: 0..3,
            indices: None,
            instances: 0..1,
            primitive: wgpu::PrimitiveState::default(),
            colors: Vec::new(),
            depth: None,
            depth_range: 0.0..1.0,
            call: DrawCall::Direct,
            view_count: 1,
        }
    }
}

impl<'a> Draw<'a> {
    /// Draws three vertices to one cleared color target.
    pub fn with_color_target(texture: &'a Texture) -> Self {
        Self { colors: vec![ColorTarget::new(texture)], ..Self::default() }
    }

    fn get_view_mask(&self) -> Option<NonZeroU32> {
        NonZeroU32::new((1 << self.view_count) - 1).filter(|_| self.view_count > 1)
    }

    fn get_stages(&self) -> ShaderStages {
        ShaderStages::FRAGMENT
            | match self.call {
                DrawCall::Direct | DrawCall::Indirect(_) => ShaderStages::VERTEX,
                DrawCall::Mesh(_) => ShaderStages::MESH,
                DrawCall::Task(_) => ShaderStages::TASK | ShaderStages::MESH,
            }
    }

    /// Returns one target and its mip level. All targets have the same size and sample count.
    fn get_first_target(&self) -> (&Texture, u32) {
        let color = self.colors.first().map(|color| (color.texture, color.mip_level));
        let depth = self.depth.as_ref().map(|depth| (depth.texture, depth.mip_level));
        color.or(depth).expect("a draw needs a target")
    }
}

#[derive(Clone)]
pub struct VertexBuffer {
    pub buffer: Buffer,
    pub stride: u64,
    pub step_mode: wgpu::VertexStepMode,
    pub attributes: Vec<wgpu::VertexAttribute>,
}

impl VertexBuffer {
    /// One `T` for each vertex; `wgpu::vertex_attr_array!` makes the attributes.
    pub fn new<T: Pod>(vertices: &[T], attributes: &[wgpu::VertexAttribute]) -> Self {
        Self {
            buffer: Buffer::new(vertices),
            stride: size_of::<T>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: attributes.to_vec(),
        }
    }

    fn to_layout(&self) -> wgpu::VertexBufferLayout<'_> {
        let Self { stride, step_mode, attributes, .. } = self;
        wgpu::VertexBufferLayout { array_stride: *stride, step_mode: *step_mode, attributes }
    }
}

#[derive(Clone)]
pub struct ColorTarget<'a> {
    pub texture: &'a Texture,
    pub mip_level: u32,
    pub layer: u32,
    pub load: wgpu::LoadOp<wgpu::Color>,
    pub blend: Option<wgpu::BlendState>,
}

impl<'a> ColorTarget<'a> {
    /// Cleared to zero, without blending.
    pub fn new(texture: &'a Texture) -> Self {
        let load = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        Self { texture, mip_level: 0, layer: 0, load, blend: None }
    }

    fn to_state(&self) -> wgpu::ColorTargetState {
        wgpu::ColorTargetState { blend: self.blend, ..self.texture.spec.format.into() }
    }
}

#[derive(Clone)]
pub struct DepthTarget<'a> {
    pub texture: &'a Texture,
    pub mip_level: u32,
    pub layer: u32,
    pub load: wgpu::LoadOp<f32>,
    pub compare: wgpu::CompareFunction,
}

impl<'a> DepthTarget<'a> {
    /// Cleared to 1, and written by every fragment.
    pub fn new(texture: &'a Texture) -> Self {
        let (load, compare) = (wgpu::LoadOp::Clear(1.0), wgpu::CompareFunction::Always);
        Self { texture, mip_level: 0, layer: 0, load, compare }
    }

    fn to_state(&self) -> wgpu::DepthStencilState {
        wgpu::DepthStencilState {
            format: self.texture.spec.format,
            depth_write_enabled: Some(true),
            depth_compare: Some(self.compare),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }
}

impl Shader {
    /// Runs `draw` to completion. As in WebGPU, clip-space Y points up and row 0 is the top.
    #[track_caller]
    pub fn draw(&self, draw: &Draw) {
        let bindings = self.inputs.create_bindings(draw.get_stages());
        let pipeline = self.create_render_pipeline(draw, &bindings.layout);
        let submission = get_gpu().submit(|encoder| {
            let mut pass = begin_pass(encoder, draw);
            pass.set_pipeline(&pipeline);
            record_draw(&mut pass, draw, &bindings);
        });
        get_gpu().wait_for_submission(submission);
    }

    fn create_render_pipeline(
        &self,
        draw: &Draw,
        layout: &wgpu::PipelineLayout,
    ) -> wgpu::RenderPipeline {
        let buffers: Vec<_> =
            draw.vertex_buffers.iter().map(|buffer| Some(buffer.to_layout())).collect();
        let targets: Vec<_> = draw.colors.iter().map(|color| Some(color.to_state())).collect();
        let fragment = Some(wgpu::FragmentState {
            module: &self.create_module(ShaderStages::FRAGMENT),
            entry_point: draw.fragment_entry,
            compilation_options: Default::default(),
            targets: &targets,
        });
        let depth_stencil = draw.depth.as_ref().map(DepthTarget::to_state);
        let count = draw.get_first_target().0.spec.samples;
        let multisample = wgpu::MultisampleState { count, ..Default::default() };
        let stages = draw.get_stages();
        if stages.contains(ShaderStages::MESH) {
            let task =
                stages.contains(ShaderStages::TASK).then(|| self.create_module(ShaderStages::TASK));
            return get_gpu().device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
                label: None,
                layout: Some(layout),
                task: task.as_ref().map(|module| wgpu::TaskState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                }),
                mesh: wgpu::MeshState {
                    module: &self.create_module(ShaderStages::MESH),
                    entry_point: None,
                    compilation_options: Default::default(),
                },
                primitive: draw.primitive,
                depth_stencil,
                multisample,
                fragment,
                multiview: draw.get_view_mask(),
                cache: None,
            });
        }
        get_gpu().device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &self.create_module(ShaderStages::VERTEX),
                entry_point: draw.vertex_entry,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: draw.primitive,
            depth_stencil,
            multisample,
            fragment,
            multiview_mask: draw.get_view_mask(),
            cache: None,
        })
    }
}

fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, draw: &Draw) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let color_views: Vec<_> = (draw.colors.iter())
        .map(|color| {
            (
                color.texture.create_attachment_view(color.mip_level, color.layer, draw.view_count),
                color.load,
            )
        })
        .collect();
    let colors: Vec<_> = (color_views.iter())
        .map(|(view, load)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: *load, store },
            })
        })
        .collect();
    let depth_view = (draw.depth.as_ref()).map(|depth| {
        (
            depth.texture.create_attachment_view(depth.mip_level, depth.layer, draw.view_count),
            depth.load,
        )
    });
    let depth = depth_view.as_ref().map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load: *load, store }),
        stencil_ops: None,
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment: depth,
        multiview_mask: draw.get_view_mask(),
        ..Default::default()
    })
}

fn record_draw(pass: &mut wgpu::RenderPass, draw: &Draw, bindings: &PipelineBindings) {
    let (target, mip_level) = draw.get_first_target();
    let size = target.raw.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
    let Range { start: near, end: far } = draw.depth_range;
    pass.set_viewport(0.0, 0.0, size.width as f32, size.height as f32, near, far);
    for (index, group) in &bindings.groups {
        pass.set_bind_group(*index, group, &[]);
    }
    if !bindings.immediates.is_empty() {
        pass.set_immediates(0, &bindings.immediates);
    }
    for (slot, vertices) in (0..).zip(&draw.vertex_buffers) {
        pass.set_vertex_buffer(slot, vertices.buffer.raw.slice(..));
    }
    match (draw.call, draw.indices) {
        (DrawCall::Direct, Some(indices)) => {
            pass.set_index_buffer(Buffer::new(indices).raw.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(draw.vertices.clone(), 0, draw.instances.clone());
        }
        (DrawCall::Direct, None) => pass.draw(draw.vertices.clone(), draw.instances.clone()),
        (DrawCall::Indirect(draws), _) => {
            pass.multi_draw_indirect(&Buffer::new(draws).raw, 0, draws.len() as u32);
        }
        (DrawCall::Mesh([x, y, z]) | DrawCall::Task([x, y, z]), _) => pass.draw_mesh_tasks(x, y, z),
    }
}
