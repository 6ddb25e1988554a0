//! Polyfills for subgroup and quad operations.
//!
//! A read from an inactive invocation, or from one that was never launched, gives an indeterminate
//! value in WGSL and poison in Vulkan. Poison passes through a bounds check, so such a read is
//! replaced by 0. A ballot says which invocations are active.
//!
//! A 16-bit operand needs `shaderSubgroupExtendedTypes` (VUID-RuntimeSpirv-None-06275), which
//! `shader-f16` and `subgroups` do not imply, so the operation is done on 32-bit values.

use super::{convert_to_word_width, emit_conversion};
use crate::builder::{Builder, create_global, get_bool};
use crate::memory::{Memory, PathId};
use crate::scalar_widths::{WordEncoding, get_word_encoding};
use wgslc_ir::{
    AddressSpace, BinaryOp, Builtin, BuiltinCategory, BuiltinValue, Global, Io, MemoryAttributes,
    Op, Scalar, Stage, TypeId, Value, count_variants,
};

const _: () = assert!(
    count_variants!(Builtin, |builtin| {
        matches!(builtin.category(), BuiltinCategory::Subgroup | BuiltinCategory::Quad)
    }) == 25,
    "add the new builtin to `emit_source_test` and `is_data_movement` if it reads another invocation"
);

const BALLOT_TYPE: TypeId = TypeId::vector(Scalar::U32, 4);

/// The `subgroup_size` and `subgroup_invocation_id` inputs. A polyfill in any function may read
/// them, so entry points share one variable for each.
#[derive(Default)]
pub struct SubgroupInputs(Vec<((BuiltinValue, InputClass), PathId)>);

/// The stages that can share an input, because they allow the same decorations on it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InputClass {
    /// A fragment shader requires `Flat` (VUID-StandaloneSpirv-Flat-04744).
    Flat,
    /// A vertex shader forbids it (VUID-StandaloneSpirv-Flat-06202).
    Vertex,
    /// The value may change when a ray is traced (VUID-StandaloneSpirv-VulkanMemoryModel-04678).
    Volatile,
}

impl InputClass {
    fn from_stage(stage: Stage) -> Self {
        match stage {
            Stage::Fragment | Stage::Compute | Stage::Task | Stage::Mesh => Self::Flat,
            Stage::Vertex => Self::Vertex,
            Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss => {
                Self::Volatile
            }
        }
    }
}

impl SubgroupInputs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn load_input(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        builtin: BuiltinValue,
        stage: Stage,
    ) -> Value {
        let class = InputClass::from_stage(stage);
        let declared = self.0.iter().find(|&&(key, _)| key == (builtin, class));
        let path = declared.map(|&(_, path)| path).unwrap_or_else(|| {
            let global =
                create_global(b.add_name(builtin.name()), AddressSpace::Input, TypeId::U32);
            let mut global = Global { io: Some(Io::builtin(builtin)), ..global };
            global.memory.set(MemoryAttributes::VOLATILE, class == InputClass::Volatile);
            let path = memory.add_global(b, global);
            self.0.push(((builtin, class), path));
            path
        });
        memory.load_value(b, path)
    }
}

pub struct SubgroupLowering<'a> {
    pub b: &'a mut Builder,
    pub memory: &'a mut Memory,
    pub inputs: &'a mut SubgroupInputs,
    pub stage: Stage,
}

