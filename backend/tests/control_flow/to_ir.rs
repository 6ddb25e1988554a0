//! Translation of a generated program to lowered IR. One global holds the initial state and
//! receives the stores.

use crate::program::{Block, MULTIPLIER, SELECTOR_SHIFT, Statement, Terminator};
use wgslc_ir::{
    Access, AddressSpace, BinaryOp, ConstId, EntryPoint, Function, FunctionFlags, Global,
    InstRange, List, Module, Op, ScalarValue, Span, Stage, TypeId, Value,
};

pub fn build_module(program: &Block) -> Module {
    let mut module = Module::default();
    let name = module.names.add("main");
    let (span, uses) = (Span::NONE, List::EMPTY);
    let global = module.globals.push(Global {
        name: module.names.add("number"),
        span,
        space: AddressSpace::Private,
        access: Access::ReadWrite,
        ty: TypeId::U32,
        binding: None,
        initializer: None,
        io: None,
        memory: Default::default(),
        uses,
    });
    let start = module.code.next_id();
    let mut builder = IrBuilder { module, global: global.into() };
    let state = builder.push(Op::Load, TypeId::U32, &[global.into()]);
    builder.build_block(program, state, PhiEdges::default());

    let one = builder.intern_constant(1);
    let mut module = builder.module;
    let body = InstRange { start, end: module.code.next_id() };
    let (return_type, flags, pipeline_checks) = (TypeId::VOID, FunctionFlags::empty(), List::EMPTY);
    let function = Function { name, span, return_type, body, flags, uses, pipeline_checks };
    module.entry_points.push(EntryPoint {
        function: module.functions.push(function),
        stage: Stage::Compute,
        workgroup_size: Some([one; 3]),
        attributes: Default::default(),
        subgroup_size: None,
        parameter_io: Default::default(),
        result_io: None,
        interface: vec![global].into(),
    });
    module
}

/// The terminators of a block that pass the state to a `Phi`.
#[derive(Clone, Copy, Default)]
struct PhiEdges {
    yields: bool,
    breaks: bool,
    continues: bool,
}

struct IrBuilder {
    module: Module,
    global: Value,
}

/// The state is at index 1. Index 0 simulates a value whose `Phi` was eliminated.
fn get_edge_values(has_phi: bool, state: Value) -> Vec<Value> {
    if has_phi { vec![ConstId::TRUE.into(), state] } else { Vec::new() }
}

impl IrBuilder {
    fn push(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.module.code.push(op, ty, operands, Span::NONE).into()
    }

    fn push_void(&mut self, op: Op, operands: &[Value]) {
        self.push(op, TypeId::VOID, operands);
    }

    fn intern_constant(&mut self, value: u32) -> Value {
        self.module.constants.intern_scalar(ScalarValue::U32(value)).into()
    }

    fn push_binary(&mut self, op: BinaryOp, left: Value, right: u32) -> Value {
        let right = self.intern_constant(right);
        let ty = if op.is_comparison() { TypeId::BOOL } else { TypeId::U32 };
        self.push(Op::Binary(op), ty, &[left, right])
    }

    fn push_bit_test(&mut self, state: Value, mask: u32) -> Value {
        let bit = self.push_binary(BinaryOp::And, state, mask);
        self.push_binary(BinaryOp::NotEqual, bit, 0)
    }

    /// Pushes the `marker` of a merge point, and returns the state after it.
    fn push_merge_point(
        &mut self,
        marker: Op,
        operands: &[Value],
        has_phi: bool,
        previous_state: Value,
    ) -> Value {
        self.push_void(marker, operands);
        self.push_void(Op::Nop, &[]);
        if has_phi { self.push(Op::Phi(1), TypeId::U32, &[]) } else { previous_state }
    }

    fn build_block(&mut self, block: &Block, mut state: Value, phi_edges: PhiEdges) {
        for statement in &block.statements {
            state = self.build_statement(statement, state, phi_edges);
        }
        match block.terminator {
            Terminator::FallThrough if phi_edges.yields => {
                self.push_void(Op::Yield, &get_edge_values(true, state))
            }
            Terminator::FallThrough => {}
            Terminator::Break => {
                self.push_void(Op::Break, &get_edge_values(phi_edges.breaks, state))
            }
            Terminator::Continue => {
                self.push_void(Op::Continue, &get_edge_values(phi_edges.continues, state))
            }
            Terminator::Return => self.push_void(Op::Return, &[]),
        }
    }

    fn build_statement(&mut self, statement: &Statement, state: Value, outer: PhiEdges) -> Value {
        match *statement {
            Statement::MultiplyAdd(addend) => {
                let product = self.push_binary(BinaryOp::Multiply, state, MULTIPLIER);
                let sum = self.push_binary(BinaryOp::Add, product, addend);
                self.push_void(Op::Store, &[self.global, sum]);
                sum
            }
            Statement::BreakIf(test) => {
                let operands = [
                    vec![self.push_bit_test(state, test.mask)],
                    get_edge_values(outer.breaks, state),
                ];
                self.push_void(Op::BreakIf { when: test.when }, &operands.concat());
                state
            }
            Statement::If { mask, ref then_block, ref else_block, has_phi } => {
                let (condition, inner) =
                    (self.push_bit_test(state, mask), PhiEdges { yields: has_phi, ..outer });
                self.push_void(Op::If, &[condition]);
                self.build_block(then_block, state, inner);
                if let Some(else_block) = else_block {
                    self.push_void(Op::Else, &[]);
                    self.build_block(else_block, state, inner);
                }
                self.push_merge_point(Op::End, &[], has_phi, state)
            }
            Statement::Switch { ref cases, has_phi } => {
                let selector = self.push_binary(BinaryOp::ShiftRight, state, SELECTOR_SHIFT);
                self.push_void(Op::Switch, &[selector]);
                for (index, case) in (0..).zip(cases) {
                    let literal = self.intern_constant(index);
                    self.push_void(
                        Op::Case { is_default: index as usize == cases.len() - 1 },
                        &[literal],
                    );
                    self.build_block(
                        case,
                        state,
                        PhiEdges { yields: has_phi, breaks: has_phi, ..outer },
                    );
                }
                self.push_merge_point(Op::End, &[], has_phi, state)
            }
            Statement::Loop { ref body, ref continuing, has_phi } => {
                let inner = PhiEdges { yields: has_phi, breaks: has_phi, continues: has_phi };
                let at_header = self.push_merge_point(
                    Op::Loop,
                    &get_edge_values(has_phi, state),
                    has_phi,
                    state,
                );
                self.build_block(body, at_header, inner);
                let at_continuing = self.push_merge_point(Op::Continuing, &[], has_phi, state);
                self.build_block(continuing, at_continuing, inner);
                self.push_merge_point(Op::End, &[], has_phi, state)
            }
        }
    }
}
