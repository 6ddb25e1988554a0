//! Reflects module-scope constants. The IR shares equal values and stores a zero value in constant
//! space, so their expansion has a size limit.

use super::build::Reflector;
use super::{Constant, ConstantValue};
use wgslc_ir::{self as ir, ConstId, DeclaredValue, Id, ScalarValue, TypeId, limits};

impl Reflector<'_> {
    pub(super) fn reflect_constants(&self) -> Vec<Constant> {
        let module = self.module;
        if module.declared_constants.is_empty() {
            return Vec::new();
        }
        let mut declarations = module.declared_constants.clone();
        declarations.sort_by_key(|declaration| declaration.span);
        let costs = compute_expansion_costs(module);
        let mut fuel = limits::MAX_REFLECTED_CONSTANT_NODES;
        let reflect_constant = |declaration: &ir::DeclaredConstant| {
            let ty = self.reflect_type(declaration.ty)?;
            let value = match declaration.value {
                DeclaredValue::Scalar(value) => convert_scalar(value),
                // The size of a vector or a matrix is bounded.
                DeclaredValue::Composite(id) if declaration.ty.scalar().is_some() => {
                    expand_value(module, declaration.ty, Some(id))
                }
                DeclaredValue::Composite(id) => {
                    fuel.checked_sub(costs[declaration.ty.index()]).and_then(|remaining| {
                        fuel = remaining;
                        expand_value(module, declaration.ty, Some(id))
                    })
                }
            };
            Some(Constant { name: self.get_name(declaration.name), ty, value })
        };
        declarations.iter().filter_map(reflect_constant).collect()
    }
}

/// For each type, the node count of a value. Host types repeat the names and the padding of a
/// structure in each value, so those count too.
fn compute_expansion_costs(module: &ir::Module) -> Vec<usize> {
    const BYTES_PER_NODE: usize = 16;
    let ir::Module { types, names, .. } = module;
    let mut costs: Vec<usize> = Vec::with_capacity(types.type_count());
    // A type's elements and members have lower ids than it has.
    for ty in (0..types.type_count()).map(TypeId::from_index) {
        let cost = match types.get(ty) {
            ir::Type::Array { element, .. } => {
                costs[element.index()].saturating_mul(types.element_count(ty).unwrap_or(0) as usize)
            }
            ir::Type::Struct(_) => {
                let name_bytes = types.as_struct(ty).map_or(0, |decl| names[decl.name].len());
                let own_cost = (name_bytes + types.layout(ty).size as usize) / BYTES_PER_NODE;
                types.members(ty).iter().fold(own_cost, |sum, member| {
                    let name_cost = names[member.name].len() / BYTES_PER_NODE;
                    sum.saturating_add(costs[member.ty.index()]).saturating_add(name_cost)
                })
            }
            ir::Type::Matrix { columns, rows, .. } => (columns * (rows + 1)) as usize,
            _ => types.element_count(ty).unwrap_or(0) as usize,
        };
        costs.push(cost.saturating_add(1));
    }
    costs
}

/// Expands the constant `id`, or the zero value for `None`. The recursion depth is that of `ty`.
fn expand_value(module: &ir::Module, ty: TypeId, id: Option<ConstId>) -> Option<ConstantValue> {
    let elements = match id.map_or(ir::Constant::Zero, |id| module.constants.get(id)) {
        ir::Constant::Scalar(value) => return convert_scalar(value),
        ir::Constant::Zero if ty.is_scalar() => {
            return convert_scalar(ScalarValue::from_bits(ty.scalar()?, 0));
        }
        ir::Constant::Zero => &[],
        ir::Constant::Composite(elements) => elements,
    };
    let expanded = (0..module.types.element_count(ty)?).map(|index| {
        let element = elements.get(index as usize).copied();
        expand_value(module, module.types.element_type(ty, index), element)
    });
    expanded.collect::<Option<_>>().map(ConstantValue::Composite)
}

/// Returns `None` for a float that is not finite, which JSON cannot represent.
fn convert_scalar(value: ScalarValue) -> Option<ConstantValue> {
    match (value, value.as_float()) {
        (ScalarValue::Bool(value), _) => Some(ConstantValue::Bool(value)),
        (ScalarValue::U64(value), _) if i64::try_from(value).is_err() => {
            Some(ConstantValue::Uint(value))
        }
        (_, Some(float)) => float.is_finite().then_some(ConstantValue::Float(float)),
        (_, None) => value.as_integer().map(ConstantValue::Int),
    }
}
