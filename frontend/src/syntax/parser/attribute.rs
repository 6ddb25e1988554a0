//! Table-driven parsing of attributes, with checks of their arguments and targets.
//!
//! WGSL: Attributes

use wgslc_ir::hint::unlikely;
use wgslc_ir::{Diagnostic, Dialect, List, Span, Stage};

use super::filter::FilterSet;
use super::synchronize::is_attribute_terminator;
use super::{ErrorReported, ParseResult, Parser};
use crate::Departure;
use crate::message_format::{find_closest_match, truncate_text};
use crate::syntax::ast::{Attribute, AttributeKind, ExprId, Ident};
use crate::syntax::token::TokenKind;

const _: () = assert!(Stage::ALL.len() == 9, "add the new stage to `define_attributes!`");

/// The syntactic element that an attribute list applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AttributeTarget {
    Function,
    Parameter,
    ReturnType,
    Member,
    Var,
    Override,
    /// A block, or a statement that contains blocks.
    Block,
    // The declarations that accept no attributes.
    Const,
    Struct,
    Alias,
    ConstAssert,
}

impl AttributeTarget {
    fn is_module_scope_declaration(self) -> bool {
        match self {
            Self::Function
            | Self::Var
            | Self::Override
            | Self::Const
            | Self::Struct
            | Self::Alias
            | Self::ConstAssert => true,
            Self::Parameter | Self::ReturnType | Self::Member | Self::Block => false,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Function => "a function",
            Self::Parameter => "a parameter",
            Self::ReturnType => "a return type",
            Self::Member => "a structure member",
            Self::Var => "a module-scope `var`",
            Self::Override => "an `override`",
            Self::Block => "a statement",
            Self::Struct => "a `struct`",
            Self::Alias => "an `alias`",
            Self::ConstAssert => "a `const_assert`",
            Self::Const => "a `const`",
        }
    }
}

/// The arguments that an attribute accepts, and the constructor of its node.
#[derive(Clone, Copy)]
enum ArgumentSpec {
    None(AttributeKind),
    One(fn(ExprId) -> AttributeKind),
    OneToThree(fn(List<ExprId>) -> AttributeKind),
    OneName(fn(Ident) -> AttributeKind),
    OneOrTwoNames(fn(Ident, Option<Ident>) -> AttributeKind),
}

struct AttributeSpec {
    arguments: ArgumentSpec,
    targets: &'static [AttributeTarget],
}

const IO_TARGETS: &[AttributeTarget] =
    &[AttributeTarget::Member, AttributeTarget::Parameter, AttributeTarget::ReturnType];
const FUNCTION_TARGETS: &[AttributeTarget] = &[AttributeTarget::Function];
const DIAGNOSTIC_TARGETS: &[AttributeTarget] = &[AttributeTarget::Function, AttributeTarget::Block];

macro_rules! define_attributes {
    ($($name:literal => $arguments:expr, $targets:expr;)*) => {
        /// The name of every attribute except `@diagnostic`.
        const ATTRIBUTE_NAMES: &[&str] = &[$($name,)*];

        #[inline(always)]
        fn find_attribute_spec(name: &str) -> Option<&'static AttributeSpec> {
            use ArgumentSpec::{None, One, OneName, OneOrTwoNames, OneToThree};
            use AttributeKind as A;
            // Unlike string patterns, which call `memcmp`, these comparisons have constant lengths.
            $(if name.as_bytes().try_into().is_ok_and(|bytes: &[u8; $name.len()]| bytes == $name.as_bytes()) {
                return Some(&const { AttributeSpec { arguments: $arguments, targets: $targets } });
            })*
            Option::None
        }
    };
}

