//! Decomposition of a pointer or handle argument into a static shape and run-time operands.
//!
//! Without `VariablePointers`, a pointer argument must be a whole function variable, and Arm,
//! Qualcomm and SwiftShader drivers miscompile texture parameters. A callee is therefore specialized
//! for the shapes of its arguments:
//!
//! ```text
//! fn put(p: ptr<storage, u32, read_write>)        fn put(i: u32)    // writes buffer.items[i]
//! put(&buffer.items[i])                      =>   put(i)
//! ```

use super::{AccessPath, Addressing, Memory, PathId, Root, Uniformity};
use crate::builder::Builder;
use smallvec::SmallVec;
use wgslc_ir::{AddressSpace, TypeId, Value};

/// One step of the static shape of an argument, which is a root followed by indices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PathShape {
    /// A module-scope variable.
    Global(PathId),
    /// A function variable, passed as a pointer of this type.
    Local(TypeId),
    /// A ray query and its tracker, passed as pointers of these types.
    RayQuery([TypeId; 2]),
    /// The function variable at this position among those of the earlier arguments. SPIR-V assumes
    /// that pointer parameters do not alias, and so does store forwarding.
    Alias(u32),
    /// An element of a binding array, passed as its index.
    Descriptor(Uniformity),
    /// A value of this type in a word-backed variable, passed as its offset and its end.
    Bytes(TypeId),
    Member(u32),
    /// An element or column, passed as its index.
    Element,
}

impl PathShape {
    pub fn is_root(self) -> bool {
        match self {
            Self::Global(_) | Self::Local(_) | Self::RayQuery(_) | Self::Alias(_) => true,
            Self::Descriptor(_) | Self::Bytes(_) | Self::Member(_) | Self::Element => false,
        }
    }

    /// The type of each parameter that passes this step, and the suffix of its name.
    pub fn list_parameters(self) -> impl Iterator<Item = (TypeId, &'static str)> {
        let parameters = match self {
            Self::Global(_) | Self::Alias(_) | Self::Member(_) => [None, None],
            Self::Local(ty) => [Some((ty, "")), None],
            Self::RayQuery([query, tracker]) => [Some((query, "")), Some((tracker, "_state"))],
            Self::Descriptor(_) | Self::Element => [Some((TypeId::U32, "_index")), None],
            Self::Bytes(_) => ["_offset", "_end"].map(|suffix| Some((TypeId::U32, suffix))),
        };
        parameters.into_iter().flatten()
    }
}

impl Memory {
    /// Must precede the first argument of a call, and the first parameter of a function.
    pub fn begin_argument_list(&mut self) {
        self.passed_locals.clear();
    }

    /// Appends the shape of `path` to `shapes`, and its run-time operands to `arguments`.
    pub fn decompose_argument(
        &mut self,
        b: &mut Builder,
        path: PathId,
        shapes: &mut Vec<PathShape>,
        arguments: &mut SmallVec<[Value; 8]>,
    ) {
        let Root { space, path: root_path, descriptor, .. } = *self.get_root(path);
        let AccessPath { ty, addressing, step, .. } = self.paths[path];
        match (addressing, step, descriptor) {
            // Push constants are indexed by constants only, so their paths keep their steps.
            (Addressing::Bytes { offset, .. }, ..) if space != AddressSpace::Immediate => {
                self.decompose_argument(b, root_path, shapes, arguments);
                shapes.push(PathShape::Bytes(ty));
                arguments.extend([offset.emit_sum(b), self.emit_end_offset(b, path)]);
            }
            (_, Some((parent, index)), _) => {
                self.decompose_argument(b, parent, shapes, arguments);
                let is_struct = b.module.types.as_struct(self.paths[parent].ty).is_some();
                match b.as_u32(index).filter(|_| is_struct) {
                    Some(member) => shapes.push(PathShape::Member(member)),
                    None => {
                        shapes.push(PathShape::Element);
                        arguments.push(index);
                    }
                }
            }
            (_, None, Some((array, index))) => {
                let (index, uniformity) = Uniformity::split_index(b, index);
                shapes.extend([PathShape::Global(array), PathShape::Descriptor(uniformity)]);
                arguments.push(index);
            }
            _ if space == AddressSpace::Function => {
                shapes.push(self.decompose_local(b, path, arguments));
            }
            _ => shapes.push(PathShape::Global(path)),
        }
    }

    fn decompose_local(
        &mut self,
        b: &mut Builder,
        path: PathId,
        arguments: &mut SmallVec<[Value; 8]>,
    ) -> PathShape {
        if self.allows_aliasing {
            match self.passed_locals.iter().position(|&passed| passed == path) {
                Some(position) => return PathShape::Alias(position as u32),
                None => self.passed_locals.push(path),
            }
        }
        let Root { variable, ray_query, .. } = *self.get_root(path);
        arguments.extend(ray_query.into_iter().chain([variable]));
        b.mark_read(variable);
        self.invalidate_root(path);
        match ray_query {
            Some(query) => PathShape::RayQuery([query, variable].map(|pointer| b.type_of(pointer))),
            None => PathShape::Local(b.type_of(variable)),
        }
    }

    /// Rebuilds in the callee the path that has `shapes`. `take_parameter` gives the next one
    /// of those that [`PathShape::list_parameters`] lists.
    pub fn recompose_parameter(
        &mut self,
        b: &mut Builder,
        shapes: &[PathShape],
        mut take_parameter: impl FnMut() -> Value,
    ) -> PathId {
        let mut path = match shapes[0] {
            PathShape::Global(path) => path,
            PathShape::Alias(position) => self.passed_locals[position as usize],
            PathShape::Local(pointer_ty) => {
                let pointer = take_parameter();
                let path = self.add_root(b, pointer, pointer_ty.pointee());
                self.passed_locals.push(path);
                path
            }
            PathShape::RayQuery(_) => {
                let query = take_parameter();
                let tracker = take_parameter();
                let path = self.add_ray_query(b, query, tracker);
                self.passed_locals.push(path);
                path
            }
            _ => unreachable!("a shape starts at a root"),
        };
        for &shape in &shapes[1..] {
            path = match shape {
                PathShape::Descriptor(uniformity) => {
                    let index = take_parameter();
                    let element = self.access_descriptor(b, path, index, uniformity);
                    self.get_root_path(element)
                }
                PathShape::Bytes(ty) => {
                    let (offset, end) = (take_parameter(), take_parameter());
                    self.add_byte_path(path, ty, offset, Some(end))
                }
                PathShape::Member(member) => {
                    let index = b.intern_u32(member);
                    self.access_unchecked(b, path, index)
                }
                PathShape::Element => {
                    let index = take_parameter();
                    self.access_unchecked(b, path, index)
                }
                _ => unreachable!("a shape has one root"),
            };
        }
        path
    }
}
