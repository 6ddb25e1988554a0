//! The result of checking an expression: its type, its category and its value.

use std::num::NonZeroU64;

use wgslc_ir::{ConstId, Id, OverrideExprId, ScalarValue, TypeId, Value};

use super::aliasing::RootId;

/// A checked expression: a type and an [`ExprCategory`], packed to be passed in two registers.
#[derive(Clone, Copy)]
pub struct Operand {
    /// Bits 0..32 are the type id, 32..40 the category tag, and the rest its byte-sized fields.
    header: NonZeroU64,
    payload: u64,
}

const _: () = assert!(size_of::<super::Checked<Operand>>() == 16);

// Category tags, ordered by evaluation stage.
const CONST_SCALAR: u8 = 1;
const CONST_COMPOSITE: u8 = 2;
const OVERRIDE: u8 = 3;
const RUNTIME: u8 = 4;
const POINTER: u8 = 5;
const REFERENCE: u8 = 6;
const SWIZZLE_VIEW: u8 = 7;

/// Whether an expression is a value or a memory view, and when it is evaluated.
#[derive(Clone, Copy, Debug)]
pub enum ExprCategory {
    /// The bits of a scalar constant. Most are abstract or folded, so they are interned lazily.
    ConstScalar(u64),
    /// An interned composite constant.
    ConstComposite(ConstId),
    Override(OverrideExprId),
    /// A runtime expression. Its type is never abstract.
    Runtime(Value),
    Pointer(Value, RootId, ViewExtent),
    Reference(Value, RootId, ViewExtent),
    /// A multi-component swizzle of a vector reference, which can be an assignment target.
    // WGSL: Swizzle View Types
    SwizzleView(Value, RootId, SwizzleIndices),
}

/// How much of its root identifier's memory a pointer or reference covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewExtent {
    Full,
    /// An array element, matrix column, structure member or buffer view.
    Subobject,
    /// A vector component, whose address cannot be taken.
    VectorComponent,
}

impl ViewExtent {
    /// The extent of a view that results from indexing a `composite`.
    #[inline]
    pub fn from_composite_type(composite: TypeId) -> Self {
        if composite.is_vector() { Self::VectorComponent } else { Self::Subobject }
    }
}

/// The component indices that a swizzle selects.
#[derive(Clone, Copy, Debug)]
pub struct SwizzleIndices {
    /// Two bits per index, least significant first.
    packed: u8,
    count: u8,
}

impl SwizzleIndices {
    pub const EMPTY: Self = Self { packed: 0, count: 0 };

    /// Appends `component`. There must be fewer than four indices.
    #[inline]
    pub fn with_component(self, component: u32) -> Self {
        Self { packed: self.packed | (component as u8) << (2 * self.count), count: self.count + 1 }
    }

    /// Whether a component of the underlying vector is selected more than once.
    pub fn has_duplicates(self) -> bool {
        let distinct = self.iter().fold(0u32, |set, component| set | 1 << component).count_ones();
        distinct < self.count()
    }

    /// The single swizzle equivalent to applying `self` and then `next`.
    pub fn compose_with(self, next: Self) -> Self {
        next.iter().fold(Self::EMPTY, |result, index| result.with_component(self.get(index)))
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.count.into()
    }

    /// The source component of result component `index`, or 0 if `index` is out of range.
    #[inline]
    pub fn get(self, index: u32) -> u32 {
        u32::from(self.packed) >> (2 * index) & 3
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..self.count()).map(move |index| self.get(index))
    }

    /// The type of this swizzle of a value of type `vector`.
    #[inline]
    pub fn get_result_type(self, vector: TypeId) -> TypeId {
        vector.scalar().map_or(TypeId::INVALID, |scalar| TypeId::vector(scalar, self.count()))
    }
}

/// When an expression is evaluated: at shader creation, at pipeline creation or during execution.
// WGSL: Early Evaluation Expressions
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EvaluationStage {
    Const,
    Override,
    Runtime,
}