define_attributes! {
    "group" => One(A::Group), &[AttributeTarget::Var];
    "binding" => One(A::Binding), &[AttributeTarget::Var];
    "location" => One(A::Location), IO_TARGETS;
    "builtin" => OneOrTwoNames(|value, depth_mode| A::Builtin { value, depth_mode }), IO_TARGETS;
    "compute" => None(A::Compute), FUNCTION_TARGETS;
    "workgroup_size" => OneToThree(A::WorkgroupSize), FUNCTION_TARGETS;
    "vertex" => None(A::Vertex), FUNCTION_TARGETS;
    "fragment" => None(A::Fragment), FUNCTION_TARGETS;
    "interpolate" => OneOrTwoNames(|kind, sampling| A::Interpolate { kind, sampling }), IO_TARGETS;
    "align" => One(A::Align), &[AttributeTarget::Member];
    "size" => One(A::Size), &[AttributeTarget::Member];
    "id" => One(A::Id), &[AttributeTarget::Override];
    "invariant" => None(A::Invariant), IO_TARGETS;
    "must_use" => None(A::MustUse), FUNCTION_TARGETS;
    "blend_src" => One(A::BlendSrc), IO_TARGETS;
    "subgroup_size" => One(A::SubgroupSize), FUNCTION_TARGETS;
    // The `wgpu` dialect, for which the checker tests.
    "task" => None(A::Task), FUNCTION_TARGETS;
    "mesh" => One(A::Mesh), FUNCTION_TARGETS;
    "payload" => One(A::Payload), FUNCTION_TARGETS;
    "per_primitive" => None(A::PerPrimitive), IO_TARGETS;
    "ray_generation" => None(A::RayGeneration), FUNCTION_TARGETS;
    "any_hit" => None(A::AnyHit), FUNCTION_TARGETS;
    "closest_hit" => None(A::ClosestHit), FUNCTION_TARGETS;
    "miss" => None(A::Miss), FUNCTION_TARGETS;
    "incoming_payload" => One(A::IncomingPayload), FUNCTION_TARGETS;
    "early_depth_test" => OneName(A::EarlyDepthTest), FUNCTION_TARGETS;
    "coherent" => None(A::Coherent), &[AttributeTarget::Var];
    "volatile" => None(A::Volatile), &[AttributeTarget::Var];
}

/// The number of leading [`ATTRIBUTE_NAMES`] that the specification defines.
const STANDARD_ATTRIBUTE_COUNT: usize = 16;

/// The attributes of module-scope declarations to which [`Departure::MisplacedAttribute`] does not
/// apply.
const STRICTLY_PLACED_ATTRIBUTES: [&str; 5] =
    ["group", "binding", "must_use", "diagnostic", "subgroup_size"];

