//! The checks at each draw and dispatch that wgpu-core skips for a passthrough pipeline.

use super::bind_group::{BindGroup, BindGroupState, create_invalid_bind_group};
use super::context::Context;
use super::error_sink::Operation;
use super::pipeline::{Pipeline, PipelineState};
use super::wgpu::custom::DispatchBindGroup;
use super::wgpu::hal::MAX_BIND_GROUPS;
use crate::validation::ImmediateSlots;
use crate::{Binding, Error};
use std::sync::{Arc, OnceLock};

/// The first error of an encoder's passes. WebGPU reports it when the encoder finishes.
#[derive(Debug)]
pub(super) struct DeferredError {
    context: Arc<Context>,
    error: OnceLock<Error>,
}

impl DeferredError {
    pub fn new(context: &Arc<Context>) -> Arc<Self> {
        Arc::new(Self { context: Arc::clone(context), error: OnceLock::new() })
    }

    /// `bind` must set the given bind group, which invalidates wgpu-core's encoder. The group's label
    /// is the message, because wgpu-core repeats its own error if the commands are submitted.
    #[cold]
    pub fn defer(&self, error: Error, bind: impl FnOnce(&DispatchBindGroup)) {
        let label = error.to_string();
        if self.error.set(error).is_ok() {
            self.context
                .errors
                .capture(|| bind(&create_invalid_bind_group(&self.context, Some(&label))));
        }
    }

    /// Calls `finish`, and reports the deferred error in place of wgpu-core's, if there is one.
    pub fn report_with<T>(&self, operation: Operation, finish: impl FnOnce() -> T) -> T {
        match self.error.get() {
            Some(error) => self.context.errors.fail(operation.convert_error(error.clone()), finish),
            None => finish(),
        }
    }
}

#[derive(Debug, Default)]
enum Slot {
    #[default]
    Unbound,
    /// A copy, since an `Arc` would cost two atomic operations for each `set_bind_group`.
    Wrapped(BindGroupState),
    /// A bind group that wgpu-core created directly, whose buffers are unknown.
    Unwrapped,
}

#[derive(Debug)]
pub(super) struct PassState {
    pub error: Arc<DeferredError>,
    /// `None` if wgpu-core has compiled the pipeline, and so makes these checks itself.
    pipeline: Option<Arc<PipelineState>>,
    groups: [Slot; MAX_BIND_GROUPS],
    immediates: ImmediateSlots,
    /// Whether `check` has passed since the last change that could fail it.
    is_checked: bool,
}

impl PassState {
    pub fn new(error: Arc<DeferredError>) -> Self {
        let (groups, immediates) = Default::default();
        Self { error, pipeline: None, groups, immediates, is_checked: false }
    }

    pub fn reset(&mut self) {
        *self = Self::new(Arc::clone(&self.error));
    }

    /// Returns wgpu-core's handle of `pipeline`. `wrapper` is its downcast.
    pub fn set_pipeline<'a, P>(
        &mut self,
        pipeline: &'a P,
        wrapper: Option<&'a Pipeline<P>>,
    ) -> &'a P {
        self.pipeline = wrapper.map(|wrapper| Arc::clone(&wrapper.state));
        self.is_checked = false;
        wrapper.map_or(pipeline, |wrapper| &wrapper.inner)
    }

    /// Returns wgpu-core's handle of `group`.
    #[inline]
    pub fn set_bind_group<'a>(
        &mut self,
        index: u32,
        group: Option<&'a DispatchBindGroup>,
    ) -> Option<&'a DispatchBindGroup> {
        let wrapper = group.and_then(DispatchBindGroup::as_custom::<BindGroup>);
        let inner = wrapper.map(|wrapper| &wrapper.inner).or(group);
        // wgpu-core reports an index that is out of range.
        let Some(slot) = self.groups.get_mut(index as usize) else { return inner };
        match (slot, wrapper) {
            // Consecutive bind groups usually have the same sizes, which need no new check.
            (Slot::Wrapped(state), Some(wrapper)) if *state == wrapper.state => return inner,
            (Slot::Wrapped(state), Some(wrapper)) => state.copy_from(&wrapper.state),
            (slot, Some(wrapper)) => *slot = Slot::Wrapped(wrapper.state.clone()),
            (slot, None) if group.is_some() => *slot = Slot::Unwrapped,
            (slot, None) => *slot = Slot::Unbound,
        }
        self.is_checked = false;
        inner
    }

    pub fn set_immediates(&mut self, offset: u32, size: usize) {
        self.immediates |= ImmediateSlots::from_range(offset, size.try_into().unwrap_or(u32::MAX));
    }

    /// wgpu-core reports a bind group that is missing, or whose entries differ from the layout's.
    #[inline]
    pub fn check(&mut self) -> Result<(), Error> {
        if self.is_checked { Ok(()) } else { self.check_changed_state() }
    }

    fn check_changed_state(&mut self) -> Result<(), Error> {
        let Some(pipeline) = &self.pipeline else { return Ok(()) };
        for (index, (layout, slot)) in pipeline.groups.iter().zip(&self.groups).enumerate() {
            // WebGPU treats a layout with no entries as absent.
            match (layout.as_ref().filter(|layout| !layout.0.entries.is_empty()), slot) {
                (Some(layout), Slot::Wrapped(group)) if group.owner != layout.0.owner => {
                    return Err(Error::from_message(format!(
                        "bind group {index} is incompatible with the pipeline: a layout from a \
                         pipeline with `layout: None` is exclusive to that pipeline"
                    )));
                }
                (Some(_), Slot::Unwrapped) => {
                    let message = format!("bind group {index} is of another device");
                    return Err(Error::from_message(message));
                }
                _ => {}
            }
        }
        pipeline.requirements.check_buffer_sizes(|Binding { group, binding }| {
            match self.groups.get(group as usize)? {
                Slot::Wrapped(group) => group.get_buffer_size(binding),
                Slot::Unbound | Slot::Unwrapped => None,
            }
        })?;
        pipeline.requirements.check_immediates(self.immediates)?;
        self.is_checked = true;
        Ok(())
    }
}
