//! A tree-walking reference interpreter, which is the test oracle.

mod arithmetic;
mod const_errors;
mod coverage;
mod fixed_point;
mod memory;

use std::collections::{BTreeMap, BTreeSet};

use arithmetic::{Operand, apply_operation};
pub use const_errors::is_valid_expression;
use coverage::Coverage;
pub use coverage::Feature;
use memory::{Address, Memory, Reference, Word};
pub use memory::{decode_buffer, encode_buffer};

use crate::ast::{
    BinaryOp, Declaration, Expression, Function, FunctionId, Op, Program, Statement, Value,
    VariableId, VariableKind,
};

/// The limit on loop iterations plus calls in one execution.
const MAX_FUEL: u32 = 400;

/// The words of each buffer, padding included.
pub type Inputs = BTreeMap<VariableId, Vec<u32>>;

pub struct Execution {
    /// The name and final contents of each writable buffer, in binding order.
    pub outputs: Vec<(String, Vec<Word>)>,
    pub features: BTreeSet<Feature>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum EvaluationError {
    /// WGSL allows more than one result, as for a rounded float or an invalid buffer view.
    Indeterminate,
    OutOfFuel,
    /// An identifier has no value: it is not a constant, or shrinking removed its declaration.
    Undefined,
}

type Result<T> = std::result::Result<T, EvaluationError>;

/// Executes the entry point on `inputs`.
pub fn run_program(program: &Program, inputs: &Inputs) -> Result<Execution> {
    let mut interpreter = Interpreter { functions: &program.functions, ..Interpreter::default() };
    for global in &program.globals {
        match inputs.get(&global.variable.id) {
            Some(words) => {
                let address = interpreter.memory.allocate_words(words);
                interpreter.addresses.insert(global.variable.id, address);
            }
            None => interpreter.execute_declaration(global)?,
        }
    }
    interpreter.call_function(FunctionId::MAIN, &[])?;
    let Interpreter { memory, addresses, coverage, .. } = interpreter;
    let outputs = program.iter_buffers().filter(|buffer| buffer.is_writable()).map(|buffer| {
        (buffer.name.clone(), memory.read_words(addresses[&buffer.id], &buffer.ty).to_vec())
    });
    Ok(Execution { outputs: outputs.collect(), features: coverage.features })
}

/// Evaluates a const-expression or an override-expression.
pub fn evaluate_constant(expression: &Expression) -> Result<Value> {
    Interpreter::default().evaluate_expression(expression)
}

#[derive(Default)]
struct Interpreter<'a> {
    functions: &'a [Function],
    memory: Memory,
    /// WGSL has no recursion, so a variable has one address at a time. A pointer maps to the
    /// address that it points to.
    addresses: BTreeMap<VariableId, Address>,
    consumed_fuel: u32,
    coverage: Coverage,
}

/// How a statement completes.
enum Completion {
    Next,
    Break,
    Continue,
    Return(Option<Value>),
}