impl Parser<'_> {
    /// Parses the optional attributes of a `target`.
    #[inline(always)]
    pub(super) fn parse_attributes(&mut self, target: AttributeTarget) -> List<Attribute> {
        if self.is_at(TokenKind::At) {
            self.parse_attribute_list(Some(target))
        } else {
            List::EMPTY
        }
    }

    /// Parses the optional attributes of a module-scope declaration, looking ahead for its keyword.
    pub(super) fn parse_declaration_attributes(&mut self) -> List<Attribute> {
        if !self.is_at(TokenKind::At) {
            return List::EMPTY;
        }
        let mut previous = TokenKind::End;
        let mut depth = 0u32;
        let first_of_declaration = self.tokens[self.position..].iter().find(|token| {
            let is_name = std::mem::replace(&mut previous, token.kind) == TokenKind::At;
            match token.kind {
                TokenKind::At => depth = 0,
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen if depth > 0 => depth -= 1,
                TokenKind::Const if is_name => {}
                kind => return is_attribute_terminator(kind) || depth == 0 && !is_name,
            }
            false
        });
        self.parse_attribute_list(first_of_declaration.and_then(|token| match token.kind {
            TokenKind::Fn => Some(AttributeTarget::Function),
            TokenKind::Var => Some(AttributeTarget::Var),
            TokenKind::Override => Some(AttributeTarget::Override),
            TokenKind::Const => Some(AttributeTarget::Const),
            TokenKind::Struct => Some(AttributeTarget::Struct),
            TokenKind::Alias => Some(AttributeTarget::Alias),
            TokenKind::ConstAssert => Some(AttributeTarget::ConstAssert),
            _ => None,
        }))
    }

    /// `target` is `None` if no declaration follows the attributes.
    fn parse_attribute_list(&mut self, target: Option<AttributeTarget>) -> List<Attribute> {
        let first = self.ast.attributes.item_count();
        let mut filters = None;
        while self.is_at(TokenKind::At) {
            let position = self.position;
            if self.parse_attribute(target, first, &mut filters).is_err() {
                self.skip_attribute(position);
            }
        }
        self.ast.attributes.list_since(first)
    }

    /// `first` is the pool index at which the current attribute list starts.
    fn parse_attribute(
        &mut self,
        target: Option<AttributeTarget>,
        first: usize,
        filters: &mut Option<FilterSet>,
    ) -> ParseResult<()> {
        let at_sign = self.advance();
        let name_span = at_sign.span.to(self.token.span);
        let name = self.get_text(self.token.span);
        if unlikely(self.eat(TokenKind::Diagnostic)) {
            self.check_attribute_target(name_span, name, DIAGNOSTIC_TARGETS, target)?;
            return self.parse_filter(at_sign, filters.get_or_insert_default());
        }
        let Some(spec) = find_attribute_spec(name) else {
            return Err(self.report_unknown_attribute(name_span));
        };
        self.advance();
        let is_on_target = self.check_attribute_target(name_span, name, spec.targets, target)?;
        let kind = self.parse_attribute_arguments(name_span, name, spec)?;
        if !is_on_target {
            return Ok(());
        }
        let span = self.get_span_from(name_span.start);
        let previous = &self.ast[self.ast.attributes.list_since(first)];
        let has_same_kind = |other: &&Attribute| {
            std::mem::discriminant(&other.kind) == std::mem::discriminant(&kind)
        };
        match previous.iter().find(has_same_kind).copied() {
            Some(previous) => self.errors.report(|| {
                Diagnostic::error(span, format!("`@{name}` is given twice"))
                    .with_label(previous.span, "first given here")
            }),
            None => self.ast.attributes.push(Attribute { kind, span }),
        }
        Ok(())
    }

    /// Returns `false` if the attribute is misplaced, and the dialect ignores it.
    #[inline(always)]
    fn check_attribute_target(
        &mut self,
        name_span: Span,
        name: &str,
        allowed: &[AttributeTarget],
        target: Option<AttributeTarget>,
    ) -> ParseResult<bool> {
        match target {
            Some(target) if !allowed.contains(&target) => {
                self.report_misplaced_attribute(name_span, name, allowed, target).map(|()| false)
            }
            _ => Ok(true),
        }
    }

    #[cold]
    fn report_misplaced_attribute(
        &mut self,
        name_span: Span,
        name: &str,
        allowed: &[AttributeTarget],
        target: AttributeTarget,
    ) -> ParseResult<()> {
        let build_error = || {
            let allowed: Vec<_> = allowed.iter().map(|target| target.describe()).collect();
            Diagnostic::error(
                name_span,
                format!("`@{name}` cannot be put on {}", target.describe()),
            )
            .with_note(format!("it belongs on {}", allowed.join(" or ")))
        };
        if target.is_module_scope_declaration()
            && allowed[0].is_module_scope_declaration()
            && !STRICTLY_PLACED_ATTRIBUTES.contains(&name)
        {
            return self.report_departure(Departure::MisplacedAttribute, build_error);
        }
        Err(self.report_error(build_error))
    }

    fn parse_attribute_arguments(
        &mut self,
        name_span: Span,
        name: &str,
        spec: &AttributeSpec,
    ) -> ParseResult<AttributeKind> {
        let expected = match spec.arguments {
            ArgumentSpec::None(kind) if !self.is_at(TokenKind::OpenParen) => return Ok(kind),
            ArgumentSpec::None(_) => {
                self.parse_expression_arguments()?;
                "no arguments, and no parentheses"
            }
            ArgumentSpec::One(make_kind) => {
                if let Some(argument) = self.try_parse_leaf_argument() {
                    return Ok(make_kind(argument));
                }
                let arguments = self.parse_expression_arguments()?;
                match self.ast[arguments] {
                    [argument] => return Ok(make_kind(argument)),
                    _ => "one argument",
                }
            }
            ArgumentSpec::OneToThree(make_kind) => match self.parse_expression_arguments()? {
                arguments if (1..=3).contains(&arguments.len()) => return Ok(make_kind(arguments)),
                _ => "one to three arguments",
            },
            ArgumentSpec::OneName(make_kind) => match self.parse_ident_arguments()? {
                [Some(first), None, _] => return Ok(make_kind(first)),
                _ => "one name",
            },
            ArgumentSpec::OneOrTwoNames(make_kind) => match self.parse_ident_arguments()? {
                [Some(first), second, None] => return Ok(make_kind(first, second)),
                _ => "one or two names",
            },
        };
        let span = self.get_span_from(name_span.start);
        Err(self.report_error(|| Diagnostic::error(span, format!("`@{name}` takes {expected}"))))
    }

    /// Parses an optional list of expressions.
    #[inline(always)]
    fn parse_expression_arguments(&mut self) -> ParseResult<List<ExprId>> {
        match self.is_at(TokenKind::OpenParen) {
            true => self.parse_expression_list(TokenKind::CloseParen),
            false => Ok(List::EMPTY),
        }
    }

    /// Parses an optional list of identifiers and returns the first three, one more than any
    /// attribute accepts.
    fn parse_ident_arguments(&mut self) -> ParseResult<[Option<Ident>; 3]> {
        let mut names = [None; 3];
        if !self.is_at(TokenKind::OpenParen) {
            return Ok(names);
        }
        let open_delimiter = self.advance().span;
        self.parse_comma_list(open_delimiter, TokenKind::CloseParen, |parser| {
            let name = parser.parse_ident("a name")?;
            if let Some(empty_slot) = names.iter_mut().find(|slot| slot.is_none()) {
                *empty_slot = Some(name);
            }
            Ok(())
        })?;
        Ok(names)
    }

    #[cold]
    fn report_unknown_attribute(&mut self, name_span: Span) -> ErrorReported {
        if !self.token.is_identifier_or_reserved() && !self.token.kind.is_keyword() {
            return self.report_expected("the name of an attribute");
        }
        let name = self.advance().span;
        let name = self.get_text(name);
        let names = match self.dialect.includes(Dialect::Wgpu) {
            true => ATTRIBUTE_NAMES,
            false => &ATTRIBUTE_NAMES[..STANDARD_ATTRIBUTE_COUNT],
        };
        self.report_error(|| {
            let error = Diagnostic::error(
                name_span,
                format!("unknown attribute `@{}`", truncate_text(name)),
            );
            let known_names = names.iter().copied().chain(["diagnostic"]);
            match name {
                "const" => Diagnostic::error(name_span, "only built-in functions can be `@const`"),
                "stage" => {
                    error.with_help("this is old WGSL; write `@vertex`, `@fragment` or `@compute`")
                }
                "block" | "stride" => error.with_help("this is old WGSL; leave it out"),
                "if" | "elif" | "else" => {
                    error.with_help("this is WESL; give the file the extension `.wesl`")
                }
                "second_blend_source" => {
                    error.with_help("this is wgpu's old syntax; write `@blend_src(1)`")
                }
                _ => match find_closest_match(name, known_names) {
                    Some(closest) => error.with_help(format!("did you mean `@{closest}`?")),
                    None => error,
                },
            }
        })
    }
}
