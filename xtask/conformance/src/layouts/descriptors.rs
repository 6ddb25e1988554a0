//! Cross-checks a bind group layout against the descriptors that a scan of the SPIR-V declarations
//! finds, independently of reflection.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use spirv::{Decoration, Dim, Op, StorageClass};
use testkit::gpu::wgpu::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, StorageTextureAccess, TextureSampleType,
    TextureViewDimension,
};
use wgslc::Binding;
use wgslc::reflection::{EntryPoint, ResourceKind, Scalar, TexelFormat};
use wgslc::wgpu::Layout;

/// Checks that `words` have a variable for each entry of `layout` and no other, of the entry's
/// type, at the binding number that wgpu assigns, and with the name that `entry_point` reflects.
pub fn check_layout(entry_point: &EntryPoint, layout: &Layout, words: &[u32]) -> Result<()> {
    let module = Declarations::parse(words);
    let names = collect_variable_names(entry_point);
    let mut entries = BTreeMap::new();
    for (&group, members) in &layout.groups {
        let mut members = members.clone();
        members.sort_by_key(|entry| entry.binding);
        entries.extend((0..).zip(members).map(|(number, entry)| ((group, number), entry)));
    }
    let mut push_constant_size = 0;
    for &variable in &module.variables {
        let (class, ty) = module.get_class_and_type(variable);
        if class == StorageClass::PushConstant as u32 {
            push_constant_size = module.compute_extent(ty, 0).next_multiple_of(4);
        }
        let binding = module.get_decoration(variable, None, Decoration::DescriptorSet);
        let Some(binding) = binding.zip(module.get_decoration(variable, None, Decoration::Binding))
        else {
            continue;
        };
        let entry = entries
            .remove(&binding)
            .with_context(|| format!("no layout entry for binding {binding:?}"))?;
        ensure!(
            module.matches_entry(variable, &entry)?,
            "the variable at {binding:?} does not match {entry:?}"
        );
        let name = module.names.get(&variable);
        let expected = names.get(&Binding { group: binding.0, binding: entry.binding });
        ensure!(name == expected, "the variable at {binding:?} is {name:?}, not {expected:?}");
    }
    ensure!(entries.is_empty(), "no variable for bindings {:?}", entries.keys());
    let size = layout.immediate_size;
    ensure!(
        push_constant_size <= size && (push_constant_size == 0) == (size == 0),
        "the push constant block has {push_constant_size} bytes, but `immediate_size` is {size}"
    );
    Ok(())
}

fn collect_variable_names(entry_point: &EntryPoint) -> BTreeMap<Binding, String> {
    let mut names = BTreeMap::new();
    for resource in &entry_point.resources {
        let suffixes: &[_] = match resource.kind {
            ResourceKind::ExternalTexture { plane1, plane2, params, .. } => &[
                (Some(resource.emitted), "_plane0"),
                (plane1, "_plane1"),
                (plane2, "_plane2"),
                (params, "_params"),
            ],
            _ => &[(Some(resource.emitted), "")],
        };
        names.extend(
            suffixes
                .iter()
                .filter_map(|&(binding, suffix)| Some((binding?, resource.name.clone() + suffix))),
        );
    }
    names
}

#[derive(Default)]
struct Declarations<'a> {
    variables: Vec<u32>,
    names: HashMap<u32, String>,
    /// The opcode and all the operands of each type, constant and variable.
    by_id: HashMap<u32, (Op, &'a [u32])>,
    /// By id, member and decoration: its operand, or 0.
    decorations: HashMap<(u32, Option<u32>, u32), u32>,
}

impl<'a> Declarations<'a> {
    fn parse(words: &'a [u32]) -> Self {
        let mut module = Self::default();
        let get_first_operand = |rest: &[u32]| rest.first().copied().unwrap_or(0);
        for (op, operands) in testkit::spirv::iter_instructions(words) {
            match (op, operands) {
                (Op::Function, _) => break,
                (Op::Name, &[id, ref name @ ..]) => {
                    let name = String::from_utf8_lossy(testkit::gpu::bytemuck::cast_slice(name));
                    module.names.insert(id, name.trim_end_matches('\0').to_owned());
                }
                (Op::Decorate, &[id, kind, ref rest @ ..]) => {
                    module.decorations.insert((id, None, kind), get_first_operand(rest));
                }
                (Op::MemberDecorate, &[id, member, kind, ref rest @ ..]) => {
                    module.decorations.insert((id, Some(member), kind), get_first_operand(rest));
                }
                (Op::Variable | Op::Constant, &[_, id, ..]) => {
                    module.variables.extend((op == Op::Variable).then_some(id));
                    module.by_id.insert(id, (op, operands));
                }
                (_, &[id, ..]) if op.is_type() => _ = module.by_id.insert(id, (op, operands)),
                _ => {}
            }
        }
        module
    }

