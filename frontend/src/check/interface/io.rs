//! Validation of the I/O attributes of a parameter, result or member, independent of the stage.

use smallvec::SmallVec;
use wgslc_ir::{
    ArraySize, BuiltinValue, DepthMode, Diagnostic, Extension, Interpolation, Io, LanguageFeature,
    List, Member, Sampling, Scalar, Span, Type, TypeId, named_enum,
};

use super::builtin_value::{get_builtin_type, get_required_features};
use crate::Departure;
use crate::check::scalar_rules::is_user_io_scalar;
use crate::check::{Checked, Checker};
use crate::message_format::format_list;
use crate::syntax::{Attribute, AttributeKind, ExprId, Ident};

named_enum! {
    pub enum Direction {
        Input = "input",
        Output = "output",
        /// A member of an element of a mesh shader's `vertices`.
        VertexOutput = "vertex output",
        /// A member of an element of a mesh shader's `primitives`.
        PrimitiveOutput = "primitive output",
    }
}

/// The declaration that has a list of I/O attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IoOwner {
    /// A parameter or the result of an entry point.
    EntryPoint,
    /// A member of a structure, which may or may not be used by an entry point.
    Member,
}

/// The key that must be unique among the inputs, and among the outputs, of an entry point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum IoSlot {
    Builtin(BuiltinValue),
    Location(u32, Option<u8>),
}

#[derive(Default)]
pub struct IoSlots {
    slots: SmallVec<[(IoSlot, Span); 16]>,
    /// A Bloom filter of `slots`, so that they are sorted only if two may be equal.
    filter: u64,
    may_have_duplicates: bool,
}

impl IoSlots {
    pub fn add_slot(&mut self, io: Io, ty: TypeId, span: Span) {
        // Vulkan: Location and Component Assignment. A location holds 16 bytes.
        if let (Io::Location { location, .. }, Some(scalar), Some(count)) =
            (io, ty.scalar(), ty.component_count())
            && scalar.size() * count > 16
        {
            self.push(IoSlot::Location(location.wrapping_add(1), None), span);
        }
        match io {
            Io::Builtin { value, .. } => self.push(IoSlot::Builtin(value), span),
            Io::Location { location, blend_src, .. } => {
                self.push(IoSlot::Location(location, blend_src), span)
            }
            Io::PointSize => {}
        }
    }

    #[inline]
    fn push(&mut self, slot: IoSlot, span: Span) {
        let bit = 1u64.rotate_left(match slot {
            IoSlot::Builtin(value) => u64::BITS / 2 + value as u32,
            IoSlot::Location(location, _) => location,
        });
        self.may_have_duplicates |= self.filter & bit != 0;
        self.filter |= bit;
        self.slots.push((slot, span));
    }
}

/// The unvalidated I/O attributes of one attribute list, each with its span.
#[derive(Default)]
struct IoAttributes {
    builtin: Option<(Ident, Option<Ident>, Span)>,
    invariant: Option<Span>,
    per_primitive: Option<Span>,
    location: Option<(ExprId, Span)>,
    blend_src: Option<(ExprId, Span)>,
    interpolate: Option<(Ident, Option<Ident>, Span)>,
}