impl SubgroupLowering<'_> {
    pub fn lower_builtin(&mut self, builtin: Builtin, ty: TypeId, arguments: &[Value]) -> Value {
        let Some((&value, rest)) = arguments.split_first() else {
            return self.b.emit_impure(Op::Builtin(builtin), ty, &[]);
        };
        let selector = rest.first().map(|&selector| self.b.cast_to_unsigned(selector));
        let scalar = self.b.scalar_of(value);
        match get_word_encoding(scalar) {
            WordEncoding::Word | WordEncoding::DoubleWord => {
                self.emit_guarded_operation(builtin, ty, value, selector)
            }
            WordEncoding::HalfWord if scalar.is_float() && is_data_movement(builtin) => {
                self.move_f16_as_words(builtin, value, selector)
            }
            WordEncoding::HalfWord => {
                let widened = convert_to_word_width(self.b, value);
                let result = self.emit_guarded_operation(
                    builtin,
                    self.b.type_of(widened),
                    widened,
                    selector,
                );
                emit_conversion(self.b, result, ty)
            }
        }
    }

    fn load_input(&mut self, builtin: BuiltinValue) -> Value {
        self.inputs.load_input(self.b, self.memory, builtin, self.stage)
    }

    /// A conversion to `f32` may flush subnormals, which a shuffle has to preserve.
    fn move_f16_as_words(
        &mut self,
        builtin: Builtin,
        mut value: Value,
        selector: Option<Value>,
    ) -> Value {
        let component_count = self.b.count_components(value);
        let word_count = component_count.div_ceil(2);
        let padded_ty = TypeId::vector(Scalar::F16, 2 * word_count);
        if self.b.type_of(value) != padded_ty {
            let zero = self.b.intern_zero(TypeId::F16);
            value = self.b.emit_construct(padded_ty, &[value, zero]);
        }
        let words_ty = TypeId::vector(Scalar::U32, word_count);
        let words = self.b.emit_bitcast(value, words_ty);
        let moved = self.emit_guarded_operation(builtin, words_ty, words, selector);
        let padded = self.b.emit_bitcast(moved, padded_ty);
        self.b.truncate_vector(padded, component_count)
    }

    /// `selector` is the invocation id, mask or delta of a builtin that has one.
    fn emit_guarded_operation(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        value: Value,
        mut selector: Option<Value>,
    ) -> Value {
        if let (Builtin::SubgroupShuffle | Builtin::SubgroupShuffleXor, Some(id)) =
            (builtin, selector)
        {
            // The subgroup size is a power of two.
            let last_id = self.emit_last_invocation_id();
            selector = Some(self.b.emit_binary(BinaryOp::And, id, last_id));
        }
        if builtin == Builtin::QuadBroadcast {
            selector = selector.map(|id| self.b.emit_min_imm(id, 3));
        }
        let result = match selector {
            Some(selector) => self.b.emit_impure(Op::Builtin(builtin), ty, &[value, selector]),
            None => self.b.emit_impure(Op::Builtin(builtin), ty, &[value]),
        };
        let Some(is_active) = self.emit_source_test(builtin, selector) else { return result };
        let zero = self.b.intern_zero(ty);
        self.b.emit_select(is_active, result, zero)
    }

    /// Whether the invocation that `builtin` reads is active, unless it always is.
    fn emit_source_test(&mut self, builtin: Builtin, selector: Option<Value>) -> Option<Value> {
        use Builtin::*;
        // A ballot may omit the helper invocations that complete a quad (Vulkan: Helper Invocations).
        let may_have_partial_quads = self.stage != Stage::Fragment;
        Some(match (builtin, selector) {
            (SubgroupShuffle, Some(id)) => self.emit_active_test(id),
            (SubgroupBroadcast, Some(id)) => {
                let size = self.load_input(BuiltinValue::SubgroupSize);
                let is_in_range = self.b.emit_binary(BinaryOp::Less, id, size);
                self.emit_active_test_in_range(id, is_in_range)
            }
            (SubgroupShuffleXor, Some(mask)) => self.emit_xor_active_test(mask),
            (SubgroupShuffleUp, Some(delta)) => {
                let own_id = self.load_input(BuiltinValue::SubgroupInvocationId);
                let is_in_range = self.b.emit_binary(BinaryOp::LessEqual, delta, own_id);
                let id = self.b.emit_binary(BinaryOp::Subtract, own_id, delta);
                self.emit_active_test_in_range(id, is_in_range)
            }
            (SubgroupShuffleDown, Some(delta)) => {
                let own_id = self.load_input(BuiltinValue::SubgroupInvocationId);
                let last_id = self.emit_last_invocation_id();
                let max_delta = self.b.emit_binary(BinaryOp::Subtract, last_id, own_id);
                let is_in_range = self.b.emit_binary(BinaryOp::LessEqual, delta, max_delta);
                let id = self.b.emit_binary(BinaryOp::Add, own_id, delta);
                self.emit_active_test_in_range(id, is_in_range)
            }
            (QuadBroadcast, Some(quad_id)) if may_have_partial_quads => {
                let own_id = self.load_input(BuiltinValue::SubgroupInvocationId);
                let first_id = self.b.emit_binary_imm(BinaryOp::And, own_id, !3u32);
                let id = self.b.emit_binary(BinaryOp::Or, first_id, quad_id);
                self.emit_active_test(id)
            }
            (QuadSwapX | QuadSwapY | QuadSwapDiagonal, _) if may_have_partial_quads => {
                let mask = u32::from(builtin != QuadSwapY) | u32::from(builtin != QuadSwapX) << 1;
                let mask = self.b.intern_u32(mask);
                self.emit_xor_active_test(mask)
            }
            _ => return None,
        })
    }

    /// `id` is below the subgroup size.
    fn emit_active_test(&mut self, id: Value) -> Value {
        let op = Op::Builtin(Builtin::SubgroupBallot);
        let ballot = self.b.emit_impure(op, BALLOT_TYPE, &[get_bool(true)]);
        self.b.emit_pure(Op::BallotBit, TypeId::BOOL, &[ballot, id])
    }

    /// The ballot bit of an `id` that is out of range is poison.
    fn emit_active_test_in_range(&mut self, id: Value, is_in_range: Value) -> Value {
        let is_active = self.emit_active_test(id);
        self.b.emit_logical_select(BinaryOp::LogicalAnd, is_in_range, is_active)
    }

    fn emit_xor_active_test(&mut self, mask: Value) -> Value {
        let own_id = self.load_input(BuiltinValue::SubgroupInvocationId);
        let id = self.b.emit_binary(BinaryOp::Xor, own_id, mask);
        self.emit_active_test(id)
    }

    fn emit_last_invocation_id(&mut self) -> Value {
        let size = self.load_input(BuiltinValue::SubgroupSize);
        self.b.emit_binary_imm(BinaryOp::Subtract, size, 1)
    }
}

/// Whether the result of `builtin` is a copy of some invocation's operand.
fn is_data_movement(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        SubgroupBroadcast
            | SubgroupBroadcastFirst
            | SubgroupShuffle
            | SubgroupShuffleXor
            | SubgroupShuffleUp
            | SubgroupShuffleDown
            | QuadBroadcast
            | QuadSwapX
            | QuadSwapY
            | QuadSwapDiagonal
    )
}
