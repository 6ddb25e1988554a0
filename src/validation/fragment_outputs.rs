//! Validates the outputs of a fragment shader against the attachments and the blend state.

use super::rules::Allowance;
use super::varyings::{UserVarying, has_builtin, list_user_outputs};
use super::{ColorTarget, RenderState, Rules, Validator, ensure};
use crate::Error;
use crate::reflection::{BuiltinValue, EntryPoint, Slot};

impl Validator {
    // WebGPU: validating GPUFragmentState
    pub(super) fn check_fragment_outputs(
        &self,
        fragment: &EntryPoint,
        state: &RenderState,
    ) -> Result<(), Error> {
        let EntryPoint { name, outputs, .. } = fragment;
        let limit = self.limits.max_color_attachments;
        for output in list_user_outputs(fragment) {
            ensure!(
                output.location < limit,
                "{output} is out of range: `max_color_attachments` is {limit}"
            );
            if let Some(Some(target)) = state.color_targets.get(output.location as usize) {
                check_color_output(output, target, self.rules)?;
            }
        }
        for (index, target) in (0..).zip(&state.color_targets) {
            let Some(target) = target else { continue };
            ensure!(
                !target.is_written
                    || self.rules.allows(Allowance::UndefinedColorOutput)
                    || list_user_outputs(fragment).any(|output| output.location == index),
                "color target {index} has a nonzero write mask, but `{name}` has no output at \
                 `@location({index})`"
            );
            ensure!(
                !target.blends_second_source
                    || (outputs.iter()).any(|output| matches!(
                        output.slot,
                        Slot::Location { blend_src: Some(1), .. }
                    )),
                "color target {index} uses dual-source blending, but `{name}` has no \
                 `@blend_src(1)` output"
            );
        }
        ensure!(
            state.has_depth_attachment || !has_builtin(outputs, BuiltinValue::FragDepth),
            "`{name}` writes `frag_depth`, but the pipeline has no depth attachment"
        );
        ensure!(
            !(state.alpha_to_coverage && has_builtin(outputs, BuiltinValue::SampleMask))
                || self.rules.allows(Allowance::SampleMaskWithAlphaToCoverage),
            "`{name}` writes `sample_mask`, but the pipeline enables alpha to coverage"
        );
        Ok(())
    }
}

fn check_color_output(
    output: UserVarying<'_>,
    target: &ColorTarget,
    rules: Rules,
) -> Result<(), Error> {
    let UserVarying { ty, location, .. } = output;
    ensure!(
        target.ty.matches(ty.scalar)
            && (ty.scalar.size() >= 4 || rules.allows(Allowance::HalfColorOutput)),
        "{output} has type {ty}, but color target {location} has a {} format",
        target.ty
    );
    ensure!(
        ty.component_count >= target.component_count,
        "{output} has type {ty}, but the format of color target {location} has {} components",
        target.component_count
    );
    ensure!(
        ty.component_count == 4
            || !target.blends_source_alpha
            || rules.allows(Allowance::UndefinedColorOutput),
        "{output} has type {ty}, but a blend factor of color target {location} reads its alpha"
    );
    Ok(())
}
