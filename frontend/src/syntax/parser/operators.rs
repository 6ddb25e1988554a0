//! The binary operator precedence table, and the rules for mixing operators without parentheses.
//!
//! WGSL: Operator Precedence and Associativity

use wgslc_ir::BinaryOp;

use crate::syntax::token::TokenKind;

/// Precedence levels in ascending order. They are C's, which agree with WGSL's grammar wherever
/// [`Operator::allows_operand`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// Below every operator.
    Lowest,
    LogicalOr,
    LogicalAnd,
    BitwiseOr,
    BitwiseXor,
    BitwiseAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub op: BinaryOp,
    pub precedence: Precedence,
    pub token: TokenKind,
}

impl Operator {
    /// The binary operator that `token` denotes after an operand.
    #[inline(always)]
    pub fn from_token(token: TokenKind) -> Option<Self> {
        let (op, precedence) = match token {
            TokenKind::Star => (BinaryOp::Multiply, Precedence::Multiplicative),
            TokenKind::Slash => (BinaryOp::Divide, Precedence::Multiplicative),
            TokenKind::Percent => (BinaryOp::Remainder, Precedence::Multiplicative),
            TokenKind::Plus => (BinaryOp::Add, Precedence::Additive),
            // In an expression, `a--b` is `a - -b`.
            TokenKind::Minus | TokenKind::MinusMinus => (BinaryOp::Subtract, Precedence::Additive),
            TokenKind::ShiftLeft => (BinaryOp::ShiftLeft, Precedence::Shift),
            TokenKind::ShiftRight => (BinaryOp::ShiftRight, Precedence::Shift),
            TokenKind::Less => (BinaryOp::Less, Precedence::Relational),
            TokenKind::LessEqual => (BinaryOp::LessEqual, Precedence::Relational),
            TokenKind::Greater => (BinaryOp::Greater, Precedence::Relational),
            TokenKind::GreaterEqual => (BinaryOp::GreaterEqual, Precedence::Relational),
            TokenKind::EqualEqual => (BinaryOp::Equal, Precedence::Equality),
            TokenKind::BangEqual => (BinaryOp::NotEqual, Precedence::Equality),
            TokenKind::And => (BinaryOp::And, Precedence::BitwiseAnd),
            TokenKind::Or => (BinaryOp::Or, Precedence::BitwiseOr),
            TokenKind::Caret => (BinaryOp::Xor, Precedence::BitwiseXor),
            TokenKind::AndAnd => (BinaryOp::LogicalAnd, Precedence::LogicalAnd),
            TokenKind::OrOr => (BinaryOp::LogicalOr, Precedence::LogicalOr),
            _ => return None,
        };
        Some(Self { op, precedence, token })
    }

    /// Whether an operand of `self` may be an unparenthesized `inner` operation. `inner` has equal
    /// or higher precedence.
    #[inline(always)]
    pub fn allows_operand(self, inner: Self) -> bool {
        match self.precedence {
            Precedence::Multiplicative | Precedence::Additive | Precedence::Lowest => true,
            Precedence::Shift => false,
            Precedence::Equality | Precedence::Relational => {
                inner.precedence > Precedence::Relational
            }
            Precedence::BitwiseOr | Precedence::BitwiseXor | Precedence::BitwiseAnd => {
                inner.op == self.op
            }
            Precedence::LogicalOr | Precedence::LogicalAnd => {
                inner.op == self.op || inner.precedence >= Precedence::Equality
            }
        }
    }
}
