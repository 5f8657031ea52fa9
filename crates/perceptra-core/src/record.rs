//! A model as plain data, which is all that a file format needs to know.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::str::FromStr;

use nalgebra::DMatrix;

use crate::{Error, Real, Result};

/// The numbers of a [`Tensor`].
///
/// ```
/// use perceptra_core::Values;
///
/// assert_eq!(Values::F32(vec![0.5, 1.5]).len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant is named for its element type")]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    U64(Vec<u64>),
}

impl Values {
    /// How many numbers there are.
    #[expect(clippy::len_without_is_empty, reason = "only ever compared with a shape")]
    pub fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
            Self::U64(values) => values.len(),
        }
    }
}

/// A number that a [`Tensor`] can hold: `f32`, `f64` or `u64`.
pub trait Element: Sized {
    /// Wraps numbers of this type.
    fn wrap(values: Vec<Self>) -> Values;

    /// Unwraps them. Either float converts to the other; floats and integers do not mix.
    fn unwrap(values: Values) -> Option<Vec<Self>>;
}

macro_rules! element {
    ($type:ty, $own:ident $(, $other:ident)?) => {
        impl Element for $type {
            fn wrap(values: Vec<Self>) -> Values {
                Values::$own(values)
            }

            fn unwrap(values: Values) -> Option<Vec<Self>> {
                match values {
                    Values::$own(values) => Some(values),
                    $(Values::$other(values) => Some(values.iter().map(|&x| x as Self).collect()),)?
                    _ => None,
                }
            }
        }
    };
}

element!(f32, F32, F64);
element!(f64, F64, F32);
element!(u64, U64);

/// An array of any rank, in row-major order.
///
/// ```
/// use perceptra_core::{Tensor, Values};
///
/// let column = Tensor { shape: vec![2, 1], values: Values::F64(vec![1.0, 2.0]) };
/// assert_eq!(column.values.len(), column.shape.iter().product());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each side.
    pub shape: Vec<usize>,
    /// The numbers, last index fastest.
    pub values: Values,
}

/// A model as named settings and tensors.
///
/// Reading takes entries out, so that whatever a model did not understand is left over and
/// reported. A model within a model keeps its entries under a prefix, as in `encoder.0.weight`.
///
/// ```
/// use perceptra_core::Record;
///
/// let mut record = Record::default();
/// record.put("rate", 0.1);
/// record.put_tensor("weight", &[1, 2], vec![3.0_f32, 4.0]);
/// assert_eq!(record.take::<f64>("rate")?, 0.1);
/// assert_eq!(record.take_tensor::<f32, 2>("weight")?, ([1, 2], vec![3.0, 4.0]));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Everything that is not an array, as text. Floats are written so as to read back exactly.
    pub settings: BTreeMap<String, String>,
    /// The arrays.
    pub tensors: BTreeMap<String, Tensor>,
}

impl Record {
    /// The version of the saved format that this release writes.
    pub const VERSION: u32 = 1;

    /// Stores a setting.
    pub fn put(&mut self, name: &str, value: impl Display) {
        self.settings.insert(name.into(), value.to_string());
    }

    /// Stores a tensor whose `values` are in row-major order.
    pub fn put_tensor<E: Element>(&mut self, name: &str, shape: &[usize], values: Vec<E>) {
        self.tensors.insert(name.into(), Tensor { shape: shape.into(), values: E::wrap(values) });
    }

    /// Stores a tensor of rank 1.
    pub fn put_vector<E: Element + Clone>(&mut self, name: &str, values: &[E]) {
        self.put_tensor(name, &[values.len()], values.to_vec());
    }

    /// Stores a tensor of rank 2.
    pub fn put_matrix<T: Real>(&mut self, name: &str, matrix: &DMatrix<T>) {
        self.put_tensor::<T>(
            name,
            &[matrix.nrows(), matrix.ncols()],
            matrix.transpose().data.into(),
        );
    }

    /// Stores a model within this one.
    pub fn put_part(&mut self, name: &str, part: &impl Persist) -> Result<()> {
        let mut inner = Self::default();
        part.write(&mut inner)?;
        let prefixed = |key: String| format!("{name}.{key}");
        self.settings.extend(inner.settings.into_iter().map(|(key, text)| (prefixed(key), text)));
        self.tensors.extend(inner.tensors.into_iter().map(|(key, array)| (prefixed(key), array)));
        Ok(())
    }

    /// Takes a setting out.
    pub fn take<V: FromStr>(&mut self, name: &str) -> Result<V> {
        self.take_optional(name)?.ok_or_else(|| missing(name))
    }

    /// Takes a setting out, if it is there.
    pub fn take_optional<V: FromStr>(&mut self, name: &str) -> Result<Option<V>> {
        let parse = |text: String| {
            text.parse().map_err(|_| Error::format(format!("`{name}` cannot be {text:?}")))
        };
        self.settings.remove(name).map(parse).transpose()
    }

