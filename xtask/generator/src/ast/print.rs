//! Pretty-printing to WGSL. Where WGSL has two spellings, a property of the node selects one.

use std::fmt::{Display, Formatter, Result};

use super::{
    AddressSpace, BinaryOp, Declaration, Dialect, Expression, FRACTION_BITS, Function, FunctionId,
    Op, Program, Scalar, Statement, Type, Variable, VariableKind,
};

const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

fn join_with_commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.dialect == Dialect::Wgpu {
            writeln!(f, "enable wgpu_int16;")?;
        }
        for structure in &self.structs {
            let members =
                structure.members.iter().enumerate().map(|(index, ty)| format!("m{index}: {ty}"));
            writeln!(f, "struct {} {{ {} }}", structure.name, join_with_commas(members))?;
        }
        let mut bindings = 0..;
        for global in &self.globals {
            if global.variable.is_buffer() {
                write!(f, "@group(0) @binding({}) ", bindings.next().unwrap_or_default())?;
            }
            writeln!(f, "{global};")?;
        }
        self.functions.iter().try_for_each(|function| writeln!(f, "{function}"))
    }
}

fn get_space_and_access(space: AddressSpace) -> (&'static str, &'static str) {
    match space {
        AddressSpace::Function => ("function", ""),
        AddressSpace::Private => ("private", ""),
        AddressSpace::Workgroup => ("workgroup", ""),
        AddressSpace::Storage => ("storage", ", read_write"),
        AddressSpace::ReadOnlyStorage => ("storage", ""),
        AddressSpace::Uniform => ("uniform", ""),
    }
}

fn format_var(space: AddressSpace) -> String {
    let (space, access) = get_space_and_access(space);
    format!("var<{space}{access}>")
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Scalar(scalar) => f.write_str(&format!("{scalar:?}").to_lowercase()),
            Self::Vector(_, component_count) => {
                write!(f, "vec{component_count}<{}>", self.element_type(0))
            }
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}f"),
            Self::Array(element, count) => write!(f, "array<{element}, {count}>"),
            Self::Struct(structure) => f.write_str(&structure.name),
        }
    }
}

impl Display for FunctionId {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if *self == Self::MAIN { f.write_str("main") } else { write!(f, "fn{}", self.0) }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let parameters = self.parameters.iter().map(|parameter| {
            let Variable { name, ty, .. } = &**parameter;
            match parameter.address_space().map(get_space_and_access) {
                Some((space, access)) => format!("{name}: ptr<{space}, {ty}{access}>"),
                None => format!("{name}: {ty}"),
            }
        });
        if self.id == FunctionId::MAIN {
            f.write_str("@compute @workgroup_size(1) ")?;
        }
        write!(f, "fn {}({}) ", self.id, join_with_commas(parameters))?;
        if let Some(result) = &self.result {
            write!(f, "-> {result} ")?;
        }
        f.write_str(&wrap_in_braces(format_statements(&self.body)))
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Variable { name, ty, kind, .. } = &*self.variable;
        match kind {
            VariableKind::Const(_) => write!(f, "const {name}")?,
            VariableKind::Override { .. } => write!(f, "override {name}: {ty}")?,
            VariableKind::Let | VariableKind::Pointer(_) => write!(f, "let {name}")?,
            VariableKind::Var(AddressSpace::Function) => write!(f, "var {name}: {ty}")?,
            VariableKind::Var(space) => write!(f, "{} {name}: {ty}", format_var(*space))?,
            VariableKind::RuntimeArray => {
                write!(
                    f,
                    "{} {name}: array<{}>",
                    format_var(AddressSpace::Storage),
                    ty.element_type(0)
                )?;
            }
            VariableKind::OpaqueBuffer { space, is_sized } => {
                write!(f, "{} {name}: buffer", format_var(*space))?;
                if *is_sized {
                    write!(f, "<{}>", ty.size_in_bytes())?;
                }
            }
        }
        self.initializer.iter().try_for_each(|initializer| write!(f, " = {initializer}"))
    }
}

fn wrap_in_braces(lines: impl IntoIterator<Item = String>) -> String {
    let indented = lines.into_iter().map(|text| format!("  {}\n", text.replace('\n', "\n  ")));
    format!("{{\n{}}}", indented.collect::<String>())
}

fn format_statements(block: &[Statement]) -> impl Iterator<Item = String> {
    block.iter().map(|statement| {
        let text = statement.to_string();
        if text.ends_with('}') { text } else { text + ";" }
    })
}

