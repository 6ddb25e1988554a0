//! Error scopes and the uncaptured-error handler.
//!
//! wgpu has no way to add an error to a device's scopes. The wrapper therefore keeps the scopes
//! itself, and receives wgpu-core's errors as uncaptured ones, on the thread that caused them.

use super::wgpu::{self, ErrorFilter, UncapturedErrorHandler};
use crate::{Error, ErrorKind};
use std::collections::HashMap;
use std::fmt::{self, Debug, Formatter};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

/// A call that can fail, for error messages.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub name: &'static str,
    pub label: wgpu::Label<'a>,
}

impl Operation<'_> {
    /// Returns `error` as wgpu's type, with `text` as the explanation.
    pub fn describe(self, error: Error, text: &str) -> wgpu::Error {
        let label = self.label.map(|label| format!(", label = '{label}'")).unwrap_or_default();
        let description = format!("wgslc: in {}{label}\n{text}", self.name);
        match error.kind() {
            ErrorKind::Internal => wgpu::Error::Internal { source: Box::new(error), description },
            ErrorKind::ShaderCreation | ErrorKind::PipelineCreation | ErrorKind::InvalidSpirv => {
                wgpu::Error::Validation { source: Box::new(error), description }
            }
        }
    }

    pub fn convert_error(self, error: Error) -> wgpu::Error {
        let text = error.to_string();
        self.describe(error, &text)
    }
}

#[derive(Default)]
pub(super) struct ErrorSink(Mutex<State>);

#[derive(Default)]
struct State {
    /// wgpu's error scopes are thread-local. A thread without a scope has no entry.
    stacks: HashMap<ThreadId, Vec<Scope>>,
    handler: Option<Arc<dyn UncapturedErrorHandler>>,
}

struct Scope {
    filter: ErrorFilter,
    first_error: Option<wgpu::Error>,
}

impl ErrorSink {
    /// Returns a sink that receives every error of `device`.
    pub fn attach(device: &wgpu::Device) -> Arc<Self> {
        let sink = Arc::new(Self::default());
        let receiver = Arc::clone(&sink);
        device.on_uncaptured_error(Arc::new(move |error| receiver.report(error)));
        sink
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_handler(&self, handler: Arc<dyn UncapturedErrorHandler>) {
        // The previous handler's destructor may use the device, so it runs after the unlock.
        let _previous = self.lock().handler.replace(handler);
    }

    /// Returns the index of the new scope in this thread's stack.
    pub fn push_scope(&self, filter: ErrorFilter) -> u32 {
        let mut state = self.lock();
        let stack = state.stacks.entry(thread::current().id()).or_default();
        stack.push(Scope { filter, first_error: None });
        stack.len() as u32 - 1
    }

    /// Panics unless `index` is that of the innermost scope, as wgpu does.
    pub fn pop_scope(&self, index: u32) -> Option<wgpu::Error> {
        let (mut state, thread) = (self.lock(), thread::current().id());
        let mut stack = state.stacks.remove(&thread).unwrap_or_default();
        let (scope, innermost_index) = (stack.pop(), stack.len() as u32);
        if !stack.is_empty() {
            state.stacks.insert(thread, stack);
        }
        assert!(
            index == innermost_index || thread::panicking(),
            "error scope {index} was popped before the inner scope {innermost_index}"
        );
        scope?.first_error
    }

    // WebGPU: dispatch an error
    pub fn report(&self, error: wgpu::Error) {
        let filter = match error {
            wgpu::Error::OutOfMemory { .. } => ErrorFilter::OutOfMemory,
            wgpu::Error::Validation { .. } => ErrorFilter::Validation,
            wgpu::Error::Internal { .. } => ErrorFilter::Internal,
        };
        let mut state = self.lock();
        let stack = state.stacks.get_mut(&thread::current().id());
        if let Some(scope) = stack.into_iter().flatten().rfind(|scope| scope.filter == filter) {
            scope.first_error.get_or_insert(error);
            return;
        }
        let handler = state.handler.clone();
        // The handler may use the device.
        drop(state);
        match handler {
            Some(handler) => handler(error),
            None => panic!("wgpu error: {error}"),
        }
    }

    /// Calls `operation`, and returns its first validation error instead of reporting any.
    pub fn capture<T>(&self, operation: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        /// Pops the scope if `operation` panics, which a handler of another filter's error may do.
        struct Guard<'a>(&'a ErrorSink, u32);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.pop_scope(self.1);
            }
        }
        let guard = Guard(self, self.push_scope(ErrorFilter::Validation));
        let result = operation();
        let index = std::mem::ManuallyDrop::new(guard).1;
        (result, self.pop_scope(index))
    }

    /// Reports `error` in place of the one that wgpu-core gives for `create_invalid`. Only wgpu-core
    /// can create the invalid object that a failed call returns.
    pub fn fail<T>(&self, error: wgpu::Error, create_invalid: impl FnOnce() -> T) -> T {
        let (invalid, _) = self.capture(create_invalid);
        self.report(error);
        invalid
    }
}

impl Debug for ErrorSink {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("ErrorSink").finish_non_exhaustive()
    }
}
