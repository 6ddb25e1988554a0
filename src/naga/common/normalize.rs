//! Rewrites the statements that naga's writer would turn into WGSL with a different meaning.

use super::naga;
use naga::{Arena, Barrier, Block, Expression, Function, Handle, Span, Statement, Type};

/// The innermost part of a loop that contains a statement. `Continuing` includes nested loops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LoopContext {
    Outside,
    Body,
    Continuing,
}

struct Normalizer<'a> {
    expressions: &'a mut Arena<Expression>,
    result_type: Option<Handle<Type>>,
}

pub(super) fn normalize_functions(module: &mut naga::Module) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    let entry_points = module.entry_points.iter_mut().map(|entry_point| &mut entry_point.function);
    for Function { expressions, result, body, .. } in functions.chain(entry_points) {
        let result_type = result.as_ref().map(|result| result.ty);
        Normalizer { expressions, result_type }.normalize_block(body, LoopContext::Outside);
    }
}

impl Normalizer<'_> {
    fn create_return(&mut self) -> Statement {
        let zero = self.result_type.map(Expression::ZeroValue);
        Statement::Return { value: zero.map(|zero| self.expressions.append(zero, Span::UNDEFINED)) }
    }

    fn normalize_block(&mut self, block: &mut Block, context: LoopContext) {
        block.iter_mut().for_each(|statement| self.normalize_statement(statement, context));
    }

    /// `audit` has the exhaustive list of statements.
    fn normalize_statement(&mut self, statement: &mut Statement, context: LoopContext) {
        match statement {
            Statement::Block(block) => self.normalize_block(block, context),
            Statement::If { accept, reject, .. } => {
                self.normalize_block(accept, context);
                self.normalize_block(reject, context);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| self.normalize_block(&mut case.body, context));
            }
            Statement::Loop { body, continuing, .. } => {
                let is_outside = context == LoopContext::Outside;
                self.normalize_block(body, if is_outside { LoopContext::Body } else { context });
                self.normalize_block(continuing, LoopContext::Continuing);
            }
            // Execution continues after `discard`, so it would not exit a loop as `Kill` does.
            Statement::Kill if context == LoopContext::Body => {
                *statement = Statement::Block(vec![Statement::Kill, self.create_return()].into());
            }
            // The writer emits one barrier per flag, so this would no longer synchronize execution.
            Statement::ControlBarrier(flags) if flags.is_empty() => *flags = Barrier::WORK_GROUP,
            // Each other barrier synchronizes the workgroup, which includes the subgroup.
            Statement::ControlBarrier(flags) | Statement::MemoryBarrier(flags)
                if *flags != Barrier::SUB_GROUP =>
            {
                flags.remove(Barrier::SUB_GROUP);
            }
            _ => {}
        }
    }
}
