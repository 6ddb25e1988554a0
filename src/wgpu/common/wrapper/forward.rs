//! Macros that implement the methods of wgpu's back-end traits.

/// Implements each method by calling the same method of `self.inner`.
macro_rules! forward {
    ($(fn $name:ident(&self $(, $argument:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        fn $name(&self $(, $argument: $ty)*) $(-> $result)? {
            self.inner.$name($($argument),*)
        }
    )*};
    ($(fn $name:ident(&mut self $(, $argument:ident: $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, $argument: $ty)*) {
            self.inner.$name($($argument),*);
        }
    )*};
    ($(unsafe fn $name:ident(&self $(, $argument:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        #[expect(unsafe_code, reason = "the trait's method is unsafe")]
        unsafe fn $name(&self $(, $argument: $ty)*) $(-> $result)? {
            // SAFETY: the inner method has the same contract.
            unsafe { self.inner.$name($($argument),*) }
        }
    )*};
}

/// Implements each draw or dispatch by forwarding it if `self.state` is valid.
macro_rules! forward_checked {
    ($(fn $name:ident(&mut self $(, $argument:ident: $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, $argument: $ty)*) {
            match self.state.check() {
                Ok(()) => self.inner.$name($($argument),*),
                Err(error) => self.state.error.defer(error, |invalid_group| {
                    self.inner.set_bind_group(0, Some(invalid_group), &[]);
                }),
            }
        }
    )*};
}

/// Implements methods that a trait requires, for an object on which they are never called.
macro_rules! never_called {
    ($(fn $name:ident(&self $(, $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        fn $name(&self $(, _: $ty)*) $(-> $result)? {
            unreachable!()
        }
    )*};
}
