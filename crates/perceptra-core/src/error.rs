//! The one error type of every Perceptra crate.

use alloc::string::String;

/// A `Result` whose error is [`Error`].
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. A call that fails leaves its model as it was.
///
/// Indices count from 0; lines of a file count from 1. Variants without a `String` are made
/// without allocating, so real-time code can meet them.
///
/// ```
/// use perceptra_core::{Batch, Error};
///
/// let ragged = Batch::from_samples(&[vec![1.0, 2.0], vec![3.0]]).unwrap_err();
/// assert!(matches!(ragged, Error::Ragged { sample: 1, .. }));
/// assert_eq!(ragged.to_string(), "sample 1 has 1 values, but the first has 2");
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what its fields hold")]
pub enum Error {
    /// A length or count is not the one required.
    #[error("{what}: expected {expected}, found {found}")]
    SizeMismatch { what: &'static str, expected: usize, found: usize },

    /// The samples of a batch differ in length.
    #[error("sample {sample} has {found} values, but the first has {expected}")]
    Ragged { sample: usize, expected: usize, found: usize },

    /// Something that needs at least one item has none.
    #[error("{what} must not be empty")]
    Empty { what: &'static str },

    /// A list of numbers holds NaN or an infinity.
    #[error("{what} must be finite, but value {index} is {value}")]
    NotFinite { what: &'static str, index: usize, value: f64 },

    /// A batch holds NaN or an infinity.
    #[error("{what} must be finite, but value {index} of sample {sample} is {value}")]
    NotFiniteSample { what: &'static str, sample: usize, index: usize, value: f64 },

    /// An index, such as a class or a layer, is past the end.
    #[error("{what} {index} is out of range: there are {count}, numbered from 0")]
    OutOfRange { what: &'static str, index: usize, count: usize },

    /// A setting is outside its range.
    #[error("{name} must be {expected}, but is {value}")]
    InvalidSetting { name: &'static str, value: f64, expected: &'static str },

    /// A value in the data is finite but not allowed there.
    #[error("{what}: value {index} is {value}, but must be {expected}")]
    InvalidValue { what: &'static str, index: usize, value: f64, expected: &'static str },

    /// A request is past a stated limit. Nothing was allocated for it.
    #[error("too large: {what} would take {requested} {unit}, and the limit is {limit}")]
    TooLarge { what: &'static str, requested: u64, limit: u64, unit: &'static str },

    /// An iteration ran off to infinity or NaN.
    #[error("{what} diverged at step {step}; try a lower rate or scaled data")]
    Diverged { what: &'static str, step: usize },

    /// A gradient was asked for through a step function.
    #[error("layer {layer} uses {activation}, which has no gradient to learn from")]
    NotDifferentiable { layer: usize, activation: &'static str },

    /// The arguments are each well formed, but cannot be used together or in this way.
    #[error("{message}")]
    Invalid { message: String },

    /// A text file cannot be understood at this place.
    #[error("line {line}: {message}")]
    Parse { line: u64, message: String },

    /// A saved model or a binary file is damaged, or is not what was asked for.
    #[error("{message}")]
    Format { message: String },

    /// A file cannot be read or written.
    #[cfg(feature = "std")]
    #[error("{}: {message}", path.display())]
    Io { path: std::path::PathBuf, kind: std::io::ErrorKind, message: String },
}

#[doc(hidden)]
impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into() }
    }

    pub fn format(message: impl Into<String>) -> Self {
        Self::Format { message: message.into() }
    }

    #[cfg(feature = "std")]
    pub fn io(path: &std::path::Path, error: &std::io::Error) -> Self {
        use alloc::string::ToString;
        Self::Io { path: path.into(), kind: error.kind(), message: error.to_string() }
    }
}
