//! The monomorphization worklist: each distinct instance of a function is lowered once.

use crate::builder::Builder;
use crate::memory::{PathId, PathShape};
use crate::small_map::{LazyMap, SmallMap};
use std::collections::VecDeque;
use wgslc_ir::{FunctionId, Name, Op, Span, Stage, TypeId, Value};

/// A function costs about as much time and memory as this many instructions.
const FUNCTION_COST: usize = 8;

/// The key of a lowered function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Instance {
    Source {
        function: FunctionId,
        /// The shapes of its pointer, handle and in-memory arguments, concatenated.
        shapes: Vec<PathShape>,
        /// Has a bit for each value parameter that is passed as the memory that holds it.
        in_memory: u64,
        /// Whether the function may discard, and a collective operation can follow its return.
        needs_helpers: bool,
        /// The calling stage if it uses subgroups, whose polyfills depend on the stage.
        stage: Option<Stage>,
    },
    /// `discard` for a continuing block, which must reach its back edge and so cannot hold `OpKill`.
    Kill,
    ExternalLoad {
        texture: PathId,
    },
    ExternalSample {
        texture: PathId,
        /// `None` if the texture is a combined image sampler.
        sampler: Option<PathId>,
    },
}

#[derive(Default)]
pub struct Callees {
    ids: SmallMap<Instance, FunctionId, 4>,
    worklist: VecDeque<(Instance, FunctionId)>,
    /// The instances of a function share the names that are derived from its parameters.
    parameter_names: LazyMap<(Name, &'static str), Name>,
}

impl Callees {
    /// The lowered function of `instance`. A new one gets the name, span and return type that
    /// `get_signature` returns, and is queued.
    pub fn request_instance(
        &mut self,
        b: &mut Builder,
        instance: Instance,
        get_signature: impl FnOnce(&mut Builder) -> (Name, Span, TypeId),
    ) -> FunctionId {
        if let Some(id) = self.ids.get(&instance) {
            return id;
        }
        let (name, span, return_type) = get_signature(b);
        b.consume_fuel(FUNCTION_COST);
        let id = b.declare_function(name, span, return_type);
        self.ids.insert(instance.clone(), id);
        self.worklist.push_back((instance, id));
        id
    }

    pub fn find_instance(&self, instance: &Instance) -> Option<FunctionId> {
        self.ids.get(instance)
    }

    /// Makes the next request for `instance` lower it again.
    pub fn remove_instance(&mut self, instance: &Instance) {
        self.ids.remove(instance);
    }

    pub fn has_instance(&self, instance: &Instance) -> bool {
        self.ids.get(instance).is_some()
    }

    /// Calls a compiler-generated function, which writes no variable.
    pub fn emit_helper_call(
        &mut self,
        b: &mut Builder,
        instance: Instance,
        name: &str,
        return_type: TypeId,
        arguments: &[Value],
    ) -> Value {
        let id =
            self.request_instance(b, instance, |b| (b.add_name(name), Span::NONE, return_type));
        b.emit_impure(Op::Call(id), return_type, arguments)
    }

    /// The next function that has been requested and has no body yet.
    pub fn pop_pending(&mut self) -> Option<(Instance, FunctionId)> {
        self.worklist.pop_front()
    }

    pub fn derive_parameter_name(
        &mut self,
        b: &mut Builder,
        name: Name,
        suffix: &'static str,
    ) -> Name {
        if suffix.is_empty() {
            return name;
        }
        self.parameter_names
            .get_or_insert_with((name, suffix), || b.module.names.add_with_suffix(name, suffix))
    }
}