/// Without its semicolon.
impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let format_block = |block| wrap_in_braces(format_statements(block));
        match self {
            Self::Declare(declaration) => declaration.fmt(f),
            Self::Assign(target, None, value) => write!(f, "{target} = {value}"),
            Self::Assign(target, Some(op), value) => match (op, &value.op, &target.ty) {
                (BinaryOp::Add | BinaryOp::Subtract, Op::Literal(1), Type::Scalar(scalar))
                    if scalar.is_integer() =>
                {
                    write!(f, "{target}{op}{op}")
                }
                _ => write!(f, "{target} {op}= {value}"),
            },
            Self::Call(callee, arguments) => write!(f, "{callee}({})", join_with_commas(arguments)),
            Self::Block(body) => f.write_str(&format_block(body)),
            Self::If(condition, then_block, else_block) => {
                write!(f, "if {condition} {}", format_block(then_block))?;
                match &else_block[..] {
                    [] => Ok(()),
                    [chained @ Self::If(..)] => write!(f, " else {chained}"),
                    _ => write!(f, " else {}", format_block(else_block)),
                }
            }
            Self::Switch(selector, clauses) => {
                let clauses = clauses.iter().map(|clause| {
                    let selectors = clause.selectors.iter().map(|value| match value {
                        Some(bits) => Expression::from_bits(&selector.ty, *bits).to_string(),
                        None => "default".to_owned(),
                    });
                    format!("case {} {}", join_with_commas(selectors), format_block(&clause.body))
                });
                write!(f, "switch {selector} {}", wrap_in_braces(clauses))
            }
            Self::For { initializer, condition, update, body } => {
                if initializer.is_empty() && update.is_empty() {
                    return write!(f, "while {condition} {}", format_block(body));
                }
                let (initializer, update) =
                    (join_with_commas(initializer), join_with_commas(update));
                write!(f, "for ({initializer}; {condition}; {update}) {}", format_block(body))
            }
            Self::Loop { body, continuing, break_if } => {
                let break_statement =
                    break_if.iter().map(|condition| format!("break if {condition};"));
                let continuing_statement =
                    (!continuing.is_empty() || break_if.is_some()).then(|| {
                        format!(
                            "continuing {}",
                            wrap_in_braces(format_statements(continuing).chain(break_statement))
                        )
                    });
                write!(
                    f,
                    "loop {}",
                    wrap_in_braces(format_statements(body).chain(continuing_statement))
                )
            }
            Self::Break => f.write_str("break"),
            Self::Continue => f.write_str("continue"),
            Self::Return(None) => f.write_str("return"),
            Self::Return(Some(value)) => write!(f, "return {value}"),
            Self::Barrier => f.write_str("workgroupBarrier()"),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { ty, op, operands } = self;
        match op {
            Op::Literal(bits) => write_literal(f, ty.first_scalar(), *bits),
            Op::Variable(variable) if variable.is_pointer() => write!(f, "(*{})", variable.name),
            Op::Variable(variable) => f.write_str(&variable.name),
            Op::Member(index) => match operands[0].ty {
                Type::Struct(_) => write!(f, "{}.m{index}", format_base(&operands[0])),
                _ => write!(f, "{}.{}", format_base(&operands[0]), COMPONENT_NAMES[*index]),
            },
            Op::Index => write!(f, "{}[{}]", format_base(&operands[0]), operands[1]),
            Op::Swizzle(components) => {
                let letters: String =
                    components.iter().map(|&index| COMPONENT_NAMES[index]).collect();
                write!(f, "{}.{letters}", format_base(&operands[0]))
            }
            Op::Construct | Op::Convert => write!(f, "{ty}({})", join_with_commas(operands)),
            Op::Bitcast => write!(f, "bitcast<{ty}>({})", operands[0]),
            Op::ToFixedPoint => write!(f, "i32({} * {})", operands[0], 1 << FRACTION_BITS),
            Op::Negate => write!(f, "(-{})", operands[0]),
            Op::Not if ty.first_scalar() == Scalar::Bool => write!(f, "(!{})", operands[0]),
            Op::Not => write!(f, "(~{})", operands[0]),
            Op::Binary(op) => match operands[1].op {
                // The left operand is never abstract, so it determines the type.
                Op::Literal(bits)
                    if operands[1].ty == super::F32 && f32::from_bits(bits as u32) > 1.0 =>
                {
                    write!(f, "({} {op} {})", operands[0], f32::from_bits(bits as u32))
                }
                Op::Literal(value @ 2..6) => write!(f, "({} {op} {value})", operands[0]),
                _ => write!(f, "({} {op} {})", operands[0], operands[1]),
            },
            Op::Builtin(builtin) => {
                let name = format!("{builtin:?}");
                write!(
                    f,
                    "{}{}({})",
                    name[..1].to_lowercase(),
                    &name[1..],
                    join_with_commas(operands)
                )
            }
            Op::Call(callee) => write!(f, "{callee}({})", join_with_commas(operands)),
            Op::AddressOf => match &operands[0].op {
                Op::Variable(variable) if variable.is_pointer() => f.write_str(&variable.name),
                _ => write!(f, "&{}", operands[0]),
            },
            Op::ArrayLength => write!(f, "arrayLength(&{})", join_with_commas(operands)),
            Op::BufferView => write!(f, "(*bufferView<{ty}>(&{}))", join_with_commas(operands)),
            Op::BufferArrayView => {
                write!(
                    f,
                    "(*bufferArrayView<array<{}>>(&{}))",
                    ty.element_type(0),
                    join_with_commas(operands)
                )
            }
        }
    }
}

fn write_literal(f: &mut Formatter, scalar: Scalar, bits: u64) -> Result {
    let (ty, float) = (Type::Scalar(scalar), f32::from_bits(bits as u32));
    match (scalar, scalar.decode_integer(bits)) {
        (Scalar::Bool, value) => write!(f, "{}", value != 0),
        (Scalar::F32, _) if float.is_sign_negative() => write!(f, "f32({float})"),
        (Scalar::F32, _) => write!(f, "{float}f"),
        // The magnitude of the minimum is not an `abstract-int`.
        (Scalar::I64, value) if value == i64::MIN.into() => write!(f, "i64({} - 1)", value + 1),
        (Scalar::I16 | Scalar::U16, value) | (_, value @ ..0) => write!(f, "{ty}({value})"),
        (Scalar::I32, value) => write!(f, "{value}i"),
        (Scalar::U32, value) => write!(f, "{value}u"),
        (Scalar::I64, value) => write!(f, "{value}li"),
        (Scalar::U64, value) => write!(f, "{value}lu"),
    }
}

/// With `pointer_composite_access`, the base of an access needs no `*`.
fn format_base(composite: &Expression) -> &dyn Display {
    match &composite.op {
        Op::Variable(variable) if variable.id.0.is_multiple_of(2) => &variable.name,
        _ => composite,
    }
}

impl Display for BinaryOp {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
        })
    }
}
