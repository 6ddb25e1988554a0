//! The checks that pipeline creation defers to each draw or dispatch.

use super::rules::Allowance;
use super::{PipelineLayout, Shader, Validator, ensure};
use crate::reflection::Type;
use crate::{Binding, Error, Reflection};
use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};
use std::ops::{BitOr, BitOrAssign};

/// What the state of an encoder must satisfy at each draw or dispatch with one pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// The used buffers whose layout entry has no minimum size, in order of binding.
    pub buffers: Vec<BufferRequirement>,
    /// The slots that any stage can read, which excludes padding.
    pub immediates: ImmediateSlots,
}

/// The minimum size of one buffer binding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferRequirement {
    /// The layout entry.
    pub binding: Binding,
    /// In bytes: the maximum over all stages.
    pub min_size: u64,
    /// The name of the variable that needs `min_size`.
    pub name: String,
}

impl Requirements {
    /// Whether there is nothing to check, so that an encoder can skip tracking its state.
    pub fn is_empty(&self) -> bool {
        self.buffers.is_empty() && self.immediates == ImmediateSlots::default()
    }

    /// Checks the sizes of the bound buffers.
    ///
    /// `get_size` returns the size of the range at a binding, or of the smallest element of a
    /// binding array. It returns `None` if nothing is bound, which is the host's error to report.
    ///
    /// # Errors
    /// If a range is smaller than its variable.
    pub fn check_buffer_sizes(
        &self,
        mut get_size: impl FnMut(Binding) -> Option<u64>,
    ) -> Result<(), Error> {
        for BufferRequirement { binding, min_size, name } in &self.buffers {
            let Some(size) = get_size(*binding) else { continue };
            let Binding { group, binding } = binding;
            ensure!(
                size >= *min_size,
                "`{name}` at group {group}, binding {binding} needs {min_size} bytes, but the \
                 bound buffer range has {size}"
            );
        }
        Ok(())
    }

    /// Checks that the encoder has set every slot of immediate data that the pipeline can read.
    ///
    /// # Errors
    /// If `set_slots` lacks one.
    pub fn check_immediates(&self, set_slots: ImmediateSlots) -> Result<(), Error> {
        ensure!(
            set_slots.contains(self.immediates),
            "the pipeline reads bytes {} of the immediate data, which have not been set",
            ImmediateSlots(self.immediates.0 & !set_slots.0)
        );
        Ok(())
    }
}

/// A set of 4-byte slots in the first 256 bytes of immediate data. It displays as byte ranges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImmediateSlots(u64);

impl ImmediateSlots {
    const SLOT_SIZE: u32 = 4;
    const MAX_SIZE: u32 = u64::BITS * Self::SLOT_SIZE;

    /// Returns the slots that overlap the `size` bytes at `offset`.
    pub fn from_range(offset: u32, size: u32) -> Self {
        let end = offset.saturating_add(size).min(Self::MAX_SIZE);
        if offset >= end {
            return Self(0);
        }
        let below_end = u64::MAX >> (u64::BITS - end.div_ceil(Self::SLOT_SIZE));
        Self(below_end & (u64::MAX << (offset / Self::SLOT_SIZE)))
    }

    /// Whether every slot of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    // WGSL: AccessibleSlots. The recursion depth is the nesting depth, which the checker limits.
    fn from_type(ty: &Type, offset: u32, reflection: &Reflection) -> Self {
        let from_size = |size| Self::from_range(offset, size);
        match *ty {
            Type::Scalar { scalar } | Type::Atomic { scalar } => from_size(scalar.size()),
            Type::Vector { scalar, lanes } => from_size(lanes * scalar.size()),
            Type::Matrix { scalar, columns, rows, stride } => (0..columns)
                .map(|column| Self::from_range(offset + column * stride, rows * scalar.size()))
                .fold(Self(0), Self::bitor),
            // Only wgpu allows an array here, and it requires the padding too.
            Type::Array { count, stride, .. } => from_size(count.unwrap_or(1) * stride),
            Type::Buffer { size } => from_size(size.unwrap_or(0)),
            Type::Struct { ref name } => (reflection.structs.iter())
                .find(|declaration| declaration.name == *name)
                .into_iter()
                .flat_map(|declaration| &declaration.members)
                .take_while(|member| offset + member.offset < Self::MAX_SIZE)
                .map(|member| Self::from_type(&member.ty, offset + member.offset, reflection))
                .fold(Self(0), Self::bitor),
        }
    }
}

impl BitOr for ImmediateSlots {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for ImmediateSlots {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Display for ImmediateSlots {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut remaining, mut separator) = (self.0, "");
        while remaining != 0 {
            let start = remaining.trailing_zeros();
            let end = start + (remaining >> start).trailing_ones();
            write!(f, "{separator}{}..{}", start * Self::SLOT_SIZE, end * Self::SLOT_SIZE)?;
            (remaining, separator) = (remaining & u64::MAX.unbounded_shl(end), ", ");
        }
        Ok(())
    }
}

impl Validator {
    pub(super) fn collect_requirements(
        &self,
        shaders: &[Shader<'_>],
        layout: &PipelineLayout,
    ) -> Requirements {
        let Requirements { mut buffers, mut immediates } = Requirements::default();
        for Shader { reflection, entry_point } in shaders {
            buffers.extend(self.list_binding_uses(entry_point).filter_map(|used| {
                let (binding, min_size) = (used.binding, used.ty.min_size()?.get());
                let is_deferred = layout.entries.get(&binding)?.ty.min_size().is_none();
                is_deferred.then(|| BufferRequirement {
                    binding,
                    min_size,
                    name: used.resource.name.clone(),
                })
            }));
            if let Some(variable) = &entry_point.immediates
                && !self.rules.allows(Allowance::UnsetImmediates)
            {
                immediates |= ImmediateSlots::from_type(&variable.ty, 0, reflection);
            }
        }
        buffers.sort_by_key(|buffer| (buffer.binding, Reverse(buffer.min_size)));
        buffers.dedup_by_key(|buffer| buffer.binding);
        Requirements { buffers, immediates }
    }
}
