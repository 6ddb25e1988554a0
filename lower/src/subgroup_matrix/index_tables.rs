//! Workgroup arrays of the components 0, 1, 2 and so on. SPIR-V does not say which components of a
//! matrix an invocation has, but a load of such a table with a stride of 0 gives each its column, if
//! row-major, or its row.

use crate::builder::{Builder, create_global};
use crate::function::FunctionLowering;
use crate::{Options, Workgroup};
use wgslc_ir::{
    AddressSpace, ArraySize, Builtin, Diagnostic, FunctionId, Inst, LayoutVariant, LazyBTreeMap,
    LazyVec, MatrixComponent, Op, Operands, Scalar, Span, Stage, SubgroupMatrix, Type, TypeId,
    Value,
};

/// The number of indices that every component type represents exactly.
const MAX_TABLE_LENGTH: u32 = 256;

#[derive(Default)]
pub struct IndexTables {
    /// The array of words for each component type and length.
    variables: LazyBTreeMap<(MatrixComponent, u32), Value>,
    /// The size of all tables, as `maxComputeWorkgroupStorageSize` counts it.
    total_bytes: u64,
    /// The workgroup memory that every entry point in `entry_points` has left, if it is limited.
    available_bytes: Option<u64>,
    /// The lowered entry points that have matrix operations.
    entry_points: LazyVec<FunctionId>,
}

impl IndexTables {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// Starts the entry point `function` with a `Nop`, for a call that initializes the tables. They
    /// are known only after its callees are lowered.
    #[cold]
    pub fn reserve_initialization(
        &mut self,
        b: &mut Builder,
        options: &Options,
        (function, stage): (FunctionId, Stage),
        workgroup: Option<Workgroup>,
    ) {
        let limits = options.workgroup_limits.filter(|_| stage == Stage::Compute);
        let available_bytes = workgroup.map_or(Some(0), |workgroup| {
            Some(u64::from(limits?.storage_bytes).saturating_sub(workgroup.storage_bytes?))
        });
        self.available_bytes = self.available_bytes.into_iter().chain(available_bytes).min();
        if workgroup.is_some() {
            self.entry_points.push(function);
            b.emit_void(Op::Nop, &[]);
        }
    }

    /// Returns the table for `matrix`, or else the reason that there can be none.
    pub(super) fn get_or_declare(
        &mut self,
        b: &mut Builder,
        matrix: SubgroupMatrix,
    ) -> Result<Value, String> {
        let size = matrix.component.size();
        let length = u32::from(matrix.rows.max(matrix.columns)).next_multiple_of(16 / size);
        if length > MAX_TABLE_LENGTH {
            return Err(format!("the matrix has more than {MAX_TABLE_LENGTH} rows or columns"));
        }
        let existing = self.variables.get(&(matrix.component, length)).copied();
        let bytes = self.total_bytes + existing.map_or((length * size).into(), |_| 0);
        if let Some(available) = self.available_bytes.filter(|&available| available < bytes) {
            return Err(format!(
                "it needs {bytes} bytes of workgroup memory, and {available} are available"
            ));
        }
        self.total_bytes = bytes;
        Ok(*self.variables.entry((matrix.component, length)).or_insert_with(|| {
            let element = b.module.types.intern(Type::Atomic(Scalar::U32));
            let ty = b.module.types.intern(Type::Array {
                element,
                count: ArraySize::Fixed(length * size / 4),
                layout_variant: LayoutVariant::Implicit,
            });
            let global = create_global(b.add_name("matrix_indices"), AddressSpace::Workgroup, ty);
            b.module.globals.push(global).into()
        }))
    }

    /// Atomic stores let one invocation of every subgroup write the same words without a race.
    fn emit_initialization(&self, b: &mut Builder) {
        let is_elected = b.emit_impure(Op::Builtin(Builtin::SubgroupElect), TypeId::BOOL, &[]);
        b.emit_if(is_elected, |b| {
            for (&(component, length), &table) in self.variables.iter() {
                let (size, packing) = (component.size(), 4 / component.size());
                for word_index in 0..length / packing {
                    let word = (0..packing)
                        .map(|i| {
                            encode_index(component, word_index * packing + i) << (8 * size * i)
                        })
                        .sum();
                    let operands = [emit_word_pointer(b, table, word_index), b.intern_u32(word)];
                    b.emit_void(Op::Builtin(Builtin::AtomicStore), &operands);
                }
            }
        });
        b.emit_void(Op::Builtin(Builtin::WorkgroupBarrier), &[]);
        b.emit_terminator(Op::Return, &[]);
    }
}

/// Makes the entry points initialize the tables, and adds those to `workgroups`.
#[cold]
pub fn initialize_index_tables(
    lowering: &mut FunctionLowering,
    workgroups: &mut [Option<Workgroup>],
) -> Result<(), Diagnostic> {
    let tables = std::mem::take(&mut lowering.index_tables);
    let name = lowering.b.add_name("initialize_matrix_indices");
    let callee = lowering.b.declare_function(name, Span::NONE, TypeId::VOID);
    lowering.define_function(callee, |lowering| tables.emit_initialization(&mut lowering.b))?;
    let module = &mut lowering.b.module;
    for (entry, workgroup) in module.entry_points.iter().zip(workgroups) {
        if tables.entry_points.binary_search(&entry.function).is_err() {
            continue;
        }
        let mut body = module.functions[entry.function].body.ids();
        let call = body.find(|&id| module.code[id].op == Op::Nop).expect("the call is reserved");
        let inst = &mut module.code.insts[call];
        *inst = Inst { op: Op::Call(callee), ty: TypeId::VOID, operands: Operands::EMPTY, ..*inst };
        if let Some(Workgroup { storage_bytes: Some(bytes), .. }) = workgroup {
            *bytes += tables.total_bytes;
        }
    }
    Ok(())
}

pub(super) fn emit_word_pointer(b: &mut Builder, table: Value, index: u32) -> Value {
    let element = b.module.types.intern(Type::Atomic(Scalar::U32));
    let (ty, index) = (b.type_of(table).with_pointee(element), b.intern_u32(index));
    b.emit_impure(Op::AccessChain, ty, &[table, index])
}

/// The bits of the `component` whose value is `index`. An `i8` wraps.
fn encode_index(component: MatrixComponent, index: u32) -> u32 {
    use MatrixComponent::{F16, F32, I8, I32, U8, U32};
    let float_bits = (index as f32).to_bits();
    match component {
        F32 => float_bits,
        // The exponent biases differ by 112, and the significands by 13 bits.
        F16 => float_bits.saturating_sub(112 << 23) >> 13,
        U32 | I32 | U8 | I8 => index,
    }
}
