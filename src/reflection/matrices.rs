//! Reflects subgroup matrices: one scan finds those of each declaration, for entry points to merge.

use super::{EntryPoint, MatrixComponent, MatrixConfiguration, MatrixRole, SubgroupMatrix};
use std::collections::{BTreeMap, BTreeSet};
use wgslc_ir::{self as ir, FunctionId, GlobalId, MatrixOp, Op, StaticUse, TypeFlags, TypeId};

#[derive(Default)]
struct FunctionMatrices {
    types: BTreeSet<SubgroupMatrix>,
    multiplications: BTreeSet<MatrixConfiguration>,
}

pub(super) struct MatrixAnalysis {
    functions: BTreeMap<FunctionId, FunctionMatrices>,
    globals: BTreeMap<GlobalId, BTreeSet<SubgroupMatrix>>,
}

impl MatrixAnalysis {
    pub(super) fn new(module: &ir::Module) -> Self {
        let mut scanner = Scanner { module, contained: BTreeMap::new() };
        let functions = module.functions.ids().map(|id| (id, scanner.scan_function(id))).collect();
        let globals = module.globals.iter().map(|(id, global)| {
            let mut matrices = BTreeSet::new();
            scanner.collect_matrices(global.ty, &mut matrices);
            (id, matrices)
        });
        Self { functions, globals: globals.collect() }
    }

    pub(super) fn add_matrices(&self, reflected: &mut EntryPoint, uses: &StaticUse) {
        let iter_functions = || uses.functions().map(|id| &self.functions[&id]);
        let in_globals = uses.globals().flat_map(|id| &self.globals[&id]);
        reflected.subgroup_matrices =
            list_distinct(iter_functions().flat_map(|function| &function.types).chain(in_globals));
        reflected.matrix_multiplications =
            list_distinct(iter_functions().flat_map(|function| &function.multiplications));
    }
}

fn list_distinct<'a, T: Copy + Ord + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut distinct = BTreeSet::new();
    distinct.extend(items.copied());
    distinct.into_iter().collect()
}

struct Scanner<'a> {
    module: &'a ir::Module,
    /// The matrices within each visited type, since structures can share their members' types.
    contained: BTreeMap<TypeId, BTreeSet<SubgroupMatrix>>,
}

impl Scanner<'_> {
    fn scan_function(&mut self, id: FunctionId) -> FunctionMatrices {
        let module = self.module;
        let mut matrices = FunctionMatrices::default();
        for inst_id in module.functions[id].body.ids() {
            let (inst, operands) = (&module.code[inst_id], module.code.operands(inst_id));
            // A constant operand has no instruction of its own.
            let operand_types = operands.iter().map(|&operand| module.type_of(operand));
            for ty in operand_types.chain([inst.ty]) {
                self.collect_matrices(ty.pointee(), &mut matrices.types);
            }
            if let Op::SubgroupMatrix(MatrixOp::MultiplyAccumulate) = inst.op {
                let [left, result] = [module.type_of(operands[0]), inst.ty].map(|ty| {
                    reflect_matrix(module.types.as_subgroup_matrix(ty).expect("the IR is typed"))
                });
                matrices.multiplications.insert(MatrixConfiguration::new(
                    left.component,
                    result.component,
                    [result.rows, result.columns, left.columns],
                ));
            }
        }
        matrices
    }

    /// The recursion depth is the depth of `ty`.
    fn collect_matrices(&mut self, ty: TypeId, matrices: &mut BTreeSet<SubgroupMatrix>) {
        let types = &self.module.types;
        if ty == TypeId::VOID || !types.flags(ty).contains(TypeFlags::SUBGROUP_MATRIX) {
            return;
        }
        if !self.contained.contains_key(&ty) {
            let mut contained =
                BTreeSet::from_iter(types.as_subgroup_matrix(ty).map(reflect_matrix));
            if let ir::Type::Array { element, .. } = types.get(ty) {
                self.collect_matrices(element, &mut contained);
            }
            for member in types.members(ty) {
                self.collect_matrices(member.ty, &mut contained);
            }
            self.contained.insert(ty, contained);
        }
        matrices.extend(&self.contained[&ty]);
    }
}

/// Returns the size of `ty`, with enough elements in its runtime-sized array for `matrix_bytes`.
// gpuweb proposals/subgroup-matrix.md: `MinStorageSize` constrains the minimum binding size.
pub(super) fn compute_min_size(types: &ir::Types, ty: TypeId, matrix_bytes: u32) -> u32 {
    let size = types.layout(ty).size;
    let (offset, array) = types.members(ty).last().map_or((0, ty), |last| (last.offset, last.ty));
    let ir::Type::Array { count: ir::ArraySize::Runtime, .. } = types.get(array) else {
        return size;
    };
    let array_bytes = matrix_bytes.checked_next_multiple_of(types.element_offset(array, 1));
    size.max(offset.saturating_add(array_bytes.unwrap_or(u32::MAX)))
}

fn reflect_matrix(matrix: ir::SubgroupMatrix) -> SubgroupMatrix {
    SubgroupMatrix {
        role: MatrixRole::from_ir(matrix.role),
        component: MatrixComponent::from_ir(matrix.component),
        rows: matrix.rows.into(),
        columns: matrix.columns.into(),
    }
}

impl MatrixConfiguration {
    /// Describes the multiplication of an `m` by `k` matrix with a `k` by `n` matrix.
    pub const fn new(
        component: MatrixComponent,
        result_component: MatrixComponent,
        [m, n, k]: [u32; 3],
    ) -> Self {
        Self { component, result_component, m, n, k }
    }
}
