//! IDX files, the format of MNIST and its relatives (Fashion-MNIST, KMNIST), gzipped or not.
//!
//! ```no_run
//! let mnist = perceptra_data::idx::read_mnist::<f32>("mnist")?;
//! assert_eq!((mnist.train.images.len(), mnist.train.images.width()), (60_000, 784));
//! # Ok::<(), perceptra_core::Error>(())
//! ```

use alloc::format;
use alloc::vec::Vec;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use perceptra_core::{Batch, Error, Real, Result, check};

/// The most data that a file may hold once unzipped: 1 GiB, which is 22 times MNIST.
pub const MAX_BYTES: u64 = 1 << 30;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The array in an IDX file. Its first index counts the samples.
///
/// ```
/// use perceptra_data::idx::Idx;
///
/// // Unsigned bytes, one side, three values.
/// let idx = Idx::from_bytes(&[0, 0, 8, 1, 0, 0, 0, 3, 7, 2, 1])?;
/// assert_eq!(idx.shape(), [3]);
/// assert_eq!(idx.to_labels()?, [7, 2, 1]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Idx {
    shape: Vec<usize>,
    element: Element,
    /// The values, big-endian, last index fastest.
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Element {
    U8,
    I8,
    I16,
    I32,
    F32,
    F64,
}

impl Element {
    /// The type that a header's third byte stands for, and its size.
    fn from_code(code: u8) -> Option<(Self, u64)> {
        match code {
            0x08 => Some((Self::U8, 1)),
            0x09 => Some((Self::I8, 1)),
            0x0b => Some((Self::I16, 2)),
            0x0c => Some((Self::I32, 4)),
            0x0d => Some((Self::F32, 4)),
            0x0e => Some((Self::F64, 8)),
            _ => None,
        }
    }
}

impl Idx {
    /// Reads a file of at most [`MAX_BYTES`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        Self::unzip(BufReader::new(file)).map_err(|error| in_file(path, error))
    }

    /// Reads the contents of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::unzip(bytes)
    }

    fn unzip(mut source: impl BufRead) -> Result<Self> {
        if source.fill_buf().map_err(unreadable)?.starts_with(&GZIP_MAGIC) {
            Self::parse(&mut MultiGzDecoder::new(source))
        } else {
            Self::parse(&mut source)
        }
    }

    fn parse(source: &mut dyn Read) -> Result<Self> {
        let mut word = || {
            let mut word = [0; 4];
            source.read_exact(&mut word).map(|()| word).map_err(unreadable)
        };
        let not_idx = || Error::format("this is not an IDX file");
        let [0, 0, code, rank @ 1..=u8::MAX] = word()? else { return Err(not_idx()) };
        let (element, size) = Element::from_code(code).ok_or_else(not_idx)?;
        let sides = (0..rank).map(|_| Ok(u32::from_be_bytes(word()?) as usize));
        let shape = sides.collect::<Result<Vec<_>>>()?;

        let requested = shape.iter().fold(size, |size, &side| size.saturating_mul(side as u64));
        if requested == 0 {
            return Err(Error::Empty { what: "an IDX array" });
        }
        if requested > MAX_BYTES {
            let what = "the IDX array";
            return Err(Error::TooLarge { what, requested, limit: MAX_BYTES, unit: "bytes" });
        }
        // Memory grows with what arrives, not with what the header promises. Asking for one byte
        // too many shows up a longer file, and makes gzip verify its checksum.
        let mut bytes = Vec::new();
        let found = source.take(requested + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64;
        if found != requested {
            let fault = if found < requested { "is cut off" } else { "goes on past its end" };
            let message = format!("the IDX file {fault}: shape {shape:?} takes {requested} bytes");
            return Err(Error::format(message));
        }
        Ok(Self { shape, element, bytes })
    }

    /// The length of each side: `[60000, 28, 28]` for MNIST's training images.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Each sample flattened, with the values as they are stored.
    pub fn to_batch<T: Real>(&self) -> Result<Batch<'static, T>> {
        Batch::from_vec(self.convert(T::of)?, self.width())
    }

    /// Each image flattened, with pixels from 0 to 1. The file must hold unsigned bytes.
    pub fn to_images<T: Real>(&self) -> Result<Batch<'static, T>> {
        if self.element != Element::U8 || self.shape.len() < 2 {
            return Err(self.is_not("images of unsigned bytes"));
        }
        check::fits::<T>("the images", &self.shape)?;
        let pixels = self.bytes.iter().map(|&pixel| T::of(pixel.into()) / T::of(255.0));
        Batch::from_vec(pixels.collect(), self.width())
    }

    /// The class of each sample. The file must hold one whole number, not below 0, for each.
    pub fn to_labels(&self) -> Result<Vec<usize>> {
        let not_labels = || self.is_not("a list of classes numbered from 0");
        if self.width() != 1 || matches!(self.element, Element::F32 | Element::F64) {
            return Err(not_labels());
        }
        let labels = self.convert(|label| label as i32)?;
        labels.into_iter().map(|label| label.try_into().map_err(|_| not_labels())).collect()
    }

    fn width(&self) -> usize {
        self.shape[1..].iter().product()
    }

    /// `convert` of every value. An `f64` holds each of the six types exactly.
    fn convert<E>(&self, convert: impl Fn(f64) -> E) -> Result<Vec<E>> {
        check::fits::<E>("the IDX array", &self.shape)?;
        macro_rules! decode {
            ($type:ty) => {{
                let values = self.bytes.as_chunks().0.iter();
                values.map(|&bytes| convert(<$type>::from_be_bytes(bytes).into())).collect()
            }};
        }
        Ok(match self.element {
            Element::U8 => decode!(u8),
            Element::I8 => decode!(i8),
            Element::I16 => decode!(i16),
            Element::I32 => decode!(i32),
            Element::F32 => decode!(f32),
            Element::F64 => decode!(f64),
        })
    }

    fn is_not(&self, expected: &str) -> Error {
        let Self { element, shape, .. } = self;
        Error::format(format!("an array of {element:?} with shape {shape:?} is not {expected}"))
    }
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => Error::format("the IDX file is cut off"),
        _ => Error::format(format!("the IDX file cannot be read: {error}")),
    }
}

fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Format { message } => Error::format(format!("{}: {message}", path.display())),
        other => other,
    }
}

/// Images and the class of each: one half of [`Mnist`].
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledImages<T: Real> {
    /// One sample for each image, row after row, with pixels from 0 (background) to 1.
    pub images: Batch<'static, T>,
    /// The class of each image.
    pub labels: Vec<usize>,
}

/// What [`read_mnist`] returns.
#[derive(Clone, Debug, PartialEq)]
pub struct Mnist<T: Real> {
    /// The images to learn from.
    pub train: LabelledImages<T>,
    /// The images to score on.
    pub test: LabelledImages<T>,
}

/// Reads MNIST, or a data set laid out like it, from the folder that holds its four files.
///
/// They are found under the published names (`train-images-idx3-ubyte.gz`, `t10k-labels-...`),
/// with or without `.gz`, with a dot before `idx` or `test` for `t10k`, in a folder of the file's
/// own name (as archive tools unpack them), or in torchvision's `MNIST/raw`.
pub fn read_mnist<T: Real>(folder: impl AsRef<Path>) -> Result<Mnist<T>> {
    let read_half = |halves: &[&str]| {
        let images_path = find(folder.as_ref(), halves, "images", 3)?;
        let labels_path = find(folder.as_ref(), halves, "labels", 1)?;
        let images = Idx::read(&images_path)?.to_images().map_err(|e| in_file(&images_path, e))?;
        let labels = Idx::read(&labels_path)?.to_labels().map_err(|e| in_file(&labels_path, e))?;
        check::size("labels, one for each image", images.len(), labels.len())?;
        Ok::<_, Error>(LabelledImages { images, labels })
    };
    let (train, test) = (read_half(&["train"])?, read_half(&["t10k", "test"])?);
    check::size("pixels in a test image", train.images.width(), test.images.width())?;
    Ok(Mnist { train, test })
}

fn find(folder: &Path, halves: &[&str], part: &str, rank: u8) -> Result<PathBuf> {
    let name = |half, joint, ending| format!("{half}-{part}{joint}idx{rank}-ubyte{ending}");
    for half in halves {
        let own_name = name(half, '-', "");
        for inner in ["", &own_name, "raw", "MNIST/raw"] {
            for (joint, ending) in [('-', ""), ('.', ""), ('-', ".gz"), ('.', ".gz")] {
                let path = folder.join(inner).join(name(half, joint, ending));
                if path.is_file() {
                    return Ok(path);
                }
            }
        }
    }
    let message = format!("has no {}, gzipped or not", name(&halves[0], '-', ""));
    let error = std::fs::read_dir(folder).err();
    Err(Error::io(folder, &error.unwrap_or_else(|| io::Error::new(ErrorKind::NotFound, message))))
}