    /// Takes a tensor out: its shape, and exactly that many values. No side is longer than the
    /// values unless another side is 0.
    pub fn take_tensor<E: Element, const RANK: usize>(
        &mut self,
        name: &str,
    ) -> Result<([usize; RANK], Vec<E>)> {
        let Tensor { shape, values } = self.tensors.remove(name).ok_or_else(|| missing(name))?;
        let fault = |fault: &str| Error::format(format!("`{name}` of shape {shape:?} {fault}"));
        let sides = <[usize; RANK]>::try_from(shape.as_slice())
            .map_err(|_| fault(&format!("should have rank {RANK}")))?;
        if sides.iter().try_fold(1, |length, side| side.checked_mul(length)) != Some(values.len()) {
            return Err(fault(&format!("holds {} values", values.len())));
        }
        Ok((sides, E::unwrap(values).ok_or_else(|| fault("holds the wrong type of number"))?))
    }

    /// Takes a tensor of rank 1 out.
    pub fn take_vector<E: Element>(&mut self, name: &str) -> Result<Vec<E>> {
        self.take_tensor::<E, 1>(name).map(|(_, values)| values)
    }

    /// Takes a tensor of rank 2 out; it must not be empty.
    pub fn take_matrix<T: Real>(&mut self, name: &str) -> Result<DMatrix<T>> {
        let ([rows, columns], values) = self.take_tensor::<T, 2>(name)?;
        if values.is_empty() {
            return Err(Error::format(format!("`{name}` of shape [{rows}, {columns}] is empty")));
        }
        Ok(DMatrix::from_row_slice(rows, columns, &values))
    }

    /// Takes out a model that [`put_part`](Self::put_part) stored.
    pub fn take_part<P: Persist>(&mut self, name: &str) -> Result<P> {
        let inner = Self {
            settings: take_prefixed(&mut self.settings, name),
            tensors: take_prefixed(&mut self.tensors, name),
        };
        inner.read_whole().map_err(|error| Error::format(format!("in `{name}`: {error}")))
    }

    fn read_whole<P: Persist>(mut self) -> Result<P> {
        let model = P::read(&mut self)?;
        match self.tensors.keys().chain(self.settings.keys()).next() {
            Some(name) => Err(Error::format(format!("`{name}` is no part of a saved {}", P::KIND))),
            None => Ok(model),
        }
    }
}

fn missing(name: &str) -> Error {
    Error::format(format!("the saved model has no `{name}`"))
}

fn take_prefixed<V>(entries: &mut BTreeMap<String, V>, name: &str) -> BTreeMap<String, V> {
    // '/' is the character after '.', so this range is exactly the keys that start with "name.".
    let range = format!("{name}.")..format!("{name}/");
    let taken = entries.extract_if(range, |_, _| true);
    taken.map(|(key, value)| (key[name.len() + 1..].into(), value)).collect()
}

/// A model that converts to and from a [`Record`], and so can be saved in any format.
///
/// ```
/// use perceptra_core::{Persist, Record, Result};
///
/// struct Threshold(f64);
///
/// impl Persist for Threshold {
///     const KIND: &str = "threshold";
///     fn write(&self, record: &mut Record) -> Result<()> {
///         record.put("level", self.0);
///         Ok(())
///     }
///     fn read(record: &mut Record) -> Result<Self> {
///         Ok(Self(record.take("level")?))
///     }
/// }
///
/// assert_eq!(Threshold::from_record(Threshold(0.3).to_record()?)?.0, 0.3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait Persist: Sized {
    /// The name of this kind of model in saved files.
    const KIND: &'static str;

    /// Puts the model's entries in `record`.
    fn write(&self, record: &mut Record) -> Result<()>;

    /// Takes the model's entries out of `record`, trusting none of them.
    fn read(record: &mut Record) -> Result<Self>;

    /// The model, with its kind and the format version.
    fn to_record(&self) -> Result<Record> {
        let mut record = Record::default();
        self.write(&mut record)?;
        record.put(KIND_KEY, Self::KIND);
        record.put(VERSION_KEY, Record::VERSION);
        Ok(record)
    }

    /// The model in `record`, which must be of this kind and hold nothing else.
    fn from_record(mut record: Record) -> Result<Self> {
        let Some(kind) = record.take_optional::<String>(KIND_KEY)? else {
            return Err(Error::format("this is not a model that Perceptra saved"));
        };
        let version: u32 = record.take(VERSION_KEY)?;
        if version != Record::VERSION {
            return Err(Error::format(format!(
                "the model is saved in format version {version}, and this release reads version {}",
                Record::VERSION
            )));
        }
        if kind != Self::KIND {
            let expected = Self::KIND;
            return Err(Error::format(format!("the saved model is `{kind}`, not `{expected}`")));
        }
        record.read_whole()
    }
}

const KIND_KEY: &str = "perceptra.kind";
const VERSION_KEY: &str = "perceptra.version";

impl Record {
    /// The [`KIND`](Persist::KIND) of the model in this record, if Perceptra wrote it.
    pub fn kind(&self) -> Option<&str> {
        self.settings.get(KIND_KEY).map(String::as_str)
    }
}
