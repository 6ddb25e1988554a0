//! The decorations of stage inputs and outputs.

use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use crate::id_table::get_global_id;
use spirv::{BuiltIn, Decoration, Word};
use wgslc_ir::{AddressSpace, BuiltinValue, GlobalId, Interpolation, Io, Sampling};

impl Emitter<'_> {
    pub(super) fn decorate_io(&mut self, global: GlobalId, io: Io, space: AddressSpace) {
        let id = get_global_id(global);
        match io {
            Io::PointSize => {
                self.decorate_with(id, Decoration::BuiltIn, BuiltIn::PointSize as Word)
            }
            Io::Builtin { value, invariant, .. } => {
                let is_ray_input = self.ray_interface.binary_search(&global).is_ok();
                let Some((builtin, capability)) =
                    translate_builtin_value(value, space, is_ray_input)
                else {
                    return self.report_unlowered(value);
                };
                self.capabilities.add(capability);
                self.decorate_with(id, Decoration::BuiltIn, builtin as Word);
                if invariant {
                    self.decorate(id, Decoration::Invariant);
                }
                // VUID-CullPrimitiveEXT-CullPrimitiveEXT-07038, VUID-PrimitiveId-PrimitiveId-07040
                if matches!(value, BuiltinValue::CullPrimitive | BuiltinValue::PrimitiveIndex)
                    && space == AddressSpace::Output
                {
                    self.decorate(id, Decoration::PerPrimitiveEXT);
                }
            }
            Io::Location { location, blend_src, interpolation, sampling, per_primitive } => {
                self.decorate_with(id, Decoration::Location, location);
                if let Some(index) = blend_src {
                    self.decorate_with(id, Decoration::Index, index.into());
                }
                if per_primitive {
                    self.capabilities.add(RequiredCapability::MeshShadingEXT);
                    self.decorate(id, Decoration::PerPrimitiveEXT);
                }
                match interpolation {
                    Interpolation::Perspective => {}
                    Interpolation::Linear => self.decorate(id, Decoration::NoPerspective),
                    Interpolation::Flat => self.decorate(id, Decoration::Flat),
                    Interpolation::PerVertex => {
                        self.capabilities.add(RequiredCapability::FragmentBarycentricKHR);
                        self.decorate(id, Decoration::PerVertexKHR);
                    }
                }
                match sampling {
                    Sampling::Center | Sampling::First | Sampling::Either => {}
                    Sampling::Centroid => self.decorate(id, Decoration::Centroid),
                    Sampling::Sample => {
                        self.capabilities.add(RequiredCapability::SampleRateShading);
                        self.decorate(id, Decoration::Sample);
                    }
                }
            }
        }
    }
}

