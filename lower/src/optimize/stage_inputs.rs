//! Shorter forms of the loads of user-defined inputs, whose values never change.

use super::peephole::Peephole;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, FunctionId, Global, GlobalId, Id, InstId, Io, Op, Scalar, Stage, TypeId, Value,
};

impl Peephole<'_> {
    /// The variable and its location, if `value` is the load of an input and has no other use.
    #[inline]
    fn find_loaded_input(&self, value: Value) -> Option<(GlobalId, u32)> {
        self.get_single_use(value)?;
        let (Op::Load, &[pointer]) = self.b.get_definition(value)? else { return None };
        let global = pointer.as_global()?;
        match self.b.module.globals[global] {
            Global {
                space: AddressSpace::Input, io: Some(Io::Location { location, .. }), ..
            } => Some((global, location)),
            _ => None,
        }
    }

    /// Replaces the `store` of an input to `output` by a copy.
    #[inline]
    pub(super) fn copy_input_to_output(&mut self, store: InstId, output: GlobalId) {
        let value = self.b.module.code.operands(store)[1];
        if let Some((input, _)) = self.find_loaded_input(value) {
            self.remove_use(value);
            self.replace_inst(store, Op::CopyMemory, TypeId::VOID, &[output.into(), input.into()]);
        }
    }

    /// Replaces the vertex inputs that are only the columns of the matrix `construct` by one input.
    /// It reads the same attributes (Vulkan: Attribute Location and Component Assignment).
    #[inline(never)]
    pub(super) fn merge_column_inputs(&mut self, construct: InstId, function: FunctionId) {
        let module = &self.b.module;
        let (ty, columns) = (module.code[construct].ty, module.code.operands(construct));
        let inputs: SmallVec<[_; 4]> =
            columns.iter().map_while(|&column| self.find_loaded_input(column)).collect();
        // A column of another width may need a capability or two locations.
        if ty.scalar() != Some(Scalar::F32)
            || inputs.len() != columns.len()
            || !inputs.windows(2).all(|pair| pair[0].1.checked_add(1) == Some(pair[1].1))
        {
            return;
        }
        // Entry points are declared in order, so their functions are sorted.
        let entry = module.entry_points.binary_search_by_key(&function, |entry| entry.function);
        if !entry.is_ok_and(|index| module.entry_points[index].stage == Stage::Vertex) {
            return;
        }
        // Lowering loads each input once, so the variables of the other columns become unused.
        let matrix = inputs[0].0;
        for (index, &(input, _)) in inputs.iter().enumerate() {
            self.remove_use(self.b.module.code.operands(construct)[index]);
            if input != matrix {
                self.globals[input.index()].members = 0;
            }
        }
        self.b.module.globals[matrix].ty = ty;
        self.replace_inst(construct, Op::Load, ty, &[matrix.into()]);
    }
}