impl Interpreter<'_> {
    fn consume_fuel(&mut self) -> Result<()> {
        self.consumed_fuel += 1;
        if self.consumed_fuel > MAX_FUEL { Err(EvaluationError::OutOfFuel) } else { Ok(()) }
    }

    fn execute_declaration(&mut self, declaration: &Declaration) -> Result<()> {
        let Declaration { variable, initializer } = declaration;
        let address = match initializer {
            Some(initializer) => self.evaluate_argument(initializer)?,
            None => self.memory.allocate_value(&variable.ty, &vec![0; variable.ty.scalar_count()]),
        };
        self.addresses.insert(variable.id, address);
        Ok(())
    }

    /// Returns the address that a pointer points to, or else that of a copy of the value.
    fn evaluate_argument(&mut self, expression: &Expression) -> Result<Address> {
        if let Op::AddressOf = expression.op {
            return Ok(self.evaluate_reference(&expression.operands[0])?.address);
        }
        let value = self.evaluate_expression(expression)?;
        Ok(self.memory.allocate_value(&expression.ty, &value))
    }

    /// Evaluates the indices of an access path without loading from it. If the root of the path is
    /// a value, the result refers to a temporary.
    fn evaluate_reference(&mut self, expression: &Expression) -> Result<Reference> {
        let Expression { ty, op, operands } = expression;
        Ok(match op {
            Op::Variable(variable) => Reference::from(match &variable.kind {
                VariableKind::Const(value) | VariableKind::Override { value, .. } => {
                    self.memory.allocate_value(ty, value)
                }
                _ => *self.addresses.get(&variable.id).ok_or(EvaluationError::Undefined)?,
            }),
            Op::Member(index) => {
                self.evaluate_reference(&operands[0])?.select_element(&operands[0].ty, *index)
            }
            Op::Index => self.evaluate_indexing(&operands[0], &operands[1])?,
            Op::Swizzle(components) => {
                self.evaluate_reference(&operands[0])?.apply_swizzle(components)
            }
            Op::BufferView | Op::BufferArrayView => self.evaluate_buffer_view(expression)?.into(),
            _ => self.evaluate_argument(expression)?.into(),
        })
    }

    fn evaluate_indexing(&mut self, base: &Expression, index: &Expression) -> Result<Reference> {
        let reference = self.evaluate_reference(base)?;
        let load_base = |memory: &Memory| memory.load_value(&reference, &base.ty);
        let old_value = index.contains_call().then(|| load_base(&self.memory));
        // docs/guarantees.md: an index is clamped as an unsigned integer.
        let (position, count) = (self.evaluate_scalar(index)? as usize, base.ty.element_count());
        self.coverage.record_if(Feature::IndexJustPastEnd, position == count);
        let clamped_index = position.min(count - 1);
        let is_base_modified = old_value.is_some_and(|value| value != load_base(&self.memory));
        self.coverage.record_indexing(base, index, is_base_modified);
        Ok(reference.select_element(&base.ty, clamped_index))
    }

    /// WGSL: `bufferView`, `bufferArrayView`.
    fn evaluate_buffer_view(&mut self, view: &Expression) -> Result<Address> {
        let Expression { ty, operands, .. } = view;
        let buffer = self.evaluate_reference(&operands[0])?;
        let offset = self.evaluate_scalar(&operands[1])? as usize;
        let mut size = ty.size_in_bytes();
        if let Some(size_argument) = operands.get(2) {
            size = self.evaluate_scalar(size_argument)? as usize;
            if size / ty.element_type(0).stride_in_bytes() != ty.element_count() {
                return Err(EvaluationError::Indeterminate);
            }
        }
        if offset + size > operands[0].ty.size_in_bytes() {
            return Err(EvaluationError::Indeterminate);
        }
        Ok(buffer.address + (offset & !(ty.alignment_in_bytes() - 1)))
    }

    fn evaluate_scalar(&mut self, expression: &Expression) -> Result<u64> {
        Ok(self.evaluate_expression(expression)?[0])
    }

    fn evaluate_expression(&mut self, expression: &Expression) -> Result<Value> {
        let Expression { ty, op, operands } = expression;
        match op {
            Op::Literal(bits) => Ok(vec![*bits]),
            Op::Variable(_)
            | Op::Member(_)
            | Op::Index
            | Op::Swizzle(_)
            | Op::AddressOf
            | Op::BufferView
            | Op::BufferArrayView => {
                let reference = self.evaluate_reference(expression)?;
                self.coverage.record_load(expression);
                self.memory.load_value(&reference, ty)
            }
            Op::ArrayLength => {
                // This fails in a const-expression.
                self.evaluate_reference(&operands[0])?;
                self.coverage.record_if(Feature::ArrayLength, true);
                Ok(vec![operands[0].ty.element_count() as u64])
            }
            Op::Call(callee) => {
                self.call_function(*callee, operands)?.ok_or(EvaluationError::Undefined)
            }
            Op::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr)) => {
                let left = self.evaluate_scalar(&operands[0])?;
                let short_circuits = (left != 0) == (*op == BinaryOp::LogicalOr);
                if short_circuits { Ok(vec![left]) } else { self.evaluate_expression(&operands[1]) }
            }
            Op::Construct
            | Op::Convert
            | Op::Bitcast
            | Op::ToFixedPoint
            | Op::Negate
            | Op::Not
            | Op::Binary(_)
            | Op::Builtin(_) => {
                let values = operands.iter().map(|operand| {
                    Ok(Operand { ty: &operand.ty, value: self.evaluate_expression(operand)? })
                });
                let values = values.collect::<Result<Vec<_>>>()?;
                self.coverage.record_operation(expression, &values);
                apply_operation(op, ty, &values)
            }
        }
    }

    fn call_function(&mut self, id: FunctionId, arguments: &[Expression]) -> Result<Option<Value>> {
        self.consume_fuel()?;
        let callee = self.functions.iter().find(|function| function.id == id);
        let callee = callee.ok_or(EvaluationError::Undefined)?;
        let addresses = arguments.iter().map(|argument| self.evaluate_argument(argument));
        let addresses = addresses.collect::<Result<Vec<_>>>()?;
        self.addresses
            .extend(callee.parameters.iter().map(|parameter| parameter.id).zip(addresses));
        let completion = self.execute_block(&callee.body)?;
        Ok(if let Completion::Return(value) = completion { value } else { None })
    }

    /// WGSL: Compound Assignment, Swizzle Assignment. The old value is loaded before `source` is
    /// evaluated, and the components outside a swizzle keep what `source` wrote to them.
    fn execute_assignment(
        &mut self,
        target: &Expression,
        op: Option<BinaryOp>,
        source: &Expression,
    ) -> Result<()> {
        let reference = self.evaluate_reference(target)?;
        let value = match op {
            Some(op) => {
                let left = self.memory.load_value(&reference, &target.ty)?;
                let operands = [
                    Operand { ty: &target.ty, value: left },
                    Operand { ty: &source.ty, value: self.evaluate_expression(source)? },
                ];
                apply_operation(&Op::Binary(op), &target.ty, &operands)?
            }
            None => self.evaluate_expression(source)?,
        };
        self.coverage.record_assignment(target, op, source);
        self.memory.store_value(&reference, &target.ty, &value);
        Ok(())
    }

    fn execute_block(&mut self, block: &[Statement]) -> Result<Completion> {
        for statement in block {
            match self.execute_statement(statement)? {
                Completion::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Completion::Next)
    }

    fn execute_statement(&mut self, statement: &Statement) -> Result<Completion> {
        match statement {
            Statement::Declare(declaration) => self.execute_declaration(declaration)?,
            Statement::Assign(target, op, source) => {
                self.execute_assignment(target, *op, source)?
            }
            Statement::Call(callee, arguments) => _ = self.call_function(*callee, arguments)?,
            Statement::Barrier => {}
            Statement::Block(body) => return self.execute_block(body),
            Statement::If(condition, then_block, else_block) => {
                let is_true = self.evaluate_scalar(condition)? != 0;
                return self.execute_block(if is_true { then_block } else { else_block });
            }
            Statement::Switch(selector, clauses) => {
                let find_clause =
                    |value| clauses.iter().find(|clause| clause.selectors.contains(&value));
                let clause =
                    find_clause(Some(self.evaluate_scalar(selector)?)).or(find_clause(None));
                match self.execute_block(&clause.ok_or(EvaluationError::Undefined)?.body)? {
                    Completion::Break => {}
                    completion => return Ok(completion),
                }
            }
            Statement::For { initializer, condition, update, body } => {
                self.execute_block(initializer)?;
                return self.execute_loop(Some(condition), body, update, None);
            }
            Statement::Loop { body, continuing, break_if } => {
                return self.execute_loop(None, body, continuing, break_if.as_ref());
            }
            Statement::Break => return Ok(Completion::Break),
            Statement::Continue => return Ok(Completion::Continue),
            Statement::Return(result) => {
                let value = result.as_ref().map(|result| self.evaluate_expression(result));
                return Ok(Completion::Return(value.transpose()?));
            }
        }
        Ok(Completion::Next)
    }

    fn execute_loop(
        &mut self,
        condition: Option<&Expression>,
        body: &[Statement],
        continuing: &[Statement],
        break_if: Option<&Expression>,
    ) -> Result<Completion> {
        while condition.map_or(Ok(1), |condition| self.evaluate_scalar(condition))? != 0 {
            self.consume_fuel()?;
            match self.execute_block(body)? {
                Completion::Break => break,
                Completion::Next | Completion::Continue => self.execute_block(continuing)?,
                completion @ Completion::Return(_) => return Ok(completion),
            };
            if break_if.map_or(Ok(0), |condition| self.evaluate_scalar(condition))? != 0 {
                break;
            }
        }
        Ok(Completion::Next)
    }
}
