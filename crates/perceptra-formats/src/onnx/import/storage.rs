//! The files that an import may read, and the work that it may do for them.

use alloc::format;
use alloc::vec::Vec;
use core::cell::Cell;

use perceptra_core::{Error, Result};

use crate::onnx::{at_most, proto};

/// A few bytes of graph can ask for any amount of work, by sharing one tensor among many nodes or
/// spreading a scalar over a huge input. So each byte of file pays for this many numbers ...
const NUMBERS_PER_BYTE: u64 = 16;
/// ... beyond these, which let a small file have a layer that it does not spell out.
const FREE_NUMBERS: u64 = 1 << 20;

#[derive(Default)]
pub(in crate::onnx) struct Storage {
    file_bytes: Cell<u64>,
    spent: Cell<u64>,
    #[cfg(feature = "std")]
    folder: Option<folder::Folder>,
}

impl Storage {
    pub(in crate::onnx) fn new(file_bytes: usize) -> Self {
        Self { file_bytes: Cell::new(file_bytes as u64), ..Self::default() }
    }

    /// Accounts for this many numbers before they are allocated or visited.
    pub(super) fn spend(&self, numbers: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(numbers as u64));
        let limit = self.file_bytes.get().saturating_mul(NUMBERS_PER_BYTE);
        let what = "for the size of its file, the ONNX graph";
        at_most(what, self.spent.get(), limit.saturating_add(FREE_NUMBERS), "numbers")
    }

    /// The `length` bytes of a tensor that is kept in another file.
    pub(super) fn external(&self, tensor: &proto::Tensor, length: u64) -> Result<Vec<u8>> {
        let entry = |key| proto::look_up(&tensor.external_data, key);
        let location = entry("location").unwrap_or_default();
        let number = |key, default| entry(key).map_or(Some(default), |text| text.parse().ok());
        let (Some(_offset), true) = (number("offset", 0), number("length", length) == Some(length))
        else {
            return Err(Error::format(format!("its place in {location:?} does not fit its shape")));
        };
        #[cfg(feature = "std")]
        if let Some(folder) = &self.folder {
            return folder.read(location, _offset, length, &self.file_bytes);
        }
        Err(Error::format(format!(
            "it is in the file {location:?}; load the model from its path, or export it with \
             `external_data=False`"
        )))
    }
}

#[cfg(feature = "std")]
mod folder {
    use alloc::collections::BTreeSet;
    use core::cell::RefCell;
    use std::fs::File;
    use std::io::{Read, Seek, SeekFrom};
    use std::path::{Component, Path, PathBuf};

    use super::*;
    use crate::disk;

    /// The folder of the model's file.
    pub(super) struct Folder {
        path: PathBuf,
        /// The files whose size has been counted.
        counted: RefCell<BTreeSet<PathBuf>>,
    }

    impl Storage {
        /// Allows external data in the folder of this file, and below it.
        pub(in crate::onnx) fn beside(self, model: Option<&Path>) -> Self {
            let path = model.map(|model| model.with_file_name("."));
            Self { folder: path.map(|path| Folder { path, counted: RefCell::default() }), ..self }
        }
    }

    impl Folder {
        pub(super) fn read(
            &self,
            location: &str,
            offset: u64,
            length: u64,
            file_bytes: &Cell<u64>,
        ) -> Result<Vec<u8>> {
            let path = self.resolve(location)?;
            let size = disk::size(&path)?;
            if offset.checked_add(length).is_none_or(|end| end > size) {
                return Err(Error::format(format!(
                    "it takes {length} bytes from byte {offset} of {location:?}, which has {size}"
                )));
            }
            if self.counted.borrow_mut().insert(path.clone()) {
                file_bytes.set(file_bytes.get().saturating_add(size));
            }
            let mut bytes = Vec::with_capacity(length as usize);
            let read = File::open(&path).and_then(|mut file| {
                file.seek(SeekFrom::Start(offset))?;
                file.take(length).read_to_end(&mut bytes)
            });
            read.map(|_| bytes).map_err(|error| Error::io(&path, &error))
        }

        /// The name is checked before anything is looked up, and again once links are followed.
        fn resolve(&self, location: &str) -> Result<PathBuf> {
            let outside = || Error::format(format!("{location:?} is outside the model's folder"));
            let downward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            if !Path::new(location).components().all(downward) {
                return Err(outside());
            }
            let real = |path: &Path| path.canonicalize().map_err(|error| Error::io(path, &error));
            let folder = real(&self.path)?;
            let path = real(&folder.join(location))?;
            if path.starts_with(&folder) { Ok(path) } else { Err(outside()) }
        }
    }
}
