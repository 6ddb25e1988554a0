//! Type-directed random generation of programs that obey the alias and uniformity rules.
//!
//! Loops nearly always terminate and floats nearly always stay exact. The interpreter detects the
//! programs in which they do not, and those are discarded.

mod access;
mod buffer_views;
mod copies;
mod declarations;
mod driver_bugs;
mod expressions;
mod floats;
mod guards;
mod loops;
mod observations;
mod preload;
mod side_effects;
mod statements;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;

use fastrand::Rng;
pub use preload::preload_buffers;

use crate::ast::{
    Dialect, Expression, FunctionId, Program, Scalar, Type, Variable, VariableId, VariableKind,
};
use crate::interpreter::{Inputs, encode_buffer};

/// The initial contents of buffer padding, which no store may change.
const PADDING_PATTERN: u32 = 0xdead_beef;

/// The variables that every program has, in declaration order.
#[derive(Clone, Copy)]
enum ReservedGlobal {
    /// A uniform buffer that holds zero, which the compiler cannot fold.
    Zero,
    /// A hash of the observed values.
    Checksum,
    /// The storage buffer that receives the checksum at the end.
    Output,
}

impl ReservedGlobal {
    const COUNT: usize = Self::Output as usize + 1;
}

pub fn generate_program(rng: &mut Rng, dialect: Dialect) -> Program {
    let mut generator = Generator::new(rng.fork());
    generator.program.dialect = dialect;
    generator.generate_module();
    generator.program
}

pub fn generate_inputs(rng: &mut Rng, program: &Program) -> Inputs {
    let generate_contents = |buffer: &Variable| {
        let is_zero = [VariableId(ReservedGlobal::Zero as usize), driver_bugs::LOOP_ZERO_ID]
            .contains(&buffer.id);
        let scalars = buffer.ty.compute_layout().into_iter().map(|(_, scalar)| scalar);
        let value: Vec<_> = scalars
            .map(|scalar| if is_zero { 0 } else { generate_scalar_bits(rng, scalar) })
            .collect();
        (buffer.id, encode_buffer(&buffer.ty, &value, PADDING_PATTERN))
    };
    program.iter_buffers().map(generate_contents).collect()
}

/// Mostly small, so that comparisons have both results and indices fall on both sides of a bound.
fn generate_scalar_bits(rng: &mut Rng, scalar: Scalar) -> u64 {
    let width = u64::from(scalar.bit_width());
    let sign_bit = 1 << (width - 1);
    let boundary_values =
        [!0, !0, !1, sign_bit, sign_bit, sign_bit - 1, width - 1, width, width + 1, 255];
    scalar.truncate_bits(match (scalar, rng.u8(..10)) {
        (Scalar::Bool, _) => rng.u32(..2).into(),
        (Scalar::F32, ..5) => f32::from(rng.i8(-4..=4)).to_bits().into(),
        (Scalar::F32, _) => (f32::from(rng.i8(-14..=14)) / 4.0).to_bits().into(),
        (_, 0) if scalar.is_signed_integer() => rng.i32(-4..=4) as u64,
        (_, ..6) => rng.u32(..6).into(),
        (_, ..8) => boundary_values[rng.usize(..boundary_values.len())],
        (Scalar::I64 | Scalar::U64, _) => rng.u64(..) >> rng.choice([0, 0, 30, 32]).unwrap_or(0),
        _ => (rng.u32(..) >> rng.choice([0, 0, 16, 27]).unwrap_or(0)).into(),
    })
}

struct Generator {
    rng: Rng,
    program: Program,
    /// The few types that most declarations use, so that operands of those types are available.
    type_pool: Vec<Type>,
    variable_count: usize,
    function_count: usize,
    /// For each of `program.functions`, the module-scope variables that it statically accesses.
    accessed_globals: Vec<BTreeSet<VariableId>>,
    called_functions: Vec<FunctionId>,
    mutator_count: usize,
    loop_zero_use_count: u32,
    context: FunctionContext,
}

/// The state for the function, or the module scope, that is being generated.
#[derive(Default)]
struct FunctionContext {
    /// The declarations in scope, including shadowed ones.
    scope: Vec<ScopeEntry>,
    /// The index in `scope` of the innermost block's first declaration. 0 disables shadowing.
    block_start: usize,
    /// The variables that the function or its callees reference.
    referenced_variables: BTreeSet<VariableId>,
    previous_expressions: Vec<Expression>,
    remaining_statements: usize,
    expression_level: ExpressionLevel,
}

