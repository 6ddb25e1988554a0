//! Size estimation for reflection data. Reflection repeats a type or a name at each use, so its
//! size is not linear in the size of the source.

use crate::{AddressSpace, GlobalId, Id, Module, Name, Span, StaticUse, Type, TypeId, limits};
use std::collections::BinaryHeap;

// Bytes for each kind of item, apart from its name and type: about what it takes in compact JSON.
const TYPE_NODE_BYTES: usize = 64;
const MEMBER_BYTES: usize = 64;
const VARIABLE_BYTES: usize = 192;
const OVERRIDE_NAME_BYTES: usize = 24;

impl Module {
    /// The structures that variables share with the host or with another stage, and then the other
    /// declared ones and those of constants. Each follows the structures that it contains.
    pub fn collect_reflected_structs(&self) -> Vec<TypeId> {
        let shared = (self.globals.as_slice().iter())
            .filter(|global| global.space.is_host_shareable() || global.space.is_payload());
        let mut structs = self.collect_contained_structs(shared.map(|global| global.ty));
        let first_interned = TypeId::INVALID.index() + 1;
        let declared =
            (first_interned..self.types.type_count()).map(TypeId::from_index).filter(|&ty| {
                self.types
                    .as_struct(ty)
                    .is_some_and(|declaration| declaration.predeclared.is_none())
            });
        let roots = declared.chain(self.declared_constants.iter().map(|constant| constant.ty));
        let mut others = self.collect_contained_structs(roots);
        others.retain(|ty| structs.binary_search(ty).is_err());
        structs.append(&mut others);
        structs
    }

    /// The structures within the types `roots`, in order of id.
    fn collect_contained_structs(&self, roots: impl Iterator<Item = TypeId>) -> Vec<TypeId> {
        let may_contain_struct = |ty: &TypeId| ty.scalar().is_none();
        let mut worklist: BinaryHeap<_> = roots.filter(may_contain_struct).collect();
        let (mut structs, mut previous) = (Vec::new(), None);
        // A type's elements and members have lower ids than it has, so duplicates are consecutive.
        while let Some(ty) = worklist.pop() {
            if previous.replace(ty) == Some(ty) {
                continue;
            }
            if let Type::Array { element, .. } | Type::BindingArray { element, .. } =
                self.types.get(ty)
            {
                worklist.push(element);
            } else if self.types.as_struct(ty).is_some() {
                let members = self.types.members(ty).iter();
                worklist.extend(members.map(|member| member.ty).filter(may_contain_struct));
                structs.push(ty);
            }
        }
        structs.reverse();
        structs
    }
}

/// Checks [`limits::MAX_REFLECTION_BYTES`]. The error is the declaration that exceeds the limit.
#[inline]
pub fn check_reflection_size(module: &Module) -> Result<(), Span> {
    if estimate_max_size(module) <= limits::MAX_REFLECTION_BYTES {
        Ok(())
    } else {
        count_reflection_size(module)
    }
}

#[cold]
fn count_reflection_size(module: &Module) -> Result<(), Span> {
    let mut counter = SizeCounter { module, byte_count: 0 };
    for ty in module.collect_reflected_structs() {
        for member in module.types.members(ty) {
            counter.add_item(MEMBER_BYTES, member.name, Some(member.ty), member.span)?;
        }
    }
    for constant in &module.declared_constants {
        counter.add_item(MEMBER_BYTES, constant.name, Some(constant.ty), constant.span)?;
    }
    for (id, global) in module.globals.iter() {
        counter.add_global(id, global.span)?;
    }
    let mut uses = StaticUse::default();
    for entry_point in &module.entry_points {
        let function = &module.functions[entry_point.function];
        let parameter_types = module.parameters(entry_point.function).map(|id| module.code[id].ty);
        let mesh_variable = entry_point.attributes.mesh.and_then(|mesh| mesh.variable);
        let mesh_members =
            mesh_variable.map_or(&[][..], |id| module.types.members(module.globals[id].ty));
        let mesh_types = mesh_members.iter().map(|array| module.types.element_type(array.ty, 0));
        for ty in parameter_types.chain([function.return_type]).chain(mesh_types) {
            for member in module.types.members(ty) {
                counter.add_item(VARIABLE_BYTES, member.name, Some(member.ty), function.span)?;
            }
        }
        uses.collect(module, entry_point.function);
        for id in uses.globals() {
            counter.add_global(id, function.span)?;
        }
        for id in uses.overrides() {
            let name = module.overrides[id].name;
            counter.add_item(OVERRIDE_NAME_BYTES, name, None, function.span)?;
        }
    }
    Ok(())
}

/// A constant-time upper bound, which lets a typical shader skip the exact count.
fn estimate_max_size(module: &Module) -> usize {
    // An item has its own name, and that of at most one structure.
    let max_item_bytes = VARIABLE_BYTES
        + TYPE_NODE_BYTES * (usize::from(limits::MAX_TYPE_DEPTH) + 1)
        + 2 * module.names.max_length();
    // One structure may be both an input and the output of an entry point.
    let item_count =
        2 * module.types.member_count() + module.globals.len() + module.overrides.len();
    let repeated_count = item_count.saturating_mul(module.entry_points.len() + 1);
    max_item_bytes.saturating_mul(repeated_count.saturating_add(module.declared_constants.len()))
}

struct SizeCounter<'a> {
    module: &'a Module,
    byte_count: usize,
}

impl SizeCounter<'_> {
    fn add_global(&mut self, id: GlobalId, span: Span) -> Result<(), Span> {
        let global = &self.module.globals[id];
        if global.binding.is_none()
            && global.space != AddressSpace::Immediate
            && !global.space.is_payload()
        {
            return Ok(());
        }
        self.add_item(VARIABLE_BYTES, global.name, Some(global.ty), span)
    }

    fn add_item(
        &mut self,
        fixed_bytes: usize,
        name: Name,
        ty: Option<TypeId>,
        span: Span,
    ) -> Result<(), Span> {
        let Module { names, types, .. } = self.module;
        self.byte_count += fixed_bytes + names[name].len();
        let get_element = |&ty: &TypeId| match types.get(ty) {
            Type::Array { element, .. } | Type::BindingArray { element, .. } => Some(element),
            _ => None,
        };
        for ty in std::iter::successors(ty, get_element) {
            let name_bytes =
                types.as_struct(ty).map_or(0, |declaration| names[declaration.name].len());
            self.byte_count += TYPE_NODE_BYTES + name_bytes;
        }
        if self.byte_count > limits::MAX_REFLECTION_BYTES { Err(span) } else { Ok(()) }
    }
}
