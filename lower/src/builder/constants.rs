//! Interning and inspection of constant operands.

use super::Builder;
use wgslc_ir::{ConstId, ScalarValue, TypeId, Value};

#[inline]
pub fn get_bool(value: bool) -> Value {
    if value { ConstId::TRUE } else { ConstId::FALSE }.into()
}

impl Builder {
    #[inline]
    pub fn intern_u32(&mut self, value: u32) -> Value {
        self.module.constants.intern_scalar(ScalarValue::U32(value)).into()
    }

    pub fn intern_zero(&mut self, ty: TypeId) -> Value {
        self.module.constants.intern_zero(ty).into()
    }

    /// The scalar or vector of type `ty` with `value` in every component.
    pub fn intern_splat(&mut self, ty: TypeId, value: impl Into<f64>) -> Value {
        let scalar = ty.scalar().expect("a splat is a scalar or a vector");
        let constants = &mut self.module.constants;
        let component = constants.intern_scalar(ScalarValue::from_f64(scalar, value.into()));
        constants.intern_splat(component, ty.component_count().unwrap_or(1)).into()
    }

    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<i128> {
        self.module.constants.scalar_value(value.as_const()?)?.as_i128()
    }

    /// The value of a constant 32-bit index or size.
    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        let id = value.as_const()?;
        let constants = &self.module.constants;
        id.as_small_u32().or_else(|| match constants.type_of(id) {
            TypeId::U32 | TypeId::I32 => Some(constants.scalar_bits(id)? as u32),
            _ => Some(constants.scalar_value(id)?.as_integer()? as u32),
        })
    }

    /// The value of a scalar `bool`, if it is a constant.
    #[inline]
    pub fn as_bool(&self, value: Value) -> Option<bool> {
        value.as_const().map(|constant| constant == ConstId::TRUE)
    }

    /// Whether `value` is a constant whose components all satisfy `predicate`.
    #[inline]
    pub fn is_constant_where(
        &self,
        value: Value,
        mut predicate: impl FnMut(ScalarValue) -> bool,
    ) -> bool {
        let constants = &self.module.constants;
        value.as_const().is_some_and(|id| match constants.scalar_value(id) {
            Some(scalar) => predicate(scalar),
            None => constants.components(id).all(predicate),
        })
    }
}
