//! The loaded modules of one package.

use super::{LoadError, ModuleSource, Resolver};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use wgslc_frontend::syntax::wesl::ParsedModule;
use wgslc_ir::Dialect;

pub(super) struct CachedModule {
    pub source: Arc<ModuleSource>,
    /// Indexed by dialect, which affects the grammar.
    parsed: [OnceLock<Arc<ParsedModule>>; Dialect::ALL.len()],
}

impl CachedModule {
    pub fn new(source: ModuleSource) -> Arc<Self> {
        Arc::new(Self { source: Arc::new(source), parsed: Default::default() })
    }

    pub fn get_or_parse(&self, dialect: Dialect) -> Arc<ParsedModule> {
        let parse = || Arc::new(ParsedModule::parse(Arc::clone(&self.source.text), dialect));
        Arc::clone(self.parsed[dialect as usize].get_or_init(parse))
    }
}

/// Locked while its module loads, so that only the threads that need that module wait.
type Slot = Arc<Mutex<Option<Arc<CachedModule>>>>;

#[derive(Default)]
pub(super) struct ModuleCache {
    slots: Mutex<HashMap<Box<str>, Slot>>,
}

impl ModuleCache {
    pub fn get_or_load(
        &self,
        path: &str,
        resolver: &dyn Resolver,
    ) -> Result<Option<Arc<CachedModule>>, LoadError> {
        let slot = Arc::clone(lock(&self.slots).entry(path.into()).or_default());
        let mut module = lock(&slot);
        if module.is_none() {
            *module = resolver.load_module(path)?.map(CachedModule::new);
        }
        Ok(module.clone())
    }

    /// Replaces the slot itself, so that a load in progress cannot overwrite `source`.
    pub fn replace(&self, path: &str, source: Option<ModuleSource>) {
        let slot = Arc::new(Mutex::new(source.map(CachedModule::new)));
        lock(&self.slots).insert(path.into(), slot);
    }
}

/// A resolver that panics leaves its slot empty, which is a valid state.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
