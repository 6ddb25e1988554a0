//! Checks buffer views against the sizes of the buffers that calls pass to them.
//!
//! WGSL, Buffer View Built-in Functions: a view's buffer size is the minimum of the originating
//! variable's size and that of each fixed-size parameter in the call stack. A call never enlarges a
//! buffer, so the minimum is the last fixed size, and only runtime-sized parameters need analysis.

use crate::eval::ViewError;
use crate::{Diagnostic, FunctionId, InstId, LazyBTreeMap, Module, PipelineCheck, Span, Value};

/// Requires `buffer` to be at least as large as `extent`.
#[derive(Clone, Copy, Debug)]
pub struct BufferConstraint {
    pub buffer: BufferSize,
    pub extent: BufferExtent,
    /// The view, or the argument of the call.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum BufferSize {
    /// A byte count that is a constant or an override-expression.
    Fixed(Value),
    /// The size of each argument for this `Param`, which points to a runtime-sized buffer.
    Parameter(InstId),
}

#[derive(Clone, Copy, Debug)]
pub enum BufferExtent {
    /// `offset` and `size` are present if they are constants or override-expressions.
    View { offset: Option<Value>, size: Option<Value>, min_type_size: u32 },
    /// The largest extent of the views of this `Param` of a callee.
    Parameter(InstId),
}

/// For each runtime-sized buffer parameter, the largest end offset of a view, and that view's span.
#[derive(Default)]
pub struct RequiredBufferSizes(LazyBTreeMap<InstId, (i64, Span)>);

impl RequiredBufferSizes {
    /// Checks `constraint`, or records it for the callers. A callee's constraints must come first.
    /// `get_integer` returns `None` for a value that is not known yet.
    pub fn apply_constraint(
        &mut self,
        constraint: BufferConstraint,
        get_integer: impl Fn(Value) -> Option<i64>,
    ) -> Result<(), Diagnostic> {
        let (end, view_span) = match constraint.extent {
            BufferExtent::View { offset, size, min_type_size } => {
                let [offset, size] = [offset, size].map(|value| value.and_then(&get_integer));
                (compute_view_end(offset, size, min_type_size), constraint.span)
            }
            BufferExtent::Parameter(parameter) => match self.0.get(&parameter) {
                Some(&required) => required,
                None => return Ok(()),
            },
        };
        match constraint.buffer {
            BufferSize::Parameter(parameter) => {
                let required = self.0.entry(parameter).or_default();
                *required = (end, view_span).max(*required);
            }
            BufferSize::Fixed(size) => {
                if let Some(size) = get_integer(size).filter(|&size| size < end) {
                    let error = ViewError::OutOfBounds { end, length: size as u32 };
                    return Err(Diagnostic::error(constraint.span, error.to_string())
                        .with_label(constraint.span, format!("this buffer has {size} bytes"))
                        .with_label(view_span, format!("this view of it ends at byte {end}")));
                }
            }
        }
        Ok(())
    }
}

/// Applies the constraints of `functions` with the overrides' values. Each callee is among them, or
/// has been applied to `required` by an earlier call.
pub fn check_buffer_constraints(
    module: &Module,
    required: &mut RequiredBufferSizes,
    functions: impl Iterator<Item = FunctionId>,
    get_integer: impl Fn(Value) -> Option<i64>,
) -> Result<(), Diagnostic> {
    let mut constraints = Vec::new();
    for function in functions {
        for check in &module.pipeline_checks[module.functions[function].pipeline_checks] {
            if let &PipelineCheck::Buffer(constraint) = check {
                constraints.push((function, constraint));
            }
        }
    }
    // A callee has a lower id than its callers.
    constraints.sort_by_key(|&(function, _)| function);
    constraints
        .into_iter()
        .try_for_each(|(_, constraint)| required.apply_constraint(constraint, &get_integer))
}

/// The lowest byte offset at which a view can end. An operand that is `None` is not known.
// gpuweb proposals/buffer-view.md bounds `MinTypeSize(T) + offset` for `bufferArrayView` too.
pub(crate) fn compute_view_end(offset: Option<i64>, size: Option<i64>, min_type_size: u32) -> i64 {
    offset.unwrap_or(0) + size.unwrap_or(min_type_size.into())
}
