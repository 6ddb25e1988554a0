//! Opcodes.
//!
//! The IR has two forms. The *checked* form has WGSL semantics and the structure of the source. In
//! the *lowered* form each instruction has the semantics of the corresponding SPIR-V instruction,
//! including its undefined behavior. An opcode is valid in both forms unless it is marked
//! otherwise.

use crate::{
    Builtin, FunctionId, ImageOp, InstId, Intrinsic, MatrixOp, Name, OverrideId, named_enum,
};

/// An opcode. Its operands are listed in parentheses.
///
/// Control flow is structured and inline: `If`, `Switch` and `Loop` begin a construct that extends
/// to its `End`, and `Else`, `Case` and `Continuing` begin its next block. A block without a
/// terminator falls through. A terminator, or a construct whose merge point is unreachable, is last
/// in its block. A definition must dominate its uses.
///
/// In the lowered form an edge may have arguments: its operands correspond, in order, to the `Phi`s
/// that immediately follow its target `End`, `Loop` or `Continuing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Lowered only: a removed instruction.
    Nop,
    /// The next parameter. These come first in a function.
    Param(Name),
    /// (initializer?) A pointer to a function variable. Checked: each execution initializes it, by
    /// default to zero. Lowered: it may be anywhere in the function, and its optional constant
    /// initializer applies once for each call.
    Var(Name),
    /// Checked only: (value) The operand as a runtime value.
    Let(Name),
    /// Override-expressions only: the value of an `override`.
    Override(OverrideId),

    /// (pointer) Also loads a texture or sampler from its variable.
    Load,
    /// (pointer, value)
    Store,
    /// Lowered only: (target pointer, source pointer) Neither is volatile or coherent.
    CopyMemory,
    /// Checked only: (pointer) A pointer to the member, element, column or component at this index.
    AccessIndex(u32),
    /// Checked only: (pointer, index) A pointer to an element, column or component.
    AccessDynamic,
    /// Lowered only: (variable or parameter, indices...)
    AccessChain,
    /// Lowered only: (pointer to a buffer) The length of the runtime-sized array at this member index.
    ArrayLength(u32),

    /// (elements...) One operand for each element or member, except that a vector may take smaller
    /// vectors and, in the checked form, a matrix may take all its scalars.
    Construct,
    /// Checked only: (scalar) A vector with this in every component.
    Splat,
    /// (composite) The member, element, column or component at this index.
    Extract(u32),
    /// Lowered only: (composite, constant indices...) An `Extract` for each index, in order.
    ExtractNested,
    /// (composite, index) Lowered, the composite is a vector.
    ExtractDynamic,
    /// Lowered only: (composite, element) The composite with the element at this index replaced.
    Insert(u32),
    /// (vector, vector?) Selects from the concatenated operands. The second is lowered only.
    Swizzle(Swizzle),
    /// (value) A value conversion to the result's scalar type. Lowered: no matrices or bools.
    Convert,
    /// (value) Lowered, the two types differ.
    Bitcast,
    /// (value)
    Unary(UnaryOp),
    /// (left, right) `&&` and `||` appear only in override-expressions. Lowered: the operands have
    /// the same shape, except in a float `*`; there is no matrix `+` or `-`, and no signed `%`.
    Binary(BinaryOp),
    /// (arguments...) In source order. Lowered: only builtins that map to one SPIR-V instruction.
    Builtin(Builtin),
    /// See [`MatrixOp`].
    SubgroupMatrix(MatrixOp),
    /// Lowered only: (ballot, invocation id) That invocation's bit. The id is below the subgroup
    /// size.
    BallotBit,
    /// Lowered only: see [`ImageOp`].
    Image(ImageOp),
    /// Lowered only: see [`Intrinsic`].
    Intrinsic(Intrinsic),
    /// Lowered only: (index) The operand, marked as a possibly non-uniform index of a binding
    /// array. It is used directly as the first index of an `AccessChain`.
    NonUniform,
    /// (arguments...) Prints with this format string.
    DebugPrintf(Name),
    /// (arguments...)
    Call(FunctionId),

    /// Lowered only: (value) The current value of this `Param`, `Let` or `Var` of the checked module.
    DebugValue(InstId),
    /// Lowered only: (pointer) The memory of this `Param`, `Let` or `Var` of the checked module.
    DebugDeclare(InstId),
    /// Lowered only: a point at which a debugger can stop.
    DebugStep,

    /// Checked only: (left) Begins the conditionally evaluated right operand of `&&` or `||`.
    ShortCircuit(BinaryOp),
    /// Checked only: (left, right) Ends the innermost `ShortCircuit`, and is its result.
    EndShortCircuit,

    /// (condition) Without an `Else` there are no `Phi`s.
    If,
    Else,
    /// (selector) A `Case` follows immediately, and exactly one is the default.
    Switch,
    /// (constant selectors...) A case does not fall through to the next.
    Case {
        is_default: bool,
    },
    /// (values...) Has exactly one `Continuing`, even if that block is empty or unreachable.
    Loop,
    Continuing,
    End,
    /// Lowered only: the argument at this index of the incoming edge.
    Phi(u32),

    /// Lowered only: (values...) A terminator that branches to the block's fallthrough target.
    Yield,
    /// (values...) A terminator that exits the innermost loop or switch.
    Break,
    /// (condition, values...) Exits the loop if the condition equals `when`. It is either directly
    /// in a loop's body, as the condition of a `for` or `while`, or last in its continuing block,
    /// where only a `Yield` may follow.
    BreakIf {
        when: bool,
    },
    /// (values...) A terminator that branches to the innermost loop's `Continuing`.
    Continue,
    /// (value?) A terminator. It is optional at the end of a function with no result.
    Return,
    /// Demotes the invocation to a helper invocation, which continues executing.
    Discard,
    /// Lowered only: a terminator that ends the invocation.
    Kill,
}

named_enum! {
    pub enum UnaryOp {
        Negate = "-",
        Not = "!",
        Complement = "~",
    }
}

named_enum! {
    pub enum BinaryOp {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
        And = "&",
        Or = "|",
        Xor = "^",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessEqual = "<=",
        Greater = ">",
        GreaterEqual = ">=",
        LogicalAnd = "&&",
        LogicalOr = "||",
    }
}

impl BinaryOp {
    #[inline]
    pub const fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    #[inline]
    pub const fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

/// The source component of each result component. Entries beyond the result type are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub [u8; 4]);
