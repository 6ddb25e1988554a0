//! The unique name of each id.

use super::buffer::TextBuffer;
use super::fragment::Fragment;
use super::id_map::IdMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use spirv::Word;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

const MAX_NAME_LEN: usize = 60;
/// Stored before each name, so that an operand is one copy.
const OPERAND_PREFIX: &str = " %";

const MAX_INLINE_LEN: usize = Fragment::CAPACITY - OPERAND_PREFIX.len();

/// The name of each id, after [`OPERAND_PREFIX`].
struct NameStorage {
    /// Empty for an id that has no name. Of a name that exceeds the capacity, this has the length,
    /// the first half of a fragment, and then the name's offset in `long_names`.
    fragments: IdMap<Fragment>,
    long_names: Vec<u8>,
}

impl NameStorage {
    const OFFSET_RANGE: Range<usize> = 16..16 + size_of::<usize>();

    #[inline]
    fn get(&self, id: Word) -> &[u8] {
        let fragment = &self.fragments[id];
        match fragment.get_length() {
            length @ ..=Fragment::CAPACITY => {
                fragment.0.get(OPERAND_PREFIX.len()..length).unwrap_or_default()
            }
            length => {
                let offset =
                    fragment.0[Self::OFFSET_RANGE].try_into().map_or(0, usize::from_ne_bytes);
                &self.long_names[offset..][..length - OPERAND_PREFIX.len()]
            }
        }
    }

    /// `name` has [`MAX_NAME_LEN`] bytes at most, and a version.
    #[inline]
    fn set(&mut self, id: Word, name: PaddedName) {
        let fragment = &mut self.fragments[id];
        let (prefix, inline_bytes) =
            fragment.0[..Fragment::CAPACITY].split_at_mut(OPERAND_PREFIX.len());
        prefix.copy_from_slice(OPERAND_PREFIX.as_bytes());
        inline_bytes.copy_from_slice(&name.head[..MAX_INLINE_LEN]);
        fragment.set_length(OPERAND_PREFIX.len() + name.bytes.len());
        if name.bytes.len() > MAX_INLINE_LEN {
            fragment.0[Self::OFFSET_RANGE].copy_from_slice(&self.long_names.len().to_ne_bytes());
            self.long_names.extend_from_slice(name.bytes);
        }
    }
}

#[derive(Clone, Copy)]
struct PaddedName<'a> {
    bytes: &'a [u8],
    /// The first bytes, and then zeros.
    head: &'a [u8; Fragment::SIZE],
}

impl<'a> PaddedName<'a> {
    /// Appends the padding to `name`.
    #[inline]
    fn new(name: &'a mut TextBuffer) -> Self {
        let length = name.position();
        name.push([0; Fragment::SIZE]);
        let head = name.bytes.first_chunk().expect("the padding has the size of the head");
        Self { bytes: &name.bytes[..length], head }
    }

    /// Whether [`sanitize_identifier`] has nothing to change. The tests of the head are vectorized.
    #[inline]
    fn is_short_identifier(self) -> bool {
        let is_valid = |all, &byte| all & (is_identifier_byte(byte) | (byte == 0));
        self.bytes.len() <= Fragment::SIZE
            && self.head[0] > b'9'
            && self.head.iter().fold(true, is_valid)
    }
}

#[derive(Clone, Copy)]
struct ReservedName {
    id: Word,
    /// The last numeric suffix that resolved a collision with the name.
    last_version: u32,
}

/// The short names of a [`NameTable`].
#[derive(Clone, Copy)]
pub(super) struct NameFragments<'a>(&'a [Fragment]);

impl<'a> NameFragments<'a> {
    /// A space, `%` and the name of `id`, if it has a short one.
    #[inline(always)]
    pub fn find(self, id: Word) -> Option<&'a Fragment> {
        let lengths = OPERAND_PREFIX.len()..=Fragment::CAPACITY;
        self.0.get(id as usize).filter(|fragment| lengths.contains(&fragment.get_length()))
    }
}

pub(super) struct NameTable {
    names: NameStorage,
    reserved: HashTable<ReservedName>,
    hasher: RandomState,
}

#[inline]
fn hash_name(hasher: &RandomState, name: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(name);
    hasher.finish()
}

impl NameTable {
    pub fn new(dense_id_count: usize, reserved_count: usize) -> Self {
        Self {
            names: NameStorage { fragments: IdMap::new(dense_id_count), long_names: Vec::new() },
            reserved: HashTable::with_capacity(reserved_count),
            hasher: RandomState::default(),
        }
    }

    /// Empty if `id` has no name yet.
    #[inline]
    pub fn get_name(&self, id: Word) -> &[u8] {
        self.names.get(id)
    }

    #[inline]
    pub fn has_name(&self, id: Word) -> bool {
        self.names.fragments[id].get_length() != 0
    }

    /// The first bytes of the name of `id`, as a number that has their lexicographic order.
    #[inline]
    pub fn get_sort_prefix(&self, id: Word) -> u64 {
        let name = &self.names.fragments[id].0[OPERAND_PREFIX.len()..];
        name.first_chunk().copied().map_or(0, u64::from_be_bytes)
    }

