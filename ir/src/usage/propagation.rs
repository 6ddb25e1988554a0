//! Bottom-up propagation of usages over the call graph, which substitutes arguments for parameters
//! until every root identifier is a module-scope variable.

use super::{ResourceUse, RootIdentifier, Usage, UsageScanner};
use crate::{FunctionId, IndexVec, Module, limits};
use std::collections::BTreeSet;

/// For each function, the usages that resolve to module-scope variables in it. Its callers do not
/// repeat them, which would be quadratic in the length of a call chain.
pub type Usages = IndexVec<FunctionId, Vec<Usage>>;

/// Propagation exceeded [`limits::MAX_PASSED_USAGES`] in this function.
#[derive(Clone, Copy, Debug)]
pub struct TooManyUsages(pub FunctionId);

/// Computes the usages of each function of `module`, which is in the checked form.
pub fn collect_usages(module: &Module) -> Result<Usages, TooManyUsages> {
    let mut propagated_count = 0;
    let (mut resolved, mut unresolved) = (Usages::default(), Usages::default());
    let mut unreachable_uses = module.unreachable_resource_uses.iter().peekable();
    for (id, function) in module.functions.iter() {
        let mut usages = BTreeSet::new();
        let mut record_use = |resource_use: &ResourceUse| match resource_use {
            ResourceUse::Direct(usage) => _ = usages.insert(*usage),
            ResourceUse::Call { callee, arguments } => {
                let callee_usages = unresolved[*callee].iter();
                propagated_count += callee_usages.len();
                if propagated_count <= limits::MAX_PASSED_USAGES {
                    usages.extend(
                        callee_usages.filter_map(|&usage| substitute_arguments(usage, arguments)),
                    );
                }
            }
        };
        let mut scanner = UsageScanner::default();
        scanner.scan(module, function.body, |resource_use| record_use(&resource_use));
        while let Some((_, resource_use)) = unreachable_uses.next_if(|(owner, _)| *owner == id) {
            record_use(resource_use);
        }
        if propagated_count > limits::MAX_PASSED_USAGES {
            return Err(TooManyUsages(id));
        }
        let (parameter_usages, global_usages) = usages.into_iter().partition(has_parameter);
        unresolved.push(parameter_usages);
        resolved.push(global_usages);
    }
    Ok(resolved)
}

fn has_parameter(usage: &Usage) -> bool {
    let roots = match *usage {
        Usage::Sampled { texture, sampler } => [texture, sampler],
        Usage::Viewed { buffer, .. } => [buffer; 2],
    };
    roots.iter().any(|root| matches!(root, RootIdentifier::Parameter(_)))
}

/// Rewrites a callee's `usage` in terms of the caller's root identifiers.
fn substitute_arguments(usage: Usage, arguments: &[Option<RootIdentifier>]) -> Option<Usage> {
    let substitute = |root| match root {
        RootIdentifier::Parameter(index) => arguments[index],
        RootIdentifier::Global(_) => Some(root),
    };
    Some(match usage {
        Usage::Sampled { texture, sampler } => {
            Usage::Sampled { texture: substitute(texture)?, sampler: substitute(sampler)? }
        }
        Usage::Viewed { buffer, bytes } => Usage::Viewed { buffer: substitute(buffer)?, bytes },
    })
}