fn translate_builtin_value(
    value: BuiltinValue,
    space: AddressSpace,
    is_ray_input: bool,
) -> Option<(BuiltIn, RequiredCapability)> {
    use BuiltinValue as Value;
    Some(match value {
        Value::VertexIndex => (BuiltIn::VertexIndex, RequiredCapability::Shader),
        Value::InstanceIndex if is_ray_input => {
            (BuiltIn::InstanceId, RequiredCapability::RayTracingKHR)
        }
        Value::InstanceIndex => (BuiltIn::InstanceIndex, RequiredCapability::Shader),
        Value::ClipDistances => (BuiltIn::ClipDistance, RequiredCapability::ClipDistance),
        Value::Position if space == AddressSpace::Input => {
            (BuiltIn::FragCoord, RequiredCapability::Shader)
        }
        Value::Position => (BuiltIn::Position, RequiredCapability::Shader),
        Value::FrontFacing => (BuiltIn::FrontFacing, RequiredCapability::Shader),
        Value::FragDepth => (BuiltIn::FragDepth, RequiredCapability::Shader),
        Value::PrimitiveIndex if is_ray_input => {
            (BuiltIn::PrimitiveId, RequiredCapability::RayTracingKHR)
        }
        Value::PrimitiveIndex if space == AddressSpace::Output => {
            (BuiltIn::PrimitiveId, RequiredCapability::MeshShadingEXT)
        }
        Value::PrimitiveIndex => (BuiltIn::PrimitiveId, RequiredCapability::Geometry),
        Value::SampleIndex => (BuiltIn::SampleId, RequiredCapability::SampleRateShading),
        Value::SampleMask => (BuiltIn::SampleMask, RequiredCapability::Shader),
        Value::LocalInvocationId => (BuiltIn::LocalInvocationId, RequiredCapability::Shader),
        Value::LocalInvocationIndex => (BuiltIn::LocalInvocationIndex, RequiredCapability::Shader),
        Value::GlobalInvocationId => (BuiltIn::GlobalInvocationId, RequiredCapability::Shader),
        Value::WorkgroupId => (BuiltIn::WorkgroupId, RequiredCapability::Shader),
        Value::NumWorkgroups => (BuiltIn::NumWorkgroups, RequiredCapability::Shader),
        Value::SubgroupInvocationId => {
            (BuiltIn::SubgroupLocalInvocationId, RequiredCapability::GroupNonUniform)
        }
        Value::SubgroupSize => (BuiltIn::SubgroupSize, RequiredCapability::GroupNonUniform),
        Value::SubgroupId => (BuiltIn::SubgroupId, RequiredCapability::GroupNonUniform),
        Value::NumSubgroups => (BuiltIn::NumSubgroups, RequiredCapability::GroupNonUniform),
        Value::ViewIndex => (BuiltIn::ViewIndex, RequiredCapability::MultiView),
        Value::DrawIndex => (BuiltIn::DrawIndex, RequiredCapability::DrawParameters),
        Value::Barycentric => (BuiltIn::BaryCoordKHR, RequiredCapability::FragmentBarycentricKHR),
        Value::BarycentricNoPerspective => {
            (BuiltIn::BaryCoordNoPerspKHR, RequiredCapability::FragmentBarycentricKHR)
        }
        Value::CullDistances => (BuiltIn::CullDistance, RequiredCapability::CullDistance),
        Value::CullPrimitive => (BuiltIn::CullPrimitiveEXT, RequiredCapability::MeshShadingEXT),
        Value::PointIndex => {
            (BuiltIn::PrimitivePointIndicesEXT, RequiredCapability::MeshShadingEXT)
        }
        Value::LineIndices => {
            (BuiltIn::PrimitiveLineIndicesEXT, RequiredCapability::MeshShadingEXT)
        }
        Value::TriangleIndices => {
            (BuiltIn::PrimitiveTriangleIndicesEXT, RequiredCapability::MeshShadingEXT)
        }
        Value::RayInvocationId => (BuiltIn::LaunchIdKHR, RequiredCapability::RayTracingKHR),
        Value::NumRayInvocations => (BuiltIn::LaunchSizeKHR, RequiredCapability::RayTracingKHR),
        Value::InstanceCustomData => {
            (BuiltIn::InstanceCustomIndexKHR, RequiredCapability::RayTracingKHR)
        }
        Value::GeometryIndex => (BuiltIn::RayGeometryIndexKHR, RequiredCapability::RayTracingKHR),
        Value::WorldRayOrigin => (BuiltIn::WorldRayOriginKHR, RequiredCapability::RayTracingKHR),
        Value::WorldRayDirection => {
            (BuiltIn::WorldRayDirectionKHR, RequiredCapability::RayTracingKHR)
        }
        Value::ObjectRayOrigin => (BuiltIn::ObjectRayOriginKHR, RequiredCapability::RayTracingKHR),
        Value::ObjectRayDirection => {
            (BuiltIn::ObjectRayDirectionKHR, RequiredCapability::RayTracingKHR)
        }
        Value::RayTMin => (BuiltIn::RayTminKHR, RequiredCapability::RayTracingKHR),
        Value::RayTCurrentMax => (BuiltIn::RayTmaxKHR, RequiredCapability::RayTracingKHR),
        Value::ObjectToWorld => (BuiltIn::ObjectToWorldKHR, RequiredCapability::RayTracingKHR),
        Value::WorldToObject => (BuiltIn::WorldToObjectKHR, RequiredCapability::RayTracingKHR),
        Value::HitKind => (BuiltIn::HitKindKHR, RequiredCapability::RayTracingKHR),
        Value::GlobalInvocationIndex
        | Value::WorkgroupIndex
        | Value::MeshTaskSize
        | Value::VertexCount
        | Value::Vertices
        | Value::PrimitiveCount
        | Value::Primitives
        | Value::HitBarycentrics => return None,
    })
}
