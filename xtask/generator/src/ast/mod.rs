//! A typed abstract syntax tree for the generated subset of WGSL, independent of the compiler's.

mod print;
mod types;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use types::{BOOL, BYTES_PER_WORD, F32, I32, Scalar, Struct, Type, U32};

/// The bit patterns of a value's scalars, in order and without padding.
pub type Value = Vec<u64>;

/// Every float in a program is a multiple of 2^-`FRACTION_BITS`.
pub const FRACTION_BITS: u32 = 8;

/// Selects the types that a program may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    Webgpu,
    /// Adds the 64-bit and 16-bit integers
    Wgpu,
}

#[derive(Clone, Default)]
pub struct Program {
    pub dialect: Dialect,
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Declaration>,
    /// Callees come first, and the entry point last.
    pub functions: Vec<Function>,
}

impl Program {
    /// The uniform and storage buffers, in binding order.
    pub fn iter_buffers(&self) -> impl Iterator<Item = &Variable> {
        let variables = self.globals.iter().map(|global| &*global.variable);
        variables.filter(|variable| variable.is_buffer())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FunctionId(pub usize);

/// A variable, value declaration or parameter.
pub struct Variable {
    pub id: VariableId,
    pub name: String,
    /// For a pointer, the store type.
    pub ty: Type,
    pub kind: VariableKind,
}

#[derive(Clone, PartialEq, Eq)]
pub enum VariableKind {
    Const(Value),
    /// If `is_supplied`, `value` comes from the pipeline and not from the initializer.
    Override {
        value: Value,
        is_supplied: bool,
    },
    /// A `let` or a parameter.
    Let,
    /// A `let` or a parameter of pointer type. An expression dereferences it implicitly.
    Pointer(AddressSpace),
    Var(AddressSpace),
    /// A writable storage buffer whose array is declared without its element count.
    RuntimeArray,
    /// A `buffer<N>` or `buffer`. `Variable::ty` is an array that describes its initial contents.
    OpaqueBuffer {
        space: AddressSpace,
        is_sized: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressSpace {
    Function,
    Private,
    Workgroup,
    Storage,
    ReadOnlyStorage,
    Uniform,
}

impl AddressSpace {
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::ReadOnlyStorage | Self::Uniform)
    }

    pub fn is_buffer(self) -> bool {
        matches!(self, Self::Storage | Self::ReadOnlyStorage | Self::Uniform)
    }
}

impl Variable {
    pub fn address_space(&self) -> Option<AddressSpace> {
        match self.kind {
            VariableKind::Pointer(space)
            | VariableKind::Var(space)
            | VariableKind::OpaqueBuffer { space, .. } => Some(space),
            VariableKind::RuntimeArray => Some(AddressSpace::Storage),
            VariableKind::Const(_) | VariableKind::Override { .. } | VariableKind::Let => None,
        }
    }

    pub fn is_writable(&self) -> bool {
        self.address_space().is_some_and(AddressSpace::is_writable)
    }

    /// Whether this is, or points into, a uniform or storage buffer.
    pub fn is_buffer(&self) -> bool {
        self.address_space().is_some_and(AddressSpace::is_buffer)
    }

    pub fn is_opaque_buffer(&self) -> bool {
        matches!(self.kind, VariableKind::OpaqueBuffer { .. })
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, VariableKind::Pointer(_))
    }
}

#[derive(Clone)]
pub struct Declaration {
    pub variable: Rc<Variable>,
    pub initializer: Option<Expression>,
}

#[derive(Clone)]
pub struct Function {
    pub id: FunctionId,
    pub parameters: Vec<Rc<Variable>>,
    pub result: Option<Type>,
    pub body: Block,
}

impl FunctionId {
    pub const MAIN: Self = Self(0);
}

#[derive(Clone)]
pub struct Expression {
    pub ty: Type,
    pub op: Op,
    pub operands: Vec<Expression>,
}

#[derive(Clone)]
pub enum Op {
    Literal(u64),
    Variable(Rc<Variable>),
    /// A member of a structure, or a single-letter swizzle.
    Member(usize),
    Index,
    Swizzle(Vec<usize>),
    /// A value constructor: from elements, a splat of one scalar, or zero with no operands.
    Construct,
    Convert,
    Bitcast,
    /// An `f32` as an `i32` with [`FRACTION_BITS`] fractional bits.
    ToFixedPoint,
    Negate,
    /// `!` or `~`.
    Not,
    Binary(BinaryOp),
    Builtin(Builtin),
    Call(FunctionId),
    /// A pointer to the operand, as an argument or initializer.
    AddressOf,
    /// `*bufferView<T>(&buffer, offset)`.
    BufferView,
    /// `*bufferArrayView<array<E>>(&buffer, offset, size)`. The node's type has the element count
    /// that `size` gives.
    BufferArrayView,
    /// `arrayLength` of a variable.
    ArrayLength,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    pub const COMPARISONS: [Self; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessEqual,
        Self::Greater,
        Self::GreaterEqual,
    ];

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

/// Each variant is the WGSL name with its first letter capitalized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Abs,
    All,
    Any,
    Ceil,
    Clamp,
    CountLeadingZeros,
    CountOneBits,
    CountTrailingZeros,
    Cross,
    Dot,
    Dot4I8Packed,
    Dot4U8Packed,
    ExtractBits,
    FirstLeadingBit,
    FirstTrailingBit,
    Floor,
    Fma,
    Fract,
    InsertBits,
    Ldexp,
    Max,
    Min,
    Mix,
    Pack4xI8,
    Pack4xI8Clamp,
    Pack4xU8,
    Pack4xU8Clamp,
    ReverseBits,
    Round,
    Saturate,
    Select,
    Sign,
    Step,
    Transpose,
    Trunc,
    Unpack4xI8,
    Unpack4xU8,
}

impl Expression {
    pub fn new(ty: &Type, op: Op, operands: impl Into<Vec<Self>>) -> Self {
        Self { ty: ty.clone(), op, operands: operands.into() }
    }

