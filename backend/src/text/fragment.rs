//! Short text of a fixed size, whose copy is two vector moves instead of a call to `memcpy`.

/// Up to [`Fragment::CAPACITY`] bytes and padding, and then the length.
#[derive(Clone, Copy, Default)]
pub(super) struct Fragment(pub [u8; Self::SIZE]);

impl Fragment {
    pub const SIZE: usize = 32;
    pub const CAPACITY: usize = Self::SIZE - 1;

    /// The concatenation of `parts`, or `None` if it exceeds the capacity.
    pub fn concatenate(parts: &[&[u8]]) -> Option<Self> {
        parts.iter().try_fold(Self::default(), |fragment, part| fragment.append(part))
    }

    #[inline]
    pub fn append(mut self, text: &[u8]) -> Option<Self> {
        let (start, end) = (self.get_length(), self.get_length() + text.len());
        self.0[..Self::CAPACITY].get_mut(start..end)?.copy_from_slice(text);
        self.set_length(end);
        Some(self)
    }

    /// Appends `value` in decimal. Returns `None` if it is large or might not fit.
    #[inline]
    pub fn try_push_integer(&mut self, value: u32) -> Option<()> {
        let (digits, digit_count) = encode_small_integer(value)?;
        let start = self.get_length();
        self.0[..Self::CAPACITY].get_mut(start..start + digits.len())?.copy_from_slice(digits);
        self.set_length(start + digit_count);
        Some(())
    }

    #[inline]
    pub fn get_length(&self) -> usize {
        self.0[Self::CAPACITY].into()
    }

    #[inline]
    pub fn set_length(&mut self, length: usize) {
        self.0[Self::CAPACITY] = length as u8;
    }
}

/// The padded decimal digits of a `value` below 1,000, and their number.
#[inline]
pub(super) fn encode_small_integer(value: u32) -> Option<(&'static [u8; 4], usize)> {
    static DIGITS: [[u8; 4]; 1000] = {
        let mut table = [[0; 4]; 1000];
        let mut value = 0;
        while value < table.len() {
            // The digits of the quotient, and one more.
            let mut entry = if value < 10 { [0; 4] } else { table[value / 10] };
            entry[entry[3] as usize] = b'0' + (value % 10) as u8;
            entry[3] += 1;
            table[value] = entry;
            value += 1;
        }
        table
    };
    DIGITS.get(value as usize).map(|entry| (entry, usize::from(entry[3] & 3)))
}

/// Text of any length, which is a [`Fragment`] if it fits.
pub(super) enum Keyword {
    Short(Fragment),
    Long(Vec<u8>),
}

impl Keyword {
    pub fn concatenate(parts: &[&[u8]]) -> Self {
        Fragment::concatenate(parts).map_or_else(|| Self::Long(parts.concat()), Self::Short)
    }
}