    #[inline]
    pub fn get_fragments(&self) -> NameFragments<'_> {
        NameFragments(self.names.fragments.get_dense())
    }

    /// Writes the name of `id`, or its number if it has none.
    #[inline(always)]
    pub fn write_name(&self, text: &mut TextBuffer, id: Word) {
        match self.get_fragments().find(id) {
            Some(fragment @ Fragment([_, _, name @ ..])) => {
                text.push_prefix(name, fragment.get_length() - OPERAND_PREFIX.len())
            }
            None => self.write_long_name(text, id),
        }
    }

    #[cold]
    fn write_long_name(&self, text: &mut TextBuffer, id: Word) {
        match self.get_name(id) {
            [] => text.push_integer(id),
            name => text.push(name),
        }
    }

    /// The id that [`Self::assign_name`] gave `name` to.
    pub fn find_id(&self, name: &[u8]) -> Option<Word> {
        let is_match = |reserved: &ReservedName| self.get_name(reserved.id) == name;
        Some(self.reserved.find(hash_name(&self.hasher, name), is_match)?.id)
    }

    /// The ids that [`Self::assign_name`] has named, in no particular order.
    pub fn iter_reserved_ids(&self) -> impl Iterator<Item = Word> {
        self.reserved.iter().map(|reserved| reserved.id)
    }

    /// Gives `id` a valid name that is based on `name`, and that no earlier call assigned. Clears
    /// `name`.
    pub fn assign_name(&mut self, id: Word, name: &mut TextBuffer) {
        let length = name.position();
        let padded = PaddedName::new(name);
        if !padded.is_short_identifier() || self.try_reserve_name(id, padded).is_err() {
            name.bytes.truncate(length);
            self.assign_adjusted_name(id, name);
        }
        name.bytes.clear();
    }

    #[cold]
    fn assign_adjusted_name(&mut self, id: Word, name: &mut TextBuffer) {
        sanitize_identifier(name);
        let base_length = name.position();
        let Err(mut version) = self.try_reserve_name(id, PaddedName::new(name)) else { return };
        loop {
            version += 1;
            name.bytes.truncate(base_length);
            name.push("_v");
            name.push_integer(version);
            if self.try_reserve_name(id, PaddedName::new(name)).is_ok() {
                break;
            }
        }
        let base_name = &name.bytes[..base_length];
        let is_base = |reserved: &ReservedName| self.names.get(reserved.id) == base_name;
        if let Some(base) = self.reserved.find_mut(hash_name(&self.hasher, base_name), is_base) {
            base.last_version = version;
        }
    }

    /// Assigns `name` if it is unused, and otherwise returns its last version.
    #[inline(always)]
    fn try_reserve_name(&mut self, id: Word, name: PaddedName) -> Result<(), u32> {
        let Self { names, reserved, hasher } = self;
        let hash = hash_name(hasher, name.bytes);
        if let Some(other) = reserved.find(hash, |other| names.get(other.id) == name.bytes) {
            return Err(other.last_version);
        }
        names.set(id, name);
        let rehash = |other: &ReservedName| hash_name(hasher, names.get(other.id));
        reserved.insert_unique(hash, ReservedName { id, last_version: 1 }, rehash);
        Ok(())
    }

    /// Whether every numbered name in `function` is within the length limit.
    pub fn has_short_numbered_names(&self, function: Word) -> bool {
        self.get_name(function).len() + "_b4294967295".len() <= MAX_NAME_LEN
    }

    /// Gives `id` the valid `name`, assuming that it is unique. Clears `name`.
    pub fn assign_unique_name(&mut self, id: Word, name: &mut TextBuffer) {
        self.names.set(id, PaddedName::new(name));
        name.bytes.clear();
    }

    /// The name of `function` and `separator`, for [`Self::try_assign_numbered_name`].
    #[inline]
    pub fn get_local_prefix(&self, function: Word, separator: &str) -> Option<Fragment> {
        self.names.fragments[function].append(separator.as_bytes())
    }

    /// Names `id` as `prefix` and `number`, assuming that this is unique. Returns `None` if the name
    /// is too long for a fragment, after which `id` needs another name.
    #[inline]
    pub fn try_assign_numbered_name(
        &mut self,
        id: Word,
        prefix: &Fragment,
        number: u32,
    ) -> Option<()> {
        let fragment = &mut self.names.fragments[id];
        *fragment = *prefix;
        fragment.try_push_integer(number)
    }
}

/// This has no branches, so that a loop over it is vectorized.
#[inline]
fn is_identifier_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Restricts `name` to the assembler's identifier characters. A long name is truncated and suffixed
/// with its hash.
fn sanitize_identifier(name: &mut TextBuffer) {
    let bytes = &mut name.bytes;
    if bytes.len() > MAX_NAME_LEN || !bytes.iter().all(|&byte| is_identifier_byte(byte)) {
        // Snapshot tests need the same hash on every host and in every release.
        let hash =
            bytes.iter().fold(0_u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        // Each invalid character becomes one `_`, so UTF-8 continuation bytes are dropped.
        bytes.retain(|byte| !matches!(byte, 0x80..0xc0));
        bytes.iter_mut().filter(|byte| !is_identifier_byte(**byte)).for_each(|byte| *byte = b'_');
        if bytes.len() > MAX_NAME_LEN {
            bytes.truncate(MAX_NAME_LEN - 9);
            write!(name, "_{hash:08x}");
        }
    }
    // An all-digit name would be parsed as a numeric id.
    if name.bytes.iter().all(u8::is_ascii_digit) {
        name.bytes.insert(0, b'_');
    }
}
