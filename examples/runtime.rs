//! A small runtime that knows a shader only by its reflection:
//! `cargo run --features wgpu --example runtime -- scene.png`
//!
//! It parses `scene.wgsl` once, runs its compute pass with overrides, and draws the result. No
//! binding number, offset, stride or workgroup size is written here.

mod support;

use std::collections::BTreeMap;
use std::path::Path;

use support::{Gpu, Result};
use wgpu::{BindingResource, BufferUsages};
use wgslc::reflection::{ResourceKind, Type};
use wgslc::wgpu::{ComputePipelineDescriptor, ShaderStage};
use wgslc::{Binding, Module, Options, Reflection};

const BEADS: u32 = 12;
const PALETTE: [[u8; 4]; 4] =
    [[255, 40, 40, 255], [255, 220, 0, 255], [0, 200, 90, 255], [40, 90, 255, 255]];

fn main() -> Result<()> {
    support::run_with_output_path(run)
}

pub fn run(path: &Path) -> Result<()> {
    let gpu = Gpu::open_plain(wgpu::Features::empty())?;
    let features = wgslc::wgpu::features_for(gpu.device.features());
    let module = Module::parse_with(include_str!("scene.wgsl"), &features)?;

    let values: [(_, &[f32]); 3] =
        [("radius", &[0.75]), ("center", &[0.0, 0.0]), ("light", &[-0.4, 0.5, 1.0])];
    let scene = gpu
        .create_buffer(BufferUsages::UNIFORM, &pack_struct(module.reflection(), "Scene", &values)?);
    let size = BEADS * get_array_stride(module.reflection(), "beads")?;
    let beads = gpu.create_buffer(BufferUsages::STORAGE, &vec![0; size as usize]);
    let palette =
        gpu.create_texture_view(wgpu::TextureFormat::Rgba8Unorm, [4, 1], PALETTE.as_flattened());
    let sampler = gpu.create_linear_sampler();
    let resources = BTreeMap::from([
        ("scene", scene.as_entire_binding()),
        ("output_beads", beads.as_entire_binding()),
        ("beads", beads.as_entire_binding()),
        ("palette", BindingResource::TextureView(&palette)),
        ("blend", BindingResource::Sampler(&sampler)),
    ]);
    let runtime = Runtime { gpu: &gpu, module, resources };

    runtime.dispatch("arrange", &[("count", BEADS.into()), ("width", 5.0)], BEADS)?;

    let stages = [
        runtime.describe_stage("transform", &[("bead_radius", 0.17)]),
        runtime.describe_stage("shade", &[]),
    ];
    let pipeline = gpu.create_plain_render_pipeline(stages)?;
    let groups =
        runtime.bind(&["transform", "shade"], |index| pipeline.get_bind_group_layout(index))?;
    gpu.render_to_png([400, 400], path, |pass| {
        pass.set_pipeline(&pipeline);
        groups.iter().for_each(|(&index, group)| pass.set_bind_group(index, group, &[]));
        pass.draw(0..4, 0..BEADS);
    })
}

struct Runtime<'a> {
    gpu: &'a Gpu,
    module: Module,
    /// Keyed by variable name.
    resources: BTreeMap<&'a str, BindingResource<'a>>,
}

impl Runtime<'_> {
    fn describe_stage<'a>(
        &'a self,
        name: &'a str,
        constants: &'a [(&str, f64)],
    ) -> ShaderStage<'a> {
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        ShaderStage { module: &self.module, entry_point: Some(name), compilation_options }
    }

    /// Returns the bind groups that the entry points `names` use, by group number.
    fn bind(
        &self,
        names: &[&str],
        get_layout: impl Fn(u32) -> wgpu::BindGroupLayout,
    ) -> Result<BTreeMap<u32, wgpu::BindGroup>> {
        let entry_points = self.module.reflection().entry_points.iter();
        let selected = entry_points.filter(|entry_point| names.contains(&&*entry_point.name));
        let used = selected.flat_map(|entry_point| &entry_point.resources);
        let variables: BTreeMap<_, _> =
            used.map(|resource| (resource.emitted, &*resource.name)).collect();

        let mut groups = BTreeMap::<u32, Vec<_>>::new();
        for (Binding { group, binding }, name) in variables {
            let resource =
                self.resources.get(name).ok_or(format!("`{name}` is not bound"))?.clone();
            groups.entry(group).or_default().push(wgpu::BindGroupEntry { binding, resource });
        }
        let create_group = |(&index, entries): (&u32, &Vec<_>)| {
            let descriptor =
                wgpu::BindGroupDescriptor { label: None, layout: &get_layout(index), entries };
            (index, self.gpu.device.create_bind_group(&descriptor))
        };
        Ok(groups.iter().map(create_group).collect())
    }

    fn dispatch(&self, name: &str, constants: &[(&str, f64)], invocations: u32) -> Result<()> {
        let Gpu { device, queue } = self.gpu;
        let descriptor = ComputePipelineDescriptor::new(self.describe_stage(name, constants));
        let pipeline = wgslc::wgpu::create_compute_pipeline(device, &descriptor)?;
        let groups = self.bind(&[name], |index| pipeline.get_bind_group_layout(index))?;

        // A workgroup size that depends on overrides is only in a pipeline's reflection.
        let output = self.module.compile(&Options {
            entry_point: Some(name.into()),
            overrides: constants.iter().map(|&(name, value)| (name.into(), value)).collect(),
            ..Options::default()
        })?;
        let [width, ..] =
            output.reflection.entry_points[0].workgroup_size.ok_or("not a compute shader")?;

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        groups.iter().for_each(|(&index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(invocations.div_ceil(width), 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]).ok_or("wgpu rejected the commands")?;
        Ok(())
    }
}

/// Returns the bytes of the structure `name`, whose float members have `values`.
fn pack_struct(reflection: &Reflection, name: &str, values: &[(&str, &[f32])]) -> Result<Vec<u8>> {
    let structure = reflection.structs.iter().find(|ty| ty.name == name).ok_or("no such struct")?;
    let mut bytes = vec![0; structure.size as usize];
    for &(name, floats) in values {
        let member =
            structure.members.iter().find(|member| member.name == name).ok_or("no such member")?;
        let value: Vec<_> = floats.iter().flat_map(|float| float.to_ne_bytes()).collect();
        bytes[member.offset as usize..][..value.len()].copy_from_slice(&value);
    }
    Ok(bytes)
}

fn get_array_stride(reflection: &Reflection, name: &str) -> Result<u32> {
    match reflection
        .resources
        .iter()
        .find(|resource| resource.name == name)
        .map(|resource| &resource.kind)
    {
        Some(&ResourceKind::StorageBuffer { ty: Type::Array { stride, .. }, .. }) => Ok(stride),
        _ => Err(format!("`{name}` is not an array in a storage buffer").into()),
    }
}
