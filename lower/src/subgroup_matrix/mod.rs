//! Lowering of subgroup matrix operations. Each is tangled, so none is reused or speculated.

mod alignment;
mod bounds;
mod componentwise;
mod index_tables;

pub use alignment::Progression;
pub use index_tables::{IndexTables, initialize_index_tables};

use crate::Safety;
use crate::builder::{Builder, get_bool};
use crate::memory::{ElementRange, Memory, PathId, WriteTarget};
use alignment::Alignment;
use bounds::Footprint;
use componentwise::ComponentwiseAccess;
use wgslc_ir::{
    Builtin, Diagnostic, LazyBTreeMap, Majorness, MatrixOp, Op, Severity, SubgroupMatrix, TypeId,
    Value,
};

/// Lowers an operation whose `operands` are all values.
pub fn lower_matrix_arithmetic(
    b: &mut Builder,
    op: MatrixOp,
    ty: TypeId,
    operands: &[Value],
) -> Value {
    let inst = Op::SubgroupMatrix(op);
    match (op, operands) {
        (MatrixOp::Splat, &[scalar]) => {
            let scalar = clamp_to_component(b, scalar, ty);
            b.emit_impure(inst, ty, &[scalar])
        }
        (MatrixOp::Scale, &[matrix, scalar]) => {
            let scalar = clamp_to_component(b, scalar, ty);
            b.emit_impure(inst, ty, &[matrix, scalar])
        }
        _ => b.emit_impure(inst, ty, operands),
    }
}

fn clamp_to_component(b: &mut Builder, scalar: Value, matrix_ty: TypeId) -> Value {
    let matrix = b.module.types.as_subgroup_matrix(matrix_ty).expect("the result is a matrix");
    let Some(range) = matrix.component.clamp_range() else { return scalar };
    let (min, max) = range.into_inner();
    if min == 0 || b.is_non_negative(scalar) {
        return b.emit_min_imm(scalar, max as u32);
    }
    let [min, max] = [min, max].map(|bound| b.intern_splat(b.type_of(scalar), bound));
    b.emit_builtin(Builtin::Clamp, &[scalar, min, max])
}

/// The operands that a load and a store have in common.
#[derive(Clone, Copy)]
pub struct MatrixAccess {
    pub matrix_ty: TypeId,
    pub majorness: Majorness,
    /// An array, or the first element to access.
    pub path: PathId,
    pub offset: Value,
    pub stride: Value,
}

/// The diagnostics of loads and stores, which depend on the arguments of each call.
#[derive(Default)]
pub struct MatrixDiagnostics {
    pub error: Option<Diagnostic>,
    /// Keyed by source offset, since a function may be lowered several times.
    pub warnings: LazyBTreeMap<u32, Diagnostic>,
}

pub struct MatrixLowering<'a> {
    pub b: &'a mut Builder,
    pub memory: &'a mut Memory,
    pub diagnostics: &'a mut MatrixDiagnostics,
    pub index_tables: &'a mut IndexTables,
    pub progressions: Vec<Progression>,
    pub safety: Safety,
}