impl Checker<'_> {
    /// Checks the I/O attributes in `list`, on a declaration whose `type_expr` resolves to `ty`.
    // WGSL: Inter-stage Input and Output Interface; `interpolate`; `blend_src`; `invariant`
    #[inline(always)]
    pub fn check_io_attributes(
        &mut self,
        list: List<Attribute>,
        ty: Checked<TypeId>,
        type_expr: ExprId,
        owner: IoOwner,
    ) -> Checked<Option<Io>> {
        if list.is_empty() { Ok(None) } else { self.resolve_io(list, ty, type_expr, owner) }
    }

    fn resolve_io(
        &mut self,
        list: List<Attribute>,
        ty: Checked<TypeId>,
        type_expr: ExprId,
        owner: IoOwner,
    ) -> Checked<Option<Io>> {
        let mut attributes = IoAttributes::default();
        for &Attribute { kind, span } in &self.ast[list] {
            match kind {
                AttributeKind::Builtin { value, depth_mode } => {
                    attributes.builtin = Some((value, depth_mode, span))
                }
                AttributeKind::Invariant => attributes.invariant = Some(span),
                AttributeKind::PerPrimitive => attributes.per_primitive = Some(span),
                AttributeKind::Location(expr) => attributes.location = Some((expr, span)),
                AttributeKind::BlendSrc(expr) => attributes.blend_src = Some((expr, span)),
                AttributeKind::Interpolate { kind, sampling } => {
                    attributes.interpolate = Some((kind, sampling, span))
                }
                _ => {}
            }
        }
        let io = match (attributes.builtin, attributes.location) {
            (Some((.., builtin)), Some((_, location))) => {
                return Err(self.report_diagnostic(|| {
                    Diagnostic::error(location, "a built-in value cannot also have a `@location`")
                        .with_label(builtin, "declared as a built-in value here")
                }));
            }
            (Some((name, depth_mode, _)), None) => {
                let value = self.check_builtin_attribute(name)?;
                let depth_mode =
                    depth_mode.map(|mode| self.resolve_depth_mode(value, mode)).transpose()?;
                Some(Io::Builtin { value, invariant: attributes.invariant.is_some(), depth_mode })
            }
            (None, Some((location, _))) => {
                Some(self.check_location_attribute(location, &attributes, ty)?)
            }
            (None, None) => None,
        };
        if let Some(io) = io
            && let Some(message) =
                self.find_io_type_error(io, ty?, || self.quote_expr(type_expr).into())
        {
            self.report_io_error(owner, || Diagnostic::error(self.get_span(type_expr), message))?;
        }
        let needs_location = attributes
            .interpolate
            .map(|(.., span)| span)
            .or(attributes.blend_src.map(|(_, span)| span))
            .or(attributes.per_primitive);
        if let (Some(span), None) = (needs_location, attributes.location) {
            return Err(
                self.report_error(span, "this attribute also needs a `@location` attribute")
            );
        }
        match (attributes.invariant, io) {
            (None, _) | (_, Some(Io::Builtin { value: BuiltinValue::Position, .. })) => Ok(io),
            (Some(span), _) => {
                Err(self.report_error(span, "only a `@builtin(position)` can be `@invariant`"))
            }
        }
    }

    /// Reports an error that, in a structure, the dialect defers to an entry point's use of it.
    #[cold]
    fn report_io_error(&self, owner: IoOwner, build: impl FnOnce() -> Diagnostic) -> Checked<()> {
        match owner {
            IoOwner::EntryPoint => Err(self.report_diagnostic(build)),
            IoOwner::Member => self.report_departure(Departure::UnusedIoAttribute, build),
        }
    }

    /// Returns the reason that `io` cannot have the type `ty`, if there is one.
    // WGSL: Built-in Inputs and Outputs; User-defined Inputs and Outputs
    #[inline]
    pub(super) fn find_io_type_error(
        &self,
        io: Io,
        ty: TypeId,
        format_type: impl FnOnce() -> String,
    ) -> Option<String> {
        let is_numeric = |ty: TypeId| {
            ty.component_count().is_some() && ty.scalar().is_some_and(is_user_io_scalar)
        };
        let types = &self.module.types;
        match io {
            Io::Builtin { value, .. } => {
                let expected = get_builtin_type(value);
                (!expected.matches(types, ty)).then(|| {
                    format!(
                        "`{value}` has type {}, not `{}`",
                        expected.describe(self),
                        format_type()
                    )
                })
            }
            Io::Location { interpolation: Interpolation::PerVertex, .. } => match types.get(ty) {
                Type::Array { element, count: ArraySize::Fixed(3), .. } if is_numeric(element) => {
                    None
                }
                _ => Some(format!(
                    "a `per_vertex` input holds an array of 3 numeric scalars or vectors, not `{}`",
                    format_type()
                )),
            },
            Io::Location { .. } => (!is_numeric(ty)).then(|| {
                format!("a `@location` holds a numeric scalar or vector, not `{}`", format_type())
            }),
            Io::PointSize => None,
        }
    }

    // WGSL: Built-in Inputs and Outputs
    fn check_builtin_attribute(&self, name: Ident) -> Checked<BuiltinValue> {
        let value = self.resolve_dialect_name(
            name,
            "built-in value",
            BuiltinValue::ALL,
            BuiltinValue::name,
            BuiltinValue::dialect,
        )?;
        let features = get_required_features(value);
        if features.is_empty() {
            self.require_dialect(value.dialect(), name.span, format_args!("`@builtin({value})`"));
        }
        for &feature in features {
            self.require_feature(feature, name.span, format_args!("`{value}`"))?;
        }
        Ok(value)
    }

    // WGSL: `frag_depth`
    fn resolve_depth_mode(&self, value: BuiltinValue, mode: Ident) -> Checked<DepthMode> {
        if value != BuiltinValue::FragDepth {
            return Err(self.report_error(mode.span, "only `frag_depth` takes a second argument"));
        }
        self.require_feature(LanguageFeature::FragmentDepth, mode.span, "a depth mode")?;
        self.resolve_context_dependent_name(mode, "depth mode", DepthMode::ALL, DepthMode::name)
    }

    // WGSL: `location`; `blend_src`; User-defined Inputs and Outputs
    fn check_location_attribute(
        &mut self,
        expr: ExprId,
        attributes: &IoAttributes,
        ty: Checked<TypeId>,
    ) -> Checked<Io> {
        let location = self.check_integer_attribute(expr, "`@location`", 0..=u32::MAX)?;
        let blend_src = attributes.blend_src.map(|(expr, span)| {
            self.require_feature(Extension::DualSourceBlending, span, "`@blend_src`")?;
            self.check_integer_attribute(expr, "`@blend_src`", 0..=1).map(|source| source as u8)
        });
        if let Some(span) = attributes.per_primitive {
            self.require_feature(Extension::WgpuMeshShader, span, "`@per_primitive`")?;
        }
        let per_primitive = attributes.per_primitive.is_some();
        let scalar = ty.ok().and_then(TypeId::scalar);
        let (interpolation, sampling) = match attributes.interpolate {
            Some((kind, sampling, _)) => self.resolve_interpolation(kind, sampling)?,
            // VUID-StandaloneSpirv-Flat-04744, for the inputs on which wgpu requires no attribute.
            None if scalar == Some(Scalar::F64)
                || per_primitive && scalar.is_some_and(Scalar::is_integer) =>
            {
                (Interpolation::Flat, Sampling::First)
            }
            None => Default::default(),
        };
        Ok(Io::Location {
            location,
            blend_src: blend_src.transpose()?,
            interpolation,
            sampling,
            per_primitive,
        })
    }

    // WGSL: Interpolation
    fn resolve_interpolation(
        &self,
        kind: Ident,
        sampling: Option<Ident>,
    ) -> Checked<(Interpolation, Sampling)> {
        let span = kind.span;
        let kind = self.resolve_dialect_name(
            kind,
            "interpolation type",
            Interpolation::ALL,
            Interpolation::name,
            Interpolation::dialect,
        )?;
        let allowed: &[_] = match kind {
            Interpolation::Flat => &[Sampling::First, Sampling::Either],
            Interpolation::PerVertex => {
                self.require_feature(Extension::WgpuPerVertex, span, "`per_vertex` interpolation")?;
                &[Sampling::Center]
            }
            Interpolation::Perspective | Interpolation::Linear => {
                &[Sampling::Center, Sampling::Centroid, Sampling::Sample]
            }
        };
        let Some(name) = sampling else { return Ok((kind, allowed[0])) };
        let sampling = self.resolve_context_dependent_name(
            name,
            "interpolation sampling",
            Sampling::ALL,
            Sampling::name,
        )?;
        if allowed.contains(&sampling) {
            return Ok((kind, sampling));
        }
        Err(self.report_diagnostic(|| {
            Diagnostic::error(
                name.span,
                format!("`{kind}` interpolation cannot use `{sampling}` sampling"),
            )
            .with_help(format!("the choices are {}", format_list(allowed)))
        }))
    }

    /// Validates the `@location` and `@blend_src` attributes of `members`. These rules apply even
    /// if no entry point uses the structure.
    // WGSL: Input-output Locations
    pub fn check_member_locations(&self, members: &[Member]) {
        let locations = members.iter().filter_map(|member| match member.io {
            Some(Io::Location { location, blend_src, .. }) => Some((member, location, blend_src)),
            _ => None,
        });
        // Increasing locations have no duplicates.
        let mut next_location = 0;
        if locations.clone().all(|(_, location, blend_src)| {
            blend_src.is_none()
                && std::mem::replace(&mut next_location, u64::from(location) + 1) <= location.into()
        }) {
            return;
        }
        let Some((blend_member, ..)) =
            locations.clone().find(|(.., blend_src)| blend_src.is_some())
        else {
            let mut slots = IoSlots::default();
            for (member, location, _) in locations {
                slots.push(IoSlot::Location(location, None), member.span);
            }
            return self.report_duplicate_slots(&mut slots, IoOwner::Member);
        };
        match locations.collect::<Vec<_>>()[..] {
            [(first, 0, Some(first_source)), (second, 0, Some(second_source))]
                if first_source != second_source =>
            {
                if first.ty != second.ty {
                    self.report_diagnostic(|| {
                        Diagnostic::error(
                            second.span,
                            "the two `@blend_src` members must have the same type",
                        )
                        .with_label(
                            first.span,
                            format!("this is `{}`", self.display_type(first.ty)),
                        )
                        .with_label(
                            second.span,
                            format!("this is `{}`", self.display_type(second.ty)),
                        )
                    });
                }
            }
            _ if members.iter().any(|member| member.ty == TypeId::INVALID) => {}
            _ => {
                self.report_diagnostic(|| {
                    Diagnostic::error(
                        blend_member.span,
                        "dual-source blending needs exactly two members with locations",
                    )
                    .with_note(
                        "one is `@location(0) @blend_src(0)`, and the other `@location(0) \
                            @blend_src(1)`",
                    )
                });
            }
        }
    }

    // WGSL: Input-output Locations; Built-in Inputs and Outputs
    #[inline]
    pub fn report_duplicate_slots(&self, slots: &mut IoSlots, owner: IoOwner) {
        if slots.may_have_duplicates {
            self.report_equal_slots(&mut slots.slots, owner);
        }
    }

    #[cold]
    fn report_equal_slots(&self, slots: &mut [(IoSlot, Span)], owner: IoOwner) {
        slots.sort_by_key(|&(slot, _)| slot);
        for pair in slots.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            _ = self.report_io_error(owner, || {
                let attribute = match pair[1].0 {
                    IoSlot::Builtin(value) => format!("@builtin({value})"),
                    IoSlot::Location(location, _) => format!("@location({location})"),
                };
                Diagnostic::error(pair[1].1, format!("`{attribute}` is used twice"))
                    .with_label(pair[0].1, "first used here")
            });
        }
    }
}
