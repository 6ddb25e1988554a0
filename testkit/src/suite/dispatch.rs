//! A recorded compute dispatch, and the checks on its output buffers.

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Debug)]
pub struct Dispatch {
    pub workgroups: [u32; 3],
    pub buffers: Vec<Buffer>,
    checks: Vec<Check>,
}

#[derive(Debug, Deserialize)]
pub struct Buffer {
    pub group: u32,
    pub binding: u32,
    pub kind: BufferKind,
    pub size: usize,
    /// The leading bytes; the rest are zero.
    #[serde(default, deserialize_with = "from_base64")]
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BufferKind {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

#[derive(Debug, Deserialize)]
pub(super) struct Check {
    buffer: usize,
    offset: usize,
    #[serde(flatten)]
    condition: Condition,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Condition {
    Bytes {
        #[serde(deserialize_with = "from_base64")]
        bytes: Vec<u8>,
    },
    Scalar {
        r#type: Scalar,
        accept: Vec<AcceptedRange>,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scalar {
    U32,
    I32,
    I64,
    F16,
    F32,
    F64,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum AcceptedRange {
    Exactly(ScalarValue),
    Between(ScalarValue, ScalarValue),
}

/// A double holds every scalar exactly but an `i64`, which is written as a string.
#[derive(Clone, Copy, Debug)]
enum ScalarValue {
    Double(f64),
    Int64(i64),
}

impl Dispatch {
    pub(super) fn new(
        workgroups: [u32; 3],
        buffers: Vec<Buffer>,
        checks: Vec<Check>,
    ) -> Result<Self> {
        ensure!(!checks.is_empty(), "the dispatch has no checks");
        for Check { buffer, offset, condition } in &checks {
            let fits =
                buffers.get(*buffer).is_some_and(|buffer| offset + condition.size() <= buffer.size);
            ensure!(fits, "a check lies outside its buffer");
        }
        Ok(Self { workgroups, buffers, checks })
    }

    /// One workgroup, after which a zeroed storage buffer of 256 bytes starts with `words`.
    pub(super) fn from_leading_words(words: &[u32]) -> Result<Self> {
        let kind = BufferKind::Storage;
        let buffer = Buffer { group: 0, binding: 0, kind, size: 256, data: Vec::new() };
        let checks = words.iter().enumerate().map(|(index, &word)| {
            let accept = vec![AcceptedRange::Exactly(ScalarValue::Double(word.into()))];
            let condition = Condition::Scalar { r#type: Scalar::U32, accept };
            Check { buffer: 0, offset: 4 * index, condition }
        });
        Self::new([1, 1, 1], vec![buffer], checks.collect())
    }

    #[cfg(not(feature = "gpu"))]
    pub fn check_module(&self, _environment: &str, _words: Vec<u32>) -> Result<()> {
        anyhow::bail!("a dispatch requires the `gpu` feature")
    }

    /// Describes each check that fails on the final `contents` of the buffers.
    pub fn find_mismatches(&self, contents: &[Vec<u8>]) -> Vec<String> {
        (self.checks.iter())
            .filter_map(|Check { buffer, offset, condition }| {
                let actual = &contents[*buffer][*offset..][..condition.size()];
                let (relative_offset, mismatch) = condition.find_mismatch(actual)?;
                let Buffer { group, binding, .. } = self.buffers[*buffer];
                let offset = offset + relative_offset;
                Some(format!("@group({group}) @binding({binding}), byte {offset}: {mismatch}"))
            })
            .collect()
    }
}

impl Condition {
    fn size(&self) -> usize {
        match self {
            Self::Bytes { bytes } => bytes.len(),
            Self::Scalar { r#type: Scalar::F16, .. } => 2,
            Self::Scalar { r#type: Scalar::U32 | Scalar::I32 | Scalar::F32, .. } => 4,
            Self::Scalar { r#type: Scalar::I64 | Scalar::F64, .. } => 8,
        }
    }

    /// Returns the byte offset in `actual` of the first mismatch, and its description.
    fn find_mismatch(&self, actual: &[u8]) -> Option<(usize, String)> {
        match self {
            Self::Bytes { bytes } => {
                let mut words = actual.chunks(4).zip(bytes.chunks(4)).enumerate();
                let (index, (actual, expected)) = words.find(|(_, (left, right))| left != right)?;
                let (actual, expected) =
                    (decode_little_endian(actual), decode_little_endian(expected));
                Some((4 * index, format!("got {actual:#010x}, expected {expected:#010x}")))
            }
            Self::Scalar { r#type, accept } => {
                let value = r#type.decode(decode_little_endian(actual));
                if accept.iter().any(|accepted| accepted.contains(value)) {
                    return None;
                }
                let accept: Vec<String> = accept.iter().map(AcceptedRange::to_string).collect();
                Some((0, format!("got {value}, expected {}", accept.join(" or "))))
            }
        }
    }
}

fn decode_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Scalar {
    fn decode(self, bits: u64) -> ScalarValue {
        ScalarValue::Double(match self {
            Self::U32 => (bits as u32).into(),
            Self::I32 => (bits as i32).into(),
            Self::F16 => half::f16::from_bits(bits as u16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::I64 => return ScalarValue::Int64(bits as i64),
        })
    }
}

impl AcceptedRange {
    /// Compares by value, so -0 equals 0 and no range contains NaN.
    fn contains(&self, value: ScalarValue) -> bool {
        use ScalarValue::{Double, Int64};
        let (Self::Exactly(low @ high) | Self::Between(low, high)) = *self;
        match (low, value, high) {
            (Double(low), Double(value), Double(high)) => low <= value && value <= high,
            (Int64(low), Int64(value), Int64(high)) => low <= value && value <= high,
            _ => false,
        }
    }
}

impl std::fmt::Display for AcceptedRange {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exactly(value) => write!(f, "{value}"),
            Self::Between(low, high) => write!(f, "[{low}, {high}]"),
        }
    }
}

impl std::fmt::Display for ScalarValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Double(value) => f.write_str(format!("{value:?}").trim_end_matches(".0")),
            Self::Int64(value) => write!(f, "{value}"),
        }
    }
}

impl<'de> Deserialize<'de> for ScalarValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum JsonValue {
            Number(f64),
            Text(String),
        }
        match JsonValue::deserialize(deserializer)? {
            JsonValue::Number(value) => Ok(Self::Double(value)),
            JsonValue::Text(text) => match text.as_str() {
                "inf" => Ok(Self::Double(f64::INFINITY)),
                "-inf" => Ok(Self::Double(f64::NEG_INFINITY)),
                digits => digits.parse().map(Self::Int64).map_err(D::Error::custom),
            },
        }
    }
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use crate::suite::{Case, Expectation};

    fn find_mismatches(condition: &str, contents: &[u8]) -> Vec<String> {
        let size = contents.len();
        let line = format!(
            r#"{{"id":"","wgsl":"","workgroups":[1,1,1],
                "buffers":[{{"group":1,"binding":2,"kind":"storage","size":{size},"data":""}}],
                "checks":[{{"buffer":0,"offset":0,{condition}}}]}}"#
        );
        let Expectation::Dispatch(dispatch) = Case::from_json(&line).unwrap().expectation else {
            panic!("a case with workgroups is a dispatch");
        };
        dispatch.find_mismatches(&[contents.to_vec()])
    }

    #[test]
    fn floats_are_compared_by_value_without_tolerance() {
        let accepts = |value: f32| {
            find_mismatches(r#""type":"f32","accept":[0,[0.25,0.5],"inf"]"#, &value.to_le_bytes())
                .is_empty()
        };
        assert!([-0.0, 0.25, 0.5, f32::INFINITY].into_iter().all(accepts));
        let outside = [0.25f32.next_down(), 0.5f32.next_up(), f32::NAN, f32::NEG_INFINITY];
        assert!(!outside.into_iter().any(accepts));
    }

    #[test]
    fn i64_values_are_compared_exactly() {
        let condition = r#""type":"i64","accept":["9007199254740993"]"#;
        assert!(find_mismatches(condition, &9007199254740993i64.to_le_bytes()).is_empty());
        assert_eq!(find_mismatches(condition, &9007199254740992i64.to_le_bytes()).len(), 1);
    }

    #[test]
    fn differing_bytes_are_reported_by_word() {
        assert_eq!(
            find_mismatches(r#""bytes":"KgAAAAEAAAA=""#, &[42, 0, 0, 0, 2, 0, 0, 0]),
            ["@group(1) @binding(2), byte 4: got 0x00000002, expected 0x00000001"]
        );
    }
}