// The offset and the stride are subgroup-uniform, so a branch on their bounds check is too.
// `robustBufferAccess2` does not cover these instructions (Vulkan: cooperativeMatrixRobustBufferAccess).
impl MatrixLowering<'_> {
    /// A load that is out of bounds gives zero, or a matrix from within the array.
    pub fn lower_load(&mut self, access: MatrixAccess) -> Value {
        let MatrixAccess { matrix_ty, majorness, stride, .. } = access;
        let zero = self.b.intern_zero(matrix_ty);
        let Some((mut range, footprint)) = self.resolve_access(access) else { return zero };
        let mut is_in_bounds = get_bool(true);
        if self.safety.index_bounds {
            let length = self.memory.emit_range_length(self.b, range);
            range.offset = footprint.strip_index_clamp(self.b, range.offset, length);
            // A clamp keeps the inner loop of a matrix multiplication in one block.
            match footprint.get_aligned_max_offset(self.b, stride, length) {
                Some(max_offset) => range.offset = self.b.emit_min_imm(range.offset, max_offset),
                None => {
                    is_in_bounds =
                        footprint.emit_bounds_check(self.b, range.offset, stride, length);
                }
            }
        }
        if self.b.as_bool(is_in_bounds) == Some(false) {
            return zero;
        }
        let (is_aligned, fallback) = self.emit_alignment_check(access, range, footprint);
        let memory = &mut *self.memory;
        let [matrix] = self.b.emit_conditional(is_in_bounds, [matrix_ty], |b| {
            let matrix = emit_branches(b, is_aligned, |b, is_aligned| {
                if !is_aligned {
                    return Some(fallback.map_or(zero, |access| access.emit_load(b, memory)));
                }
                let operands = memory.emit_range_pointer(b, range, stride);
                Some(b.emit_impure(
                    Op::SubgroupMatrix(MatrixOp::Load(majorness)),
                    matrix_ty,
                    &operands,
                ))
            });
            [matrix.unwrap_or(zero)]
        });
        matrix
    }

    /// A store that is out of bounds, or whose rows or columns overlap, writes nothing.
    pub fn lower_store(&mut self, access: MatrixAccess, matrix: Value) {
        let MatrixAccess { majorness, stride, path, .. } = access;
        let Some((mut range, footprint)) = self.resolve_access(access) else { return };
        let mut is_valid = get_bool(true);
        if self.safety.index_bounds {
            let length = self.memory.emit_range_length(self.b, range);
            range.offset = footprint.strip_index_clamp(self.b, range.offset, length);
            is_valid = footprint.emit_store_check(self.b, range.offset, stride, length);
        }
        if self.b.as_bool(is_valid) == Some(false) {
            return;
        }
        let (is_aligned, fallback) = self.emit_alignment_check(access, range, footprint);
        self.memory.emit_write(self.b, WriteTarget::Path(path), |memory, b| {
            b.emit_if(is_valid, |b| {
                emit_branches(b, is_aligned, |b, is_aligned| {
                    if is_aligned {
                        let [pointer, stride] = memory.emit_range_pointer(b, range, stride);
                        let store = Op::SubgroupMatrix(MatrixOp::Store(majorness));
                        b.emit_void(store, &[pointer, stride, matrix]);
                    } else if let Some(access) = fallback {
                        access.emit_store(b, memory, matrix);
                    }
                    None
                });
            });
            None
        });
    }

    /// Whether `access` is aligned, and unless that is provable, the access that replaces it if not.
    fn emit_alignment_check(
        &mut self,
        access: MatrixAccess,
        range: ElementRange,
        footprint: Footprint,
    ) -> (Value, Option<ComponentwiseAccess>) {
        let MatrixAccess { matrix_ty, majorness, stride, .. } = access;
        let base = self.memory.emit_base_offset(self.b, range, footprint.alignment);
        let alignment =
            Alignment { bytes: footprint.alignment, element_stride: range.element_stride, base };
        let is_aligned = alignment.emit_check(self.b, &self.progressions, range.offset, stride);
        if self.b.as_bool(is_aligned) == Some(true) {
            return (is_aligned, None);
        }
        let matrix = self.b.module.types.as_subgroup_matrix(matrix_ty);
        let matrix @ SubgroupMatrix { component, .. } =
            matrix.expect("the accessed value is a matrix");
        let table = self.index_tables.get_or_declare(self.b, matrix);
        let fallback =
            table.map_err(|reason| self.report_missing_table(reason)).ok().map(|table| {
                ComponentwiseAccess { matrix_ty, component, majorness, range, stride, table }
            });
        (is_aligned, fallback)
    }

    fn resolve_access(&mut self, access: MatrixAccess) -> Option<(ElementRange, Footprint)> {
        let Some(range) = self.memory.resolve_range(self.b, access.path, access.offset) else {
            self.report_non_element();
            return None;
        };
        let matrix = self.b.module.types.as_subgroup_matrix(access.matrix_ty);
        let matrix = matrix.expect("the accessed value is a matrix");
        let mut footprint = Footprint::new(matrix, access.majorness, range.element_stride);
        footprint.alignment = footprint.alignment.max(self.memory.get_pointer_alignment(range));
        let stride = self.b.as_u32(access.stride);
        let byte_stride = stride.map(|stride| u64::from(stride) * u64::from(range.element_stride));
        let byte_offset = self.memory.get_constant_byte_offset(self.b, range);
        for (name, bytes) in [("stride", byte_stride), ("offset", byte_offset)] {
            if let Some(bytes) = bytes.filter(|&bytes| !footprint.is_aligned(bytes)) {
                self.report_misalignment(name, bytes, footprint.alignment);
            }
        }
        Some((range, footprint))
    }

    #[cold]
    fn report_non_element(&mut self) {
        let message = "the pointer of a matrix load or store must point to an element of an array";
        self.diagnostics.error.get_or_insert_with(|| Diagnostic::error(self.b.span, message));
    }

    #[cold]
    fn report_missing_table(&mut self, reason: String) {
        let message = "this matrix access is treated as out of bounds if it is misaligned";
        let warning = Diagnostic::new(Severity::Warning, self.b.span, message)
            .with_note(format!("it cannot be copied by component: {reason}"));
        self.diagnostics.warnings.insert(self.b.span.start, warning);
    }

    #[cold]
    fn report_misalignment(&mut self, name: &str, bytes: u64, alignment: u32) {
        let span = self.b.span;
        self.diagnostics.warnings.entry(span.start).or_insert_with(|| {
            let message =
                format!("the matrix {name} of {bytes} bytes is not a multiple of {alignment}");
            Diagnostic::new(Severity::Warning, span, message).with_note(
                "Vulkan has no misaligned access, so the matrix is copied by component, which is slower \
                 (VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986)",
            )
        });
    }
}

/// Calls `emit_branch` for each value that `condition` can have, and merges its results, if any.
fn emit_branches(
    b: &mut Builder,
    condition: Value,
    mut emit_branch: impl FnMut(&mut Builder, bool) -> Option<Value>,
) -> Option<Value> {
    if let Some(constant) = b.as_bool(condition) {
        return emit_branch(b, constant);
    }
    let mut emit_block = |b: &mut Builder, condition| {
        emit_branch(b, condition).inspect(|&result| _ = b.emit_terminator(Op::Yield, &[result]))
    };
    b.begin_if(condition);
    emit_block(b, true);
    b.begin_else();
    let result = emit_block(b, false);
    b.end_construct();
    result.map(|result| b.emit_impure(Op::Phi(0), b.type_of(result), &[]))
}
