//! Greedy test-case reduction: applies one edit at a time, and keeps it if the failure remains.
//!
//! An edit may make the program invalid. The caller's predicate then sees a different failure, and
//! rejects the edit.

use std::time::{Duration, Instant};

use crate::ast::{Block, Declaration, Expression, Op, Program, Statement, VariableKind};
use crate::test_case::TestCase;

/// Returns a locally minimal test case for which `reproduces_failure` is true. After
/// `time_limit`, tries no more candidates and returns the smallest test case so far.
pub fn shrink_case(
    mut test_case: TestCase,
    time_limit: Duration,
    mut reproduces_failure: impl FnMut(&TestCase) -> bool,
) -> TestCase {
    let start_time = Instant::now();
    loop {
        let (mut edit_index, mut has_changed) = (0, false);
        loop {
            if start_time.elapsed() >= time_limit {
                return test_case;
            }
            let mut candidate = test_case.clone();
            if (Editor { edits_to_skip: edit_index }).visit_case(&mut candidate).is_continue() {
                break;
            } else if reproduces_failure(&candidate) {
                (test_case, has_changed) = (candidate, true);
            } else {
                edit_index += 1;
            }
        }
        if !has_changed {
            return test_case;
        }
    }
}

/// `Break` once an edit has been applied.
type Traversal = std::ops::ControlFlow<()>;

/// Enumerates the possible edits, large ones first, and applies one of them.
struct Editor {
    edits_to_skip: usize,
}

impl Editor {
    fn visit_edit(&mut self, apply_edit: impl FnOnce()) -> Traversal {
        if self.edits_to_skip == 0 {
            apply_edit();
            return Traversal::Break(());
        }
        self.edits_to_skip -= 1;
        Traversal::Continue(())
    }

    fn visit_removals<T>(&mut self, items: &mut Vec<T>) -> Traversal {
        (0..items.len()).rev().try_for_each(|index| self.visit_edit(|| drop(items.remove(index))))
    }

    fn visit_case(&mut self, test_case: &mut TestCase) -> Traversal {
        if test_case.inputs.len() > 1 {
            self.visit_removals(&mut test_case.inputs)?;
        }
        self.visit_removals(&mut test_case.flags)?;
        let Program { structs, globals, functions, .. } = &mut test_case.program;
        for index in (0..functions.len()).rev() {
            self.visit_edit(|| drop(functions.remove(index)))?;
            self.visit_block(&mut functions[index].body)?;
        }
        self.visit_removals(globals)?;
        self.visit_removals(structs)
    }

    fn visit_block(&mut self, block: &mut Block) -> Traversal {
        self.visit_removals(block)?;
        for index in 0..block.len() {
            for nested in collect_children(&mut block[index].clone()).0 {
                self.visit_edit(|| drop(block.splice(index..=index, std::mem::take(nested))))?;
            }
            if let Statement::Assign(target, op @ Some(_), value) = &mut block[index]
                && target.ty == value.ty
            {
                self.visit_edit(|| *op = None)?;
            }
            let (blocks, expressions) = collect_children(&mut block[index]);
            blocks.into_iter().try_for_each(|nested| self.visit_block(nested))?;
            expressions.into_iter().try_for_each(|operand| self.visit_expression(operand))?;
        }
        Traversal::Continue(())
    }

    fn visit_expression(&mut self, expression: &mut Expression) -> Traversal {
        let ty = expression.ty.clone();
        match expression.op {
            Op::Literal(_) | Op::AddressOf => {}
            Op::Construct if expression.operands.is_empty() => {}
            _ if ty.element_count() > 0 => {
                self.visit_edit(|| *expression = Expression::new(&ty, Op::Construct, []))?;
            }
            _ => (0..2).try_for_each(|value| {
                self.visit_edit(|| *expression = Expression::from_integer(&ty, value))
            })?,
        }
        // Hoisting from two levels down also removes a pair of swizzles or of conversions.
        if !matches!(expression.op, Op::AddressOf) {
            let children = expression.operands.iter();
            let descendants = children.clone().chain(children.flat_map(|child| &child.operands));
            let replacements: Vec<_> = descendants.filter(|node| node.ty == ty).cloned().collect();
            for replacement in replacements {
                self.visit_edit(|| *expression = replacement)?;
            }
        }
        expression.operands.iter_mut().try_for_each(|operand| self.visit_expression(operand))
    }
}

/// The blocks and expressions directly in `statement`. The AST caches the value of a `const`, so
/// its initializer is excluded.
fn collect_children(statement: &mut Statement) -> (Vec<&mut Block>, Vec<&mut Expression>) {
    match statement {
        Statement::Declare(Declaration { variable, .. })
            if matches!(variable.kind, VariableKind::Const(_)) =>
        {
            (vec![], vec![])
        }
        Statement::Declare(Declaration { initializer: value, .. }) | Statement::Return(value) => {
            (vec![], value.iter_mut().collect())
        }
        Statement::Assign(target, _, value) => (vec![], vec![target, value]),
        Statement::Call(_, arguments) => (vec![], arguments.iter_mut().collect()),
        Statement::Block(body) => (vec![body], vec![]),
        Statement::If(condition, then_block, else_block) => {
            (vec![then_block, else_block], vec![condition])
        }
        Statement::Switch(selector, clauses) => {
            (clauses.iter_mut().map(|clause| &mut clause.body).collect(), vec![selector])
        }
        Statement::For { initializer, condition, update, body } => {
            (vec![body, initializer, update], vec![condition])
        }
        Statement::Loop { body, continuing, break_if } => {
            (vec![body, continuing], break_if.iter_mut().collect())
        }
        Statement::Break | Statement::Continue | Statement::Barrier => (vec![], vec![]),
    }
}
