//! Type checking of value constructors and conversions.
//!
//! WGSL: Value Constructor Built-in Functions

use wgslc_ir::{ArraySize, Diagnostic, Op, Scalar, Type, TypeFlags, TypeId, limits};

use super::Call;
use crate::check::{Checked, Checker, Operand, Reported};
use crate::message_format::format_count;
use crate::syntax::TypeGenerator;

impl Checker<'_> {
    /// Checks a constructor without a template list, such as `vec3(...)` or `array(...)`.
    pub fn check_inferred_constructor(
        &mut self,
        generator: TypeGenerator,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let ty = match generator {
            TypeGenerator::Vector { components } => TypeId::vector(
                self.find_common_scalar(Scalar::AbstractInt, call, operands)?,
                components.into(),
            ),
            TypeGenerator::Matrix { columns, rows } if !operands.is_empty() => {
                let scalar = self.find_common_scalar(Scalar::AbstractFloat, call, operands)?;
                let Some(scalar) = scalar.common_type(Scalar::AbstractFloat) else {
                    return Err(self.report_error(
                        call.span,
                        format_args!("a matrix must hold `f32` or `f16`, not `{scalar}`"),
                    ));
                };
                TypeId::matrix(scalar, columns.into(), rows.into())
            }
            TypeGenerator::Array if !operands.is_empty() => {
                self.infer_array_type(call, operands)?
            }
            _ => self.resolve_type(call.callee)?,
        };
        self.check_constructor(ty, call, operands)
    }

    /// The scalar type that the components of all `operands` convert to, or `default` if empty.
    fn find_common_scalar(
        &self,
        default: Scalar,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Scalar> {
        let mut common: Option<(Scalar, usize)> = None;
        for (index, operand) in operands.iter().enumerate() {
            let scalar = operand
                .ty()
                .scalar()
                .ok_or_else(|| self.report_invalid_component(call, operands, index))?;
            common = match common {
                Some((current, source_index)) => match current.common_type(scalar) {
                    Some(unified) if unified == current => common,
                    Some(unified) => Some((unified, index)),
                    None => {
                        return Err(self.report_conflicting_arguments(
                            call,
                            operands,
                            [source_index, index],
                        ));
                    }
                },
                None => Some((scalar, index)),
            };
        }
        Ok(common.map_or(default, |(scalar, _)| scalar))
    }

    fn infer_array_type(&mut self, call: &Call, operands: &[Operand]) -> Checked<TypeId> {
        let mut source_index = 0;
        for (index, operand) in operands.iter().enumerate() {
            let (types, current) = (&self.module.types, operands[source_index].ty());
            if !types.converts_to(operand.ty(), current) {
                if !types.converts_to(current, operand.ty()) {
                    return Err(self.report_conflicting_arguments(
                        call,
                        operands,
                        [source_index, index],
                    ));
                }
                source_index = index;
            }
        }
        let element = operands[source_index].ty();
        self.require_constructible(
            element,
            self.get_span(call.arguments[source_index]),
            "an array element",
        )?;
        let ty = self.module.types.intern_array(element, ArraySize::Fixed(operands.len() as u32));
        self.check_type_limits(ty, call.span)
    }

    #[inline]
    pub fn check_constructor(
        &mut self,
        ty: TypeId,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        self.require_result_used(call)?;
        if let (Some(scalar), Some(size @ 2..), 2..) =
            (ty.scalar(), ty.component_count(), operands.len())
        {
            return self.check_vector_constructor(scalar, size, call, operands);
        }
        self.check_other_constructor(ty, call, operands)
    }

    /// The cases of [`Self::check_constructor`] other than a vector of several arguments.
    fn check_other_constructor(
        &mut self,
        ty: TypeId,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let flags = self.module.types.flags(ty);
        if flags.contains(TypeFlags::INVALID) {
            return Err(Reported);
        }
        if !flags.is_constructible() {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    call.span,
                    format!("`{}` has no constructor", self.quote_expr(call.callee)),
                )
                .with_note(self.explain_not_constructible(ty))
            }));
        }
        match (self.module.types.get(ty), &*operands) {
            (Type::SubgroupMatrix(_), _) | (_, [])
                if flags.contains(TypeFlags::SUBGROUP_MATRIX) =>
            {
                self.check_matrix_constructor(ty, call, operands)
            }
            (_, []) => Ok(self.get_zero_value(ty)),
            (Type::Scalar(_) | Type::Vector { .. }, &[operand])
                if operand.ty().component_count() == ty.component_count() =>
            {
                self.apply_conversion(operand, ty, call)
            }
            (Type::Matrix { .. }, &[operand])
                if operand.ty().columns_and_rows() == ty.columns_and_rows() =>
            {
                self.apply_conversion(operand, ty, call)
            }
            (Type::Scalar(_) | Type::Matrix { .. }, [operand]) => {
                Err(self.report_invalid_conversion(operand.ty(), ty, call))
            }
            (Type::Scalar(_), _) => Err(self.report_wrong_argument_count(call, 1, None)),
            (Type::Vector { scalar, .. }, &[operand]) if operand.ty().is_scalar() => {
                let component =
                    self.convert_to_type(operand, call.arguments[0], TypeId::from_scalar(scalar))?;
                self.apply_operation(Op::Splat, ty, &[component], call.span)
            }
            (Type::Vector { scalar, component_count }, _) => {
                self.check_vector_constructor(scalar, component_count, call, operands)
            }
            (Type::Matrix { scalar, columns, rows }, _) => {
                let operand_type = match operands.len() as u32 {
                    count if count == columns => TypeId::vector(scalar, rows),
                    count if count == columns * rows => TypeId::from_scalar(scalar),
                    count => {
                        let (name, scalars) = (self.quote_expr(call.callee), columns * rows);
                        let message = format!(
                            "`{name}` takes {columns} columns or {scalars} scalars, but is \
                                given {count} arguments"
                        );
                        return Err(self.report_error(call.span, message));
                    }
                };
                self.construct_composite(ty, call, operands, |_, _, _| operand_type)
            }
            _ => self.check_aggregate_constructor(ty, call, operands),
        }
    }

    fn apply_conversion(&mut self, operand: Operand, ty: TypeId, call: &Call) -> Checked<Operand> {
        if operand.ty() == ty {
            Ok(operand)
        } else {
            self.apply_operation(Op::Convert, ty, &[operand], call.span)
        }
    }

    #[inline(never)]
    fn check_vector_constructor(
        &mut self,
        scalar: Scalar,
        size: u32,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let mut component_count = 0;
        for (index, operand) in operands.iter().enumerate() {
            component_count += operand
                .ty()
                .component_count()
                .ok_or_else(|| self.report_invalid_component(call, operands, index))?;
        }
        if component_count != size {
            return Err(self.report_diagnostic(|| {
                let message = format!(
                    "`{}` has {size} components, but its arguments have {component_count}",
                    self.quote_expr(call.callee)
                );
                let vectors = operands
                    .iter()
                    .zip(call.arguments)
                    .filter(|(operand, _)| operand.ty().is_vector())
                    .take(size as usize);
                vectors.fold(Diagnostic::error(call.span, message), |error, (operand, &expr)| {
                    error.with_label(
                        self.get_span(expr),
                        format_count(
                            operand.ty().component_count().unwrap_or(1) as usize,
                            "component",
                        ),
                    )
                })
            }));
        }
        self.construct_composite(TypeId::vector(scalar, size), call, operands, |_, _, ty| {
            TypeId::vector(scalar, ty.component_count().unwrap_or(1))
        })
    }

    /// Checks the constructor of the array or structure `ty`.
    fn check_aggregate_constructor(
        &mut self,
        ty: TypeId,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let types = &self.module.types;
        let count = types.element_count(ty).unwrap_or(0) as usize;
        if operands.len() != count {
            return Err(self.report_wrong_argument_count(
                call,
                count,
                types.as_struct(ty).map(|structure| structure.span),
            ));
        }
        if count > limits::MAX_CONSTRUCTOR_ARGUMENTS {
            let limit = limits::MAX_CONSTRUCTOR_ARGUMENTS;
            return Err(self.report_error(
                self.get_span(call.callee),
                format_args!("a constructor can have at most {limit} arguments"),
            ));
        }
        self.construct_composite(ty, call, operands, |checker, index, _| {
            checker.module.types.element_type(ty, index)
        })
    }

    /// Converts each operand to `get_expected_type(self, index, operand_type)` and constructs `ty`.
    #[inline(always)]
    fn construct_composite(
        &mut self,
        ty: TypeId,
        call: &Call,
        operands: &mut [Operand],
        get_expected_type: impl Fn(&Self, u32, TypeId) -> TypeId,
    ) -> Checked<Operand> {
        let mut status = Ok(());
        for ((operand, &expr), index) in operands.iter_mut().zip(call.arguments).zip(0..) {
            let converted =
                self.convert_to_type(*operand, expr, get_expected_type(self, index, operand.ty()));
            status = status.and(converted.map(|converted| *operand = converted));
        }
        status?;
        self.apply_operation(Op::Construct, ty, operands, call.span)
    }

    #[cold]
    fn report_invalid_conversion(&self, from: TypeId, to: TypeId, call: &Call) -> Reported {
        self.report_diagnostic(|| {
            let (from, name) =
                (self.format_type_of(call.arguments[0], from), self.quote_expr(call.callee));
            let error =
                Diagnostic::error(call.span, format!("cannot convert `{from}` to `{name}`"));
            match to.is_matrix() {
                true => error.with_help(
                    "pass every column; WGSL neither resizes a matrix nor fills its diagonal",
                ),
                false => error,
            }
        })
    }

    #[cold]
    fn report_invalid_component(
        &self,
        call: &Call,
        operands: &[Operand],
        index: usize,
    ) -> Reported {
        let (name, ty) = (self.quote_expr(call.callee), self.display_type(operands[index].ty()));
        self.report_error(
            self.get_span(call.arguments[index]),
            format_args!("`{name}` cannot be made from `{ty}`"),
        )
    }

    #[cold]
    fn report_conflicting_arguments(
        &self,
        call: &Call,
        operands: &[Operand],
        indices: [usize; 2],
    ) -> Reported {
        self.report_diagnostic(|| {
            let message =
                format!("the arguments of `{}` have different types", self.quote_expr(call.callee));
            let error = Diagnostic::error(self.get_span(call.arguments[indices[1]]), message);
            indices.iter().fold(error, |error, &index| {
                error.with_label(
                    self.get_span(call.arguments[index]),
                    format!("this is `{}`", self.display_type(operands[index].ty())),
                )
            })
        })
    }
}