impl Operand {
    /// For a reference, `ty` is the type of the pointer to the same memory.
    #[inline(always)]
    pub fn new(ty: TypeId, category: ExprCategory) -> Self {
        let pack_view =
            |value: Value, root: RootId| u64::from(value.to_bits()) | (root.index() as u64) << 32;
        let (bytes, payload) = match category {
            ExprCategory::ConstScalar(bits) => ([CONST_SCALAR, 0, 0, 0], bits),
            ExprCategory::ConstComposite(id) => ([CONST_COMPOSITE, 0, 0, 0], id.index() as u64),
            ExprCategory::Override(id) => ([OVERRIDE, 0, 0, 0], id.index() as u64),
            ExprCategory::Runtime(value) => ([RUNTIME, 0, 0, 0], value.to_bits().into()),
            ExprCategory::Pointer(value, root, view) => {
                ([POINTER, view as u8, 0, 0], pack_view(value, root))
            }
            ExprCategory::Reference(value, root, view) => {
                ([REFERENCE, view as u8, 0, 0], pack_view(value, root))
            }
            ExprCategory::SwizzleView(value, root, SwizzleIndices { packed, count }) => {
                ([SWIZZLE_VIEW, packed, count, 0], pack_view(value, root))
            }
        };
        let header = ty.index() as u64 | u64::from(u32::from_le_bytes(bytes)) << 32;
        Self { header: NonZeroU64::new(header).unwrap_or(NonZeroU64::MIN), payload }
    }

    #[inline(always)]
    pub fn ty(self) -> TypeId {
        TypeId::from_index(self.header.get() as u32 as usize)
    }

    #[inline(always)]
    pub fn category(self) -> ExprCategory {
        let [tag, field, count, _] = ((self.header.get() >> 32) as u32).to_le_bytes();
        let (low, root) = (self.payload as u32, RootId::from_index((self.payload >> 32) as usize));
        let value = Value::from_bits(low);
        let view = match field {
            0 => ViewExtent::Full,
            1 => ViewExtent::Subobject,
            _ => ViewExtent::VectorComponent,
        };
        match tag {
            CONST_SCALAR => ExprCategory::ConstScalar(self.payload),
            CONST_COMPOSITE => ExprCategory::ConstComposite(Id::from_index(low as usize)),
            OVERRIDE => ExprCategory::Override(Id::from_index(low as usize)),
            RUNTIME => ExprCategory::Runtime(value),
            POINTER => ExprCategory::Pointer(value, root, view),
            REFERENCE => ExprCategory::Reference(value, root, view),
            _ => ExprCategory::SwizzleView(value, root, SwizzleIndices { packed: field, count }),
        }
    }

    #[inline(always)]
    fn tag(self) -> u8 {
        (self.header.get() >> 32) as u8
    }

    #[inline]
    pub fn from_scalar_value(value: ScalarValue) -> Self {
        Self::new(TypeId::from_scalar(value.scalar()), ExprCategory::ConstScalar(value.to_bits()))
    }

    #[inline]
    pub fn from_runtime_value(ty: TypeId, value: impl Into<Value>) -> Self {
        Self::new(ty, ExprCategory::Runtime(value.into()))
    }

    /// Substitutes for an invalid value during error recovery. Code that uses it is never lowered.
    #[cold]
    pub fn placeholder(ty: TypeId) -> Self {
        Self::from_runtime_value(ty, ConstId::FALSE)
    }

    /// The value of a scalar constant.
    #[inline]
    pub fn as_scalar_value(self) -> Option<ScalarValue> {
        (self.tag() == CONST_SCALAR)
            .then(|| Some(ScalarValue::from_bits(self.ty().scalar()?, self.payload)))?
    }

    /// The IR value of a runtime expression or memory view.
    #[inline(always)]
    pub fn runtime_value(self) -> Option<Value> {
        (self.tag() >= RUNTIME).then(|| Value::from_bits(self.payload as u32))
    }

    /// Whether the load rule applies to this operand.
    #[inline(always)]
    pub fn is_reference(self) -> bool {
        self.tag() >= REFERENCE
    }

    /// The value of an integer constant of any type.
    #[inline]
    pub fn as_integer(self) -> Option<i64> {
        self.as_scalar_value()?.as_integer()
    }

    #[inline]
    pub fn evaluation_stage(self) -> EvaluationStage {
        match self.tag() {
            ..OVERRIDE => EvaluationStage::Const,
            OVERRIDE => EvaluationStage::Override,
            _ => EvaluationStage::Runtime,
        }
    }

    /// The root identifier of a pointer or reference.
    #[inline]
    pub fn root(self) -> Option<RootId> {
        (self.tag() >= POINTER).then(|| RootId::from_index((self.payload >> 32) as usize))
    }

    /// The operand's type after the load rule.
    pub fn value_type(self) -> TypeId {
        match self.category() {
            ExprCategory::Reference(..) => self.ty().pointee(),
            ExprCategory::SwizzleView(_, _, indices) => {
                indices.get_result_type(self.ty().pointee())
            }
            _ => self.ty(),
        }
    }
}

impl EvaluationStage {
    /// The evaluation stage of an operation on `operands`: the latest of theirs.
    #[inline]
    pub fn from_operands(operands: &[Operand]) -> Self {
        operands
            .iter()
            .max_by_key(|operand| operand.tag())
            .map_or(Self::Const, |latest| latest.evaluation_stage())
    }
}
