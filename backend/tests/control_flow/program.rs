//! A generator and reference evaluator for a minimal structured language whose state is one `u32`.

use crate::MAX_STORES;
use fastrand::Rng;

pub const MULTIPLIER: u32 = 1_664_525;
/// A `switch` selects its case by the top two bits of the state.
pub const SELECTOR_SHIFT: u32 = 30;

pub struct Block {
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Terminator {
    FallThrough,
    Break,
    Continue,
    Return,
}

/// True if `(state & mask != 0) == when`.
#[derive(Clone, Copy)]
pub struct BitTest {
    pub mask: u32,
    pub when: bool,
}

/// A construct without `has_phi` leaves the state unchanged.
pub enum Statement {
    /// Multiplies the state by `MULTIPLIER`, adds this value, and stores the result.
    MultiplyAdd(u32),
    If {
        mask: u32,
        then_block: Block,
        else_block: Option<Block>,
        has_phi: bool,
    },
    /// The last case is the default.
    Switch {
        cases: Vec<Block>,
        has_phi: bool,
    },
    Loop {
        body: Block,
        continuing: Block,
        has_phi: bool,
    },
    BreakIf(BitTest),
}

#[derive(Clone, Copy)]
struct GeneratorContext {
    depth: u32,
    may_break: bool,
    may_continue: bool,
    may_return: bool,
}

pub fn generate_program(seed: u64) -> Block {
    let rng = &mut Rng::with_seed(seed);
    let context =
        GeneratorContext { depth: 0, may_break: false, may_continue: false, may_return: true };
    Block {
        statements: (0..4).map(|_| generate_statement(rng, context)).collect(),
        terminator: Terminator::FallThrough,
    }
}

fn generate_block(rng: &mut Rng, context: GeneratorContext) -> Block {
    let context = GeneratorContext { depth: context.depth + 1, ..context };
    let terminator = match rng.u32(0..10) {
        0..3 if context.may_break => Terminator::Break,
        3..5 if context.may_continue => Terminator::Continue,
        5 if context.may_return => Terminator::Return,
        _ => Terminator::FallThrough,
    };
    Block {
        statements: (0..rng.u32(0..3)).map(|_| generate_statement(rng, context)).collect(),
        terminator,
    }
}

fn generate_bit_test(rng: &mut Rng) -> BitTest {
    BitTest { mask: 1 << rng.u32(16..32), when: rng.bool() }
}

fn generate_statement(rng: &mut Rng, context: GeneratorContext) -> Statement {
    let has_phi = rng.u32(0..4) != 0;
    match if context.depth < 4 { rng.u32(0..9) } else { 0 } {
        0..3 => Statement::MultiplyAdd(rng.u32(..)),
        3..6 => {
            let (then_block, else_block) =
                (generate_block(rng, context), rng.bool().then(|| generate_block(rng, context)));
            let has_phi = has_phi && else_block.is_some();
            Statement::If { mask: generate_bit_test(rng).mask, then_block, else_block, has_phi }
        }
        6 => {
            let case_context = GeneratorContext { may_break: true, ..context };
            Statement::Switch {
                cases: (0..rng.u32(1..4)).map(|_| generate_block(rng, case_context)).collect(),
                has_phi,
            }
        }
        _ => {
            let mut body = generate_block(
                rng,
                GeneratorContext { may_break: true, may_continue: true, ..context },
            );
            if rng.bool() {
                let position = rng.usize(..=body.statements.len());
                body.statements.insert(position, Statement::BreakIf(generate_bit_test(rng)));
            }
            let continuing_context = GeneratorContext {
                may_break: false,
                may_continue: false,
                may_return: false,
                ..context
            };
            let mut continuing = generate_block(rng, continuing_context);
            if rng.bool() {
                continuing.statements.push(Statement::BreakIf(generate_bit_test(rng)));
            }
            Statement::Loop { body, continuing, has_phi }
        }
    }
}

/// Returns the values that `program` stores.
pub fn evaluate_program(program: &Block, initial_state: u32) -> Vec<u32> {
    let mut evaluator = Evaluator { state: initial_state, stores: Vec::new() };
    evaluator.evaluate_block(program);
    evaluator.stores
}

struct Evaluator {
    state: u32,
    stores: Vec<u32>,
}

impl Evaluator {
    fn evaluate_block(&mut self, block: &Block) -> Terminator {
        let mut terminators =
            block.statements.iter().map(|statement| self.evaluate_statement(statement));
        terminators
            .find(|&terminator| terminator != Terminator::FallThrough)
            .unwrap_or(block.terminator)
    }

    fn evaluate_statement(&mut self, statement: &Statement) -> Terminator {
        let previous_state = self.state;
        let (terminator, has_phi) = match statement {
            Statement::MultiplyAdd(addend) => {
                self.state = previous_state.wrapping_mul(MULTIPLIER).wrapping_add(*addend);
                self.stores.push(self.state);
                return if self.stores.len() == MAX_STORES {
                    Terminator::Return
                } else {
                    Terminator::FallThrough
                };
            }
            Statement::BreakIf(BitTest { mask, when }) => {
                return if (previous_state & mask != 0) == *when {
                    Terminator::Break
                } else {
                    Terminator::FallThrough
                };
            }
            Statement::If { mask, then_block, else_block, has_phi } => {
                let arm =
                    if previous_state & mask != 0 { Some(then_block) } else { else_block.as_ref() };
                (arm.map_or(Terminator::FallThrough, |arm| self.evaluate_block(arm)), has_phi)
            }
            Statement::Switch { cases, has_phi } => {
                let terminator = self.evaluate_block(
                    &cases[(cases.len() - 1).min((previous_state >> SELECTOR_SHIFT) as usize)],
                );
                (
                    if terminator == Terminator::Break {
                        Terminator::FallThrough
                    } else {
                        terminator
                    },
                    has_phi,
                )
            }
            Statement::Loop { body, continuing, has_phi } => {
                (self.evaluate_loop([body, continuing], *has_phi), has_phi)
            }
        };
        if terminator == Terminator::FallThrough && !has_phi {
            self.state = previous_state;
        }
        terminator
    }

    fn evaluate_loop(&mut self, blocks: [&Block; 2], has_phi: bool) -> Terminator {
        let previous_state = self.state;
        loop {
            let stores = self.stores.len();
            for block in blocks {
                match self.evaluate_block(block) {
                    Terminator::Break => return Terminator::FallThrough,
                    Terminator::Return => return Terminator::Return,
                    _ if !has_phi => self.state = previous_state,
                    _ => {}
                }
            }
            // An iteration without a store leaves the state unchanged, so the loop is infinite.
            if self.stores.len() == stores {
                return Terminator::Return;
            }
        }
    }
}