    fn get_operand(&self, id: u32, index: usize) -> u32 {
        self.by_id[&id].1[index]
    }

    fn get_decoration(&self, id: u32, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, kind as u32)).copied()
    }

    fn get_class_and_type(&self, variable: u32) -> (u32, u32) {
        (self.get_operand(variable, 2), self.get_operand(self.get_operand(variable, 0), 2))
    }

    fn matches_entry(&self, variable: u32, entry: &BindGroupLayoutEntry) -> Result<bool> {
        let (_, ty) = self.get_class_and_type(variable);
        // A buffer's type is a structure, so only a binding array is an array here.
        let (element, count) = match self.by_id[&ty] {
            (Op::TypeArray, &[_, element, length]) => (element, Some(self.get_operand(length, 2))),
            (Op::TypeRuntimeArray, &[_, element]) => (element, None),
            _ => (ty, None),
        };
        Ok(count == entry.count.map(u32::from)
            && self.has_binding_type(variable, element, entry.ty)?)
    }

    fn has_binding_type(&self, variable: u32, ty: u32, entry: BindingType) -> Result<bool> {
        let (class, _) = self.get_class_and_type(variable);
        let has_decoration = |kind| self.get_decoration(variable, None, kind).is_some();
        Ok(match entry {
            BindingType::Buffer { ty: kind, min_binding_size, .. } => {
                let size = min_binding_size.map_or(0, |size| size.get() as u32);
                // A buffer that is read as words is declared in whole words, or whole `vec4u`s.
                let (expected_class, granularity) = match kind {
                    BufferBindingType::Uniform => (StorageClass::Uniform, 16),
                    _ => (StorageClass::StorageBuffer, 4),
                };
                class == expected_class as u32
                    && self.compute_extent(ty, 0) <= size.max(1).next_multiple_of(granularity)
                    && (kind == BufferBindingType::Uniform
                        || kind
                            == BufferBindingType::Storage {
                                read_only: has_decoration(Decoration::NonWritable),
                            })
            }
            BindingType::Sampler(_) => self.by_id[&ty].0 == Op::TypeSampler,
            BindingType::Texture { sample_type, view_dimension, multisampled } => {
                let scalar = match sample_type {
                    TextureSampleType::Sint => Scalar::I32,
                    TextureSampleType::Uint => Scalar::U32,
                    _ => Scalar::F32,
                };
                self.is_image(ty, scalar, view_dimension, [multisampled.into(), 1, 0])
            }
            BindingType::StorageTexture { access, format, view_dimension } => {
                let format = TexelFormat::from_name(&format!("{format:?}").to_lowercase());
                let format = format.context("WGSL has no such format")?;
                let image_operands = [0, 2, format.image_format() as u32];
                self.is_image(ty, format.scalar(), view_dimension, image_operands)
                    && has_decoration(Decoration::NonWritable)
                        == (access == StorageTextureAccess::ReadOnly)
                    && has_decoration(Decoration::NonReadable)
                        == (access == StorageTextureAccess::WriteOnly)
            }
            BindingType::AccelerationStructure { .. } => {
                self.by_id[&ty].0 == Op::TypeAccelerationStructureKHR
            }
            other => bail!("WGSL has no {other:?}"),
        })
    }

    /// `image_operands` are `MS`, `Sampled` and `Image Format`.
    fn is_image(
        &self,
        ty: u32,
        scalar: Scalar,
        view: TextureViewDimension,
        image_operands: [u32; 3],
    ) -> bool {
        let (Op::TypeImage, &[_, texel, dim, _, arrayed, ref actual_operands @ ..]) =
            self.by_id[&ty]
        else {
            return false;
        };
        let actual_scalar = match self.by_id[&texel] {
            (Op::TypeInt, [_, 64, 0]) => Scalar::U64,
            (Op::TypeInt, [_, _, 0]) => Scalar::U32,
            (Op::TypeInt, _) => Scalar::I32,
            _ => Scalar::F32,
        };
        let (expected_dim, expected_arrayed) = match view {
            TextureViewDimension::D1 => (Dim::Dim1D, 0),
            TextureViewDimension::D2 => (Dim::Dim2D, 0),
            TextureViewDimension::D2Array => (Dim::Dim2D, 1),
            TextureViewDimension::D3 => (Dim::Dim3D, 0),
            TextureViewDimension::Cube => (Dim::DimCube, 0),
            TextureViewDimension::CubeArray => (Dim::DimCube, 1),
        };
        (actual_scalar, dim, arrayed, actual_operands)
            == (scalar, expected_dim as u32, expected_arrayed, &image_operands[..])
    }

    /// Returns the offset past the last byte of `ty`, with one element for a runtime-sized array.
    fn compute_extent(&self, ty: u32, matrix_stride: u32) -> u32 {
        let compute_element_extent = |element| self.compute_extent(element, matrix_stride);
        match self.by_id[&ty] {
            (Op::TypeVector, &[_, component, count]) => count * compute_element_extent(component),
            (Op::TypeMatrix, &[_, column, count]) => {
                (count - 1) * matrix_stride + compute_element_extent(column)
            }
            (Op::TypeRuntimeArray, &[_, element]) => compute_element_extent(element),
            (Op::TypeArray, &[_, element, count]) => {
                let stride = self.get_decoration(ty, None, Decoration::ArrayStride).unwrap_or(0);
                (self.get_operand(count, 2) - 1) * stride + compute_element_extent(element)
            }
            (Op::TypeStruct, [_, members @ ..]) => {
                let last = members.len() - 1;
                let get_last_decoration =
                    |kind| self.get_decoration(ty, Some(last as u32), kind).unwrap_or(0);
                get_last_decoration(Decoration::Offset)
                    + self.compute_extent(
                        members[last],
                        get_last_decoration(Decoration::MatrixStride),
                    )
            }
            _ => self.get_operand(ty, 1) / 8,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_external_texture_form_matches_its_layout() {
        use wgslc::ExternalPlanes::{One, OneOrTwo, Three, Two, UpToThree};
        let source = "
            @group(0) @binding(0) var a: texture_external;
            @group(0) @binding(1) var b: texture_external;
            @fragment fn main() { _ = a; _ = b; }";
        let forms = [(One, 4), (Two, 6), (OneOrTwo, 6), (Three, 8), (UpToThree, 8)];
        for (planes, entry_count) in forms {
            for &layout in wgslc::ExternalTextureLayout::ALL {
                let external_textures =
                    wgslc::ExternalTextureOptions { layout, planes, ..Default::default() };
                let options = wgslc::Options { external_textures, ..Default::default() };
                let shader = wgslc::wgpu::compile(source, &options).unwrap();
                assert_eq!(shader.layout.groups[&0].len(), entry_count, "{planes:?}");
                let entry_point = &shader.output.reflection.entry_points[0];
                check_layout(entry_point, &shader.layout, &shader.descriptor.spirv.unwrap())
                    .unwrap();
            }
        }
    }

    #[test]
    fn each_resource_matches_only_its_own_layout() {
        let resources = [
            "@group(0) @binding(0) var<uniform> a: vec4f",
            "@group(1) @binding(0) var<uniform> a: vec4f",
            "@group(0) @binding(0) var<storage> a: array<u32>",
            "@group(0) @binding(0) var<storage, read_write> a: array<u32>",
            "@group(0) @binding(0) var a: sampler",
            "@group(0) @binding(0) var a: texture_2d<f32>",
            "@group(0) @binding(0) var a: texture_2d<i32>",
            "@group(0) @binding(0) var a: texture_2d_array<i32>",
            "@group(0) @binding(0) var a: texture_multisampled_2d<i32>",
            "@group(0) @binding(0) var a: texture_storage_2d<r32float, read>",
            "@group(0) @binding(0) var a: texture_storage_2d<r32float, write>",
            "@group(0) @binding(0) var a: texture_storage_2d<rg32float, write>",
            "@group(0) @binding(0) var a: texture_external",
            "var<immediate> a: u32",
        ];
        let compile_resource = |resource: &str| {
            let name = resource.split([' ', ':']).find(|word| word.len() == 1).unwrap();
            let address_of = if resource.contains("var<") { "&" } else { "" };
            let source = format!("{resource}; @fragment fn main() {{ _ = {address_of}{name}; }}");
            wgslc::wgpu::compile(&source, &Default::default()).unwrap()
        };
        let check_pair = |layout_resource, module_resource| {
            let wgslc::wgpu::Shader { output, layout, .. } = compile_resource(layout_resource);
            let words = compile_resource(module_resource).descriptor.spirv.unwrap();
            check_layout(&output.reflection.entry_points[0], &layout, &words)
        };
        for layout in resources {
            for module_resource in resources {
                assert_eq!(
                    check_pair(layout, module_resource).is_ok(),
                    layout == module_resource,
                    "{layout} for {module_resource}"
                );
            }
        }
        assert!(check_pair(resources[0], "@group(0) @binding(0) var<uniform> a: mat2x4f").is_err());
        let error = check_pair(resources[4], "@group(0) @binding(0) var b: sampler").unwrap_err();
        assert!(error.to_string().contains(r#"is Some("b"), not Some("a")"#), "{error}");
    }
}
