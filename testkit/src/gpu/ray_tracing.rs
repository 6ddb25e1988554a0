//! Acceleration structures, and dispatches of ray tracing pipelines.

use std::ops::BitOr;

use wgpu::util::DeviceExt;
use wgpu::{
    AccelerationStructureFlags as BuildFlags, AccelerationStructureGeometryFlags as GeometryFlags,
    AccelerationStructureUpdateMode as UpdateMode, BlasGeometries, BlasGeometrySizeDescriptors,
    ShaderStages,
};

use super::binding::{Binding, Resource};
use super::{Shader, get_gpu};

/// The primitives of an instance, in object space. They are not opaque.
#[derive(Clone, Copy)]
pub enum Geometry<'a> {
    Triangles(&'a [[[f32; 3]; 3]]),
    /// The minimum and the maximum corner of each axis-aligned box.
    Boxes(&'a [[[f32; 3]; 2]]),
}

#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub geometry: Geometry<'a>,
    pub translation: [f32; 3],
    pub custom_data: u32,
    pub mask: u8,
}

/// A built top-level acceleration structure.
pub struct Scene {
    tlas: wgpu::Tlas,
    vertex_return: bool,
}

impl Scene {
    pub fn new(instances: &[Instance]) -> Self {
        Self::build(instances, BuildFlags::empty())
    }

    /// For an `acceleration_structure<vertex_return>`.
    pub fn with_vertex_return(instances: &[Instance]) -> Self {
        Self::build(instances, BuildFlags::ALLOW_RAY_HIT_VERTEX_RETURN)
    }

    fn build(instances: &[Instance], flags: BuildFlags) -> Self {
        let mut tlas = get_gpu().device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances: instances.len() as u32,
            flags,
            update_mode: UpdateMode::Build,
        });
        for (index, instance) in instances.iter().enumerate() {
            let Instance { geometry, translation: [x, y, z], custom_data, mask } = *instance;
            let transform = [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z];
            let mut instance =
                wgpu::TlasInstance::from_blas_transformed(&build_blas(geometry, flags), transform);
            (instance.custom_data, instance.mask) = (custom_data, mask);
            tlas[index] = Some(instance);
        }
        get_gpu().submit(|encoder| encoder.build_acceleration_structures([], [&tlas]));
        Self { tlas, vertex_return: flags.contains(BuildFlags::ALLOW_RAY_HIT_VERTEX_RETURN) }
    }

    pub fn as_binding(&self) -> Binding {
        Binding {
            ty: wgpu::BindingType::AccelerationStructure { vertex_return: self.vertex_return },
            resource: Resource::AccelerationStructure(self.tlas.clone()),
        }
    }
}

fn build_blas(geometry: Geometry, flags: BuildFlags) -> wgpu::Blas {
    let device = &get_gpu().device;
    let create_input = |contents| {
        let usage = wgpu::BufferUsages::BLAS_INPUT;
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let build = |sizes, geometry: BlasGeometries| {
        let descriptor =
            wgpu::CreateBlasDescriptor { label: None, flags, update_mode: UpdateMode::Build };
        let blas = device.create_blas(&descriptor, sizes);
        let entry = wgpu::BlasBuildEntry { blas: &blas, geometry };
        get_gpu().submit(|encoder| encoder.build_acceleration_structures([&entry], []));
        blas
    };
    // An any-hit shader then runs at most once for each primitive.
    let flags = GeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;
    match geometry {
        Geometry::Triangles(triangles) => {
            let size = wgpu::BlasTriangleGeometrySizeDescriptor {
                vertex_format: wgpu::VertexFormat::Float32x3,
                vertex_count: 3 * triangles.len() as u32,
                index_format: None,
                index_count: None,
                flags,
            };
            build(
                BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
                BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
                    size: &size,
                    vertex_buffer: &create_input(bytemuck::cast_slice(triangles)),
                    first_vertex: 0,
                    vertex_stride: size_of::<[f32; 3]>() as u64,
                    index_buffer: None,
                    first_index: None,
                    transform_buffer: None,
                    transform_buffer_offset: None,
                }]),
            )
        }
        Geometry::Boxes(boxes) => {
            let size =
                wgpu::BlasAABBGeometrySizeDescriptor { primitive_count: boxes.len() as u32, flags };
            build(
                BlasGeometrySizeDescriptors::AABBs { descriptors: vec![size.clone()] },
                BlasGeometries::AabbGeometries(vec![wgpu::BlasAabbGeometry {
                    size: &size,
                    stride: size_of::<[[f32; 3]; 2]>() as u64,
                    aabb_buffer: &create_input(bytemuck::cast_slice(boxes)),
                    primitive_offset: 0,
                }]),
            )
        }
    }
}

impl Shader {
    /// Runs a grid of ray generation invocations to completion. The module has one entry point for
    /// each of the four ray tracing stages.
    #[track_caller]
    pub fn trace_rays(&self, [x, y, z]: [u32; 3]) {
        let stages = [
            ShaderStages::RAY_GENERATION,
            ShaderStages::MISS,
            ShaderStages::CLOSEST_HIT,
            ShaderStages::ANY_HIT,
        ];
        let bindings =
            self.inputs.create_bindings(stages.into_iter().fold(ShaderStages::NONE, BitOr::bitor));
        let modules = stages.map(|stage| self.create_module(stage));
        let [ray_generation, miss, closest_hit, any_hit] =
            modules.each_ref().map(|module| wgpu::RayTracingStage {
                module,
                entry_point: None,
                compilation_options: Default::default(),
            });
        let hit_group = wgpu::RayTracingIntersectionDescriptor::Triangle {
            closest_hit,
            any_hit: Some(any_hit),
        };
        let pipeline =
            get_gpu().device.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
                label: None,
                layout: Some(&bindings.layout),
                ray_generation,
                miss,
                intersections: &[hit_group],
                max_recursion_depth: get_gpu().device.limits().max_ray_recursion_depth.min(2),
                cache: None,
            });
        let submission = get_gpu().submit(|encoder| {
            let mut pass = encoder.begin_ray_tracing_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (index, group) in &bindings.groups {
                pass.set_bind_group(*index, group, &[]);
            }
            pass.trace_rays(x, y, z);
        });
        get_gpu().wait_for_submission(submission);
    }
}
