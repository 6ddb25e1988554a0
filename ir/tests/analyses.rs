//! Tests of the construct stack, the construct tree and the root tracer.

use wgslc_ir::{
    Access, AddressSpace, BlockKind, BranchTarget, ConstructStack, ConstructTree, Id, InstId,
    InstRange, Module, Op, RootTracer, Span, TypeId, Value,
};

#[test]
fn stack_resolves_branch_targets() {
    let mut stack = ConstructStack::default();
    assert_eq!(stack.resolve_branch(Op::Yield), None);
    for kind in [BlockKind::Then, BlockKind::LoopBody, BlockKind::Case, BlockKind::Then] {
        stack.push(kind, ());
    }
    assert_eq!(stack.resolve_branch(Op::Yield), Some(BranchTarget::Merge(3)));
    assert_eq!(stack.resolve_branch(Op::Break), Some(BranchTarget::Merge(2)));
    assert_eq!(stack.resolve_branch(Op::Continue), Some(BranchTarget::Continuing(1)));
    stack.pop();
    stack.pop();
    assert_eq!(stack.resolve_branch(Op::Yield), Some(BranchTarget::Continuing(1)));
    stack.begin_block(BlockKind::Continuing);
    assert_eq!(stack.resolve_branch(Op::Yield), Some(BranchTarget::LoopHeader(1)));
    stack.push(BlockKind::LoopBody, ());
    assert!(stack.is_in_continuing());
    stack.pop();
    stack.pop();
    assert!(!stack.is_in_continuing());
    assert_eq!(stack.resolve_branch(Op::Break), None);
}

#[test]
fn tree_indexes_blocks_and_constructs() {
    let mut module = Module::default();
    let default_case = Op::Case { is_default: true };
    let ops = [
        [Op::Loop, Op::Switch, default_case, Op::If, Op::Break, Op::Else],
        [Op::End, Op::End, Op::Nop, Op::Continuing, Op::End, Op::Return],
    ];
    for op in ops.concat() {
        module.code.push(op, TypeId::VOID, &[], Span::NONE);
    }
    let inst = InstId::from_index;
    let body = InstRange { start: inst(0), end: module.code.next_id() };
    let tree = ConstructTree::new(&module.code, body);

    let depths: Vec<_> = body.ids().map(|id| tree.get_depth(id)).collect();
    assert_eq!(depths, [0, 1, 2, 2, 3, 3, 3, 2, 1, 1, 1, 0]);
    for id in body.ids() {
        let expected = module.code.find_block_end(InstRange { start: id, ..body });
        assert_eq!(tree.get_block_end(id).unwrap_or(body.end), expected);
    }
    let outer = tree.get_construct(inst(0));
    assert_eq!((outer.continuing, outer.end, outer.parent), (Some(inst(9)), inst(10), None));
    let inner = tree.get_construct(inst(3));
    let headers = [inner.parent, inner.break_target, inner.continue_target]
        .map(|construct| tree[construct.unwrap()].header);
    assert_eq!(headers, [1, 1, 0].map(inst));
}

/// Appends a `Var` and a chain of `length` `Let`s, and returns all of them.
fn push_pointer_chain(module: &mut Module, length: usize) -> Vec<Value> {
    let ty = TypeId::pointer(AddressSpace::Function, Access::ReadWrite, TypeId::U32);
    let name = module.names.add("p");
    let mut chain: Vec<Value> = vec![module.code.push(Op::Var(name), ty, &[], Span::NONE).into()];
    for index in 0..length {
        chain.push(module.code.push(Op::Let(name), ty, &[chain[index]], Span::NONE).into());
    }
    chain
}

/// Without path compression this takes 5 billion steps.
#[test]
fn tracer_finds_the_root_of_every_pointer_in_a_long_chain() {
    let (mut module, mut tracer) = (Module::default(), RootTracer::default());
    let chain = push_pointer_chain(&mut module, 100_000);
    for &pointer in chain.iter().chain(chain.iter().rev()) {
        assert_eq!(tracer.find_root(&module, pointer), chain[0]);
    }
}

#[test]
fn tracer_invalidates_truncated_instructions() {
    let (mut module, mut tracer) = (Module::default(), RootTracer::default());
    let removed = push_pointer_chain(&mut module, 40);
    assert_eq!(tracer.find_root(&module, removed[40]), removed[0]);
    let first_removed = InstId::from_index(1);
    module.code.truncate(first_removed);
    tracer.truncate(first_removed);
    let chain = push_pointer_chain(&mut module, 20);
    assert_eq!(tracer.find_root(&module, chain[20]), chain[0]);
}