    /// A scalar or vector with the low bits of `bits` in every component.
    pub fn from_bits(ty: &Type, bits: u64) -> Self {
        let scalar = ty.first_scalar();
        let component =
            Self::new(&Type::Scalar(scalar), Op::Literal(scalar.truncate_bits(bits)), []);
        if component.ty == *ty { component } else { Self::new(ty, Op::Construct, [component]) }
    }

    /// A scalar or vector with `value`, converted to the component type, in every component.
    pub fn from_integer(ty: &Type, value: u32) -> Self {
        let is_float = ty.first_scalar() == Scalar::F32;
        Self::from_bits(ty, u64::from(if is_float { (value as f32).to_bits() } else { value }))
    }

    pub fn from_variable(variable: &Rc<Variable>) -> Self {
        Self::new(&variable.ty, Op::Variable(variable.clone()), [])
    }

    /// A comparison of scalars, or an operator whose result has the type of `self`.
    pub fn apply_binary(self, op: BinaryOp, right: Self) -> Self {
        let ty = if BinaryOp::COMPARISONS.contains(&op) { BOOL } else { self.ty.clone() };
        Self::new(&ty, Op::Binary(op), [self, right])
    }

    pub fn convert_to(self, ty: &Type) -> Self {
        if self.ty == *ty { self } else { Self::new(ty, Op::Convert, [self]) }
    }

    /// A built-in call whose result has the type of `self`, which is the first argument.
    pub fn apply_builtin(
        self,
        builtin: Builtin,
        arguments: impl IntoIterator<Item = Self>,
    ) -> Self {
        let ty = self.ty.clone();
        Self {
            ty,
            op: Op::Builtin(builtin),
            operands: [self].into_iter().chain(arguments).collect(),
        }
    }

    pub fn apply_swizzle(self, components: Vec<usize>) -> Self {
        let ty = Type::Vector(self.ty.first_scalar(), components.len());
        Self::new(&ty, Op::Swizzle(components), [self])
    }

    pub fn take_address(self) -> Self {
        Self::new(&self.ty.clone(), Op::AddressOf, [self])
    }

    /// The identifier at the start of an access path.
    pub fn find_root_variable(&self) -> Option<&Rc<Variable>> {
        match &self.op {
            Op::Variable(variable) => Some(variable),
            Op::Member(_) | Op::Index | Op::Swizzle(_) | Op::BufferView | Op::BufferArrayView => {
                self.operands[0].find_root_variable()
            }
            _ => None,
        }
    }

    /// Whether `predicate` is true of this node or of a descendant.
    pub fn contains_match(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        predicate(self) || self.operands.iter().any(|operand| operand.contains_match(predicate))
    }

    pub fn contains_call(&self) -> bool {
        self.contains_match(&|node| matches!(node.op, Op::Call(_)))
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    Declare(Declaration),
    /// With an operator, a compound assignment.
    Assign(Expression, Option<BinaryOp>, Expression),
    Call(FunctionId, Vec<Expression>),
    Block(Block),
    If(Expression, Block, Block),
    Switch(Expression, Vec<Clause>),
    /// `initializer` and `update` have at most one statement. If both are empty, this is a `while`.
    For {
        initializer: Block,
        condition: Expression,
        update: Block,
        body: Block,
    },
    Loop {
        body: Block,
        continuing: Block,
        break_if: Option<Expression>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
    Barrier,
}

#[derive(Clone)]
pub struct Clause {
    /// `None` is `default`.
    pub selectors: Vec<Option<u64>>,
    pub body: Block,
}
