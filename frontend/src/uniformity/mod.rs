//! Uniformity analysis by reachability in a dependency graph.
//!
//! WGSL: Analyzing the Uniformity Requirements of a Function
//!
//! Functions are analyzed callees first. `builder` creates a function's `graph`, in which a path
//! from a RequiredToBeUniform node to MayBeNonUniform is a uniformity failure. The same searches
//! compute the function's `tags` for its call sites. `plan` skips the graph for most functions.

mod binding_indices;
mod builder;
mod builtins;
mod calls;
mod control_flow;
mod early_exits;
mod graph;
mod plan;
mod prepass;
mod report;
mod tags;
mod variables;

use wgslc_ir::{Diagnostic, Features, FunctionFlags, LanguageFeature, Module};

pub use self::binding_indices::remove_uniform_accesses;
use self::builder::GraphBuilder;
use self::plan::FunctionPlan;
use self::tags::ModuleTags;
use crate::filters::DiagnosticFilters;

/// Appends a diagnostic for each uniformity failure. `module` must have no other errors.
pub fn check(
    module: &Module,
    filters: &DiagnosticFilters,
    features: &Features,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let functions = module.functions.as_slice().iter();
    let flags = functions.fold(FunctionFlags::empty(), |flags, function| flags | function.flags);
    let scopes = match features.has(LanguageFeature::SubgroupUniformity) {
        true => &[UniformityScope::WorkgroupOrDraw, UniformityScope::Subgroup][..],
        false => &[UniformityScope::Combined],
    };
    for &scope in scopes.iter().filter(|scope| scope.get_operations().intersects(flags)) {
        Context { module, filters, scope }.analyze_module(diagnostics);
    }
}

/// The set of invocations over which uniformity is defined.
// WGSL: Terminology and Concepts
#[derive(Clone, Copy, PartialEq, Eq)]
enum UniformityScope {
    WorkgroupOrDraw,
    Subgroup,
    /// The workgroup or draw scope, applied to subgroup operations too because the
    /// `subgroup_uniformity` feature is not supported.
    Combined,
    /// The invocations among which Vulkan requires a descriptor index to be dynamically uniform.
    InvocationGroup,
}

impl UniformityScope {
    /// The collective operations that require uniformity at this scope.
    fn get_operations(self) -> FunctionFlags {
        match self {
            Self::WorkgroupOrDraw => FunctionFlags::DERIVATIVE | FunctionFlags::BARRIER,
            Self::Subgroup => FunctionFlags::SUBGROUP | FunctionFlags::SUBGROUP_MATRIX,
            Self::Combined => FunctionFlags::COLLECTIVE,
            Self::InvocationGroup => FunctionFlags::empty(),
        }
    }
}

/// The immutable inputs of the analysis at one scope.
#[derive(Clone, Copy)]
struct Context<'m> {
    module: &'m Module,
    filters: &'m DiagnosticFilters,
    scope: UniformityScope,
}

impl Context<'_> {
    fn analyze_module(self, diagnostics: &mut Vec<Diagnostic>) {
        let Some(plans) = plan::plan_module(self) else { return };
        let mut tags = ModuleTags::new(self.module.functions.len());
        let mut builder = GraphBuilder::new(self);
        for (function, &plan) in plans.iter() {
            match plan {
                FunctionPlan::Skip => {}
                FunctionPlan::TagCallSite(requirement) => {
                    tags.functions[function].call_site_tag = Some(requirement)
                }
                FunctionPlan::BuildGraph(extent) => {
                    let result = builder
                        .build_graph(function, extent, &tags)
                        .and_then(|()| tags.analyze_graph(function, &mut builder, diagnostics));
                    if result.is_err() {
                        return diagnostics.push(report::report_step_limit(self.module, function));
                    }
                }
            }
        }
    }
}
