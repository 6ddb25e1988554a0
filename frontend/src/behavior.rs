//! Statement behaviors, shared by the checker and the uniformity analysis.

bitflags::bitflags! {
    /// The set of ways in which control can leave a statement.
    ///
    /// WGSL: Statements Behavior Analysis
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Behavior: u8 {
        const NEXT = 1;
        const RETURN = 1 << 1;
        const BREAK = 1 << 2;
        const CONTINUE = 1 << 3;
    }
}

impl Behavior {
    /// The behavior of a `switch` or loop whose body has this behavior: `BREAK` becomes `NEXT`.
    #[inline]
    pub fn resolve_breaks(self) -> Self {
        if self.contains(Self::BREAK) { (self - Self::BREAK) | Self::NEXT } else { self }
    }
}