#[derive(Clone)]
struct ScopeEntry {
    variable: Rc<Variable>,
    /// The root identifier, for alias analysis.
    root: VariableId,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Ordinary,
    /// Never shadowed, and rarely written in the loop's body.
    InductionVariable,
    /// A module-scope variable that the current function must not reference.
    Hidden,
}

/// What an expression may contain. Each level includes the previous ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum ExpressionLevel {
    Constants,
    Overrides,
    Variables,
    #[default]
    Calls,
}

impl From<&VariableKind> for ExpressionLevel {
    fn from(kind: &VariableKind) -> Self {
        match kind {
            VariableKind::Const(_) => Self::Constants,
            VariableKind::Override { .. } => Self::Overrides,
            VariableKind::Let
            | VariableKind::Pointer(_)
            | VariableKind::Var(_)
            | VariableKind::RuntimeArray
            | VariableKind::OpaqueBuffer { .. } => Self::Variables,
        }
    }
}

impl Generator {
    fn new(rng: Rng) -> Self {
        Self {
            rng,
            program: Program::default(),
            type_pool: Vec::new(),
            variable_count: 0,
            function_count: 0,
            accessed_globals: Vec::new(),
            called_functions: Vec::new(),
            mutator_count: 0,
            loop_zero_use_count: 0,
            context: FunctionContext::default(),
        }
    }

    /// Returns true with a probability of `percent`.
    fn sample_bool(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn choose_from<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn with_max_level<T>(
        &mut self,
        level: ExpressionLevel,
        generate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_level = self.context.expression_level;
        self.context.expression_level = outer_level.min(level);
        let result = generate(self);
        self.context.expression_level = outer_level;
        result
    }

    fn with_block_scope<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start =
            std::mem::replace(&mut self.context.block_start, self.context.scope.len());
        let result = generate(self);
        self.context.scope.truncate(self.context.block_start);
        self.context.block_start = outer_start;
        result
    }

    /// The entries that an expression can reference here and that satisfy `predicate`.
    fn find_visible(&self, predicate: impl Fn(&ScopeEntry) -> bool) -> Vec<ScopeEntry> {
        let FunctionContext { scope, expression_level, .. } = &self.context;
        let is_usable = |&(index, entry): &(usize, &ScopeEntry)| {
            entry.role != Role::Hidden
                && ExpressionLevel::from(&entry.variable.kind) <= *expression_level
                && predicate(entry)
                && scope[index + 1..].iter().all(|later| later.variable.name != entry.variable.name)
        };
        scope.iter().enumerate().filter(is_usable).map(|(_, entry)| entry.clone()).collect()
    }

    /// One result of [`Self::find_visible`], biased toward recent declarations.
    fn choose_visible(&mut self, predicate: impl Fn(&ScopeEntry) -> bool) -> Option<ScopeEntry> {
        let mut entries = self.find_visible(predicate);
        let last = entries.len().checked_sub(1)?;
        Some(entries.swap_remove(self.rng.usize(..=last).max(self.rng.usize(..=last))))
    }

    fn reference_variable(&mut self, variable: &Rc<Variable>) -> Expression {
        self.context.referenced_variables.insert(variable.id);
        Expression::from_variable(variable)
    }

    fn reference_reserved(&self, global: ReservedGlobal) -> Expression {
        Expression::from_variable(&self.program.globals[global as usize].variable)
    }

    /// Adds a variable to the scope. It may shadow one from an outer block.
    fn add_variable(&mut self, ty: &Type, kind: VariableKind, role: Role) -> Rc<Variable> {
        let id = VariableId(self.variable_count);
        self.variable_count += 1;
        let mut name = format!("v{}", id.0);
        if self.context.block_start > 0 && role == Role::Ordinary && self.sample_bool(15) {
            let (outer_entries, inner_entries) =
                self.context.scope.split_at(self.context.block_start);
            let outer_name = &outer_entries[self.rng.usize(..outer_entries.len())].variable.name;
            let has_same_name = |entry: &&ScopeEntry| entry.variable.name == *outer_name;
            if outer_entries.iter().filter(has_same_name).all(|entry| entry.role == Role::Ordinary)
                && inner_entries.iter().find(has_same_name).is_none()
            {
                name.clone_from(outer_name);
            }
        }
        let variable = Rc::new(Variable { id, name, ty: ty.clone(), kind });
        self.context.scope.push(ScopeEntry { variable: variable.clone(), root: id, role });
        variable
    }
}
