//! Atomics and barriers. After either, the writes of other invocations may be visible.

use super::write::WriteResult;
use super::{Memory, PathId, WriteTarget};
use crate::builder::Builder;
use wgslc_ir::{BinaryOp, Builtin, Op, TypeFlags, TypeId, Value};

impl Memory {
    /// Lowers an atomic builtin with result type `ty`. `arguments` follow its pointer.
    pub fn lower_atomic(
        &mut self,
        b: &mut Builder,
        builtin: Builtin,
        ty: TypeId,
        path: PathId,
        arguments: &[Value],
    ) -> Option<Value> {
        let mut operands = [self.emit_pointer(b, path); 3];
        operands[1..=arguments.len()].copy_from_slice(arguments);
        let operands = &operands[..=arguments.len()];
        if !builtin.writes_pointer() {
            self.invalidate_shared();
            return Some(b.emit_impure(Op::Builtin(builtin), ty, operands));
        }
        let is_compare_exchange = builtin == Builtin::AtomicCompareExchangeWeak;
        let old_ty = if is_compare_exchange { b.type_of(arguments[0]) } else { ty };
        let old_value = self.emit_write(b, WriteTarget::Path(path), |_, b| {
            let value = b.emit_impure(Op::Builtin(builtin), old_ty, operands);
            // A skipped exchange appears to succeed, so that a loop which retries it terminates.
            (ty != TypeId::VOID).then_some(WriteResult { value, value_if_skipped: arguments[0] })
        })?;
        if !is_compare_exchange {
            return Some(old_value);
        }
        let is_exchanged = b.emit_binary(BinaryOp::Equal, old_value, arguments[0]);
        Some(b.emit_construct(ty, &[old_value, is_exchanged]))
    }

    pub fn emit_barrier(&mut self, b: &mut Builder, barrier: Builtin) {
        self.invalidate_shared();
        b.emit_void(Op::Builtin(barrier), &[]);
    }

    /// The barriers keep the load from racing with earlier and with later writes.
    pub fn lower_workgroup_uniform_load(
        &mut self,
        b: &mut Builder,
        path: PathId,
        ty: TypeId,
    ) -> Option<Value> {
        self.emit_barrier(b, Builtin::WorkgroupBarrier);
        let value = match b.module.types.flags(self.paths[path].ty).contains(TypeFlags::ATOMIC) {
            true => self.lower_atomic(b, Builtin::AtomicLoad, ty, path, &[]),
            false => Some(self.load_value(b, path)),
        };
        self.emit_barrier(b, Builtin::WorkgroupBarrier);
        value
    }
}
