//! Random generation of types.

use std::rc::Rc;

use super::Generator;
use crate::ast::{BOOL, Dialect, F32, I32, Scalar, Struct, Type, U32};

/// Pipeline creation is slow for large values.
const MAX_POOL_TYPE_SCALARS: usize = 24;
/// Values of a nested type are only read, which is cheaper.
const MAX_NESTED_TYPE_SCALARS: usize = 110;

impl Generator {
    pub(super) fn choose_integer_scalar(&mut self) -> Scalar {
        let scalar = self.choose_from(&[Scalar::I32, Scalar::U32]);
        self.vary_width(scalar)
    }

    /// In the `wgpu` dialect, often replaces a 32-bit integer type with one of another width.
    pub(super) fn vary_width(&mut self, scalar: Scalar) -> Scalar {
        match (self.program.dialect, scalar) {
            (Dialect::Wgpu, Scalar::I32) => {
                self.choose_from(&[Scalar::I32, Scalar::I64, Scalar::I16])
            }
            (Dialect::Wgpu, Scalar::U32) => {
                self.choose_from(&[Scalar::U32, Scalar::U64, Scalar::U16])
            }
            _ => scalar,
        }
    }

    pub(super) fn choose_type(&mut self) -> Type {
        match self.rng.u8(..10) {
            ..5 if !self.type_pool.is_empty() => {
                self.type_pool[self.rng.usize(..self.type_pool.len())].clone()
            }
            ..8 => {
                let ty = self.choose_from(&[I32, I32, I32, U32, U32, U32, BOOL, F32, F32]);
                Type::Scalar(self.vary_width(ty.first_scalar()))
            }
            _ => self.choose_vector_type(),
        }
    }

    fn choose_vector_type(&mut self) -> Type {
        let integer = self.choose_integer_scalar();
        let scalars = [integer, integer, integer, integer, Scalar::F32, Scalar::F32, Scalar::Bool];
        Type::Vector(self.choose_from(&scalars), self.rng.usize(2..=4))
    }

    fn choose_matrix_type(&mut self) -> Type {
        Type::Matrix { columns: self.rng.usize(2..=4), rows: self.choose_from(&[2, 2, 3, 4]) }
    }

    fn declare_struct(&mut self, members: Vec<Type>) -> Type {
        let structure =
            Rc::new(Struct { name: format!("S{}", self.program.structs.len()), members });
        self.program.structs.push(structure.clone());
        Type::Struct(structure)
    }

    /// Calls `generate` until its result has at most `max_scalars` scalars.
    fn generate_type_within(
        &mut self,
        max_scalars: usize,
        generate: impl Fn(&mut Self) -> Type,
    ) -> Type {
        let struct_count = self.program.structs.len();
        loop {
            let ty = generate(self);
            if ty.scalar_count() <= max_scalars {
                return ty;
            }
            self.program.structs.truncate(struct_count);
        }
    }

    pub(super) fn extend_type_pool(&mut self) {
        let ty = self.generate_type_within(MAX_POOL_TYPE_SCALARS, |this| match this.rng.u8(..10) {
            ..2 => this.choose_vector_type(),
            2 => this.choose_matrix_type(),
            3..7 => {
                let count = this.choose_from(&[1, 2, 2, 3, 3, 4, 4, 5, 9]);
                Type::Array(Rc::new(this.choose_type()), count)
            }
            _ => {
                let members = (0..this.rng.usize(1..=4)).map(|_| this.choose_type()).collect();
                this.declare_struct(members)
            }
        });
        self.type_pool.push(ty);
    }

    /// A host-shareable type with two or three levels of arrays and structures. Most have strides
    /// that Vulkan 1.1 rejects in a uniform buffer, and some have arrays too long to unroll.
    pub(super) fn generate_nested_type(&mut self) -> Type {
        self.generate_type_within(MAX_NESTED_TYPE_SCALARS, |this| {
            let scalar = this.choose_from(&[Scalar::I32, Scalar::U32, Scalar::F32]);
            let scalar = this.vary_width(scalar);
            let mut ty = match this.rng.u8(..4) {
                0 => this.choose_matrix_type(),
                1 => Type::Vector(scalar, this.rng.usize(2..=4)),
                _ => Type::Scalar(scalar),
            };
            let long_array_level = this.choose_from(&[Some(0), Some(1), Some(1), Some(2), None]);
            for level in 0..this.choose_from(&[2, 3, 3, 3]) {
                ty = if long_array_level == Some(level) {
                    Type::Array(Rc::new(ty), this.rng.usize(8..=10))
                } else if this.sample_bool(75) {
                    Type::Array(Rc::new(ty), this.choose_from(&[2, 2, 3]))
                } else {
                    let mut members =
                        vec![ty, Type::from_components(scalar, this.rng.usize(1..=3))];
                    this.rng.shuffle(&mut members);
                    this.declare_struct(members)
                };
            }
            ty
        })
    }
}
