//! Whole files, in and out.

use alloc::format;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use perceptra_core::{Error, Result};

/// The size of a file. A device or a pipe has none, and reading it might never end.
pub(crate) fn size(path: &Path) -> Result<u64> {
    regular_file(path).map(|file| file.len()).map_err(|error| Error::io(path, &error))
}

fn regular_file(path: &Path) -> io::Result<fs::Metadata> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        Ok(metadata)
    } else {
        Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"))
    }
}

/// The bytes of a file, unless there are more than `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    match size(path)? {
        requested if requested > limit => {
            Err(Error::TooLarge { what: "the model file", requested, limit, unit: "bytes" })
        }
        _ => fs::read(path).map_err(|error| Error::io(path, &error)),
    }
}

/// Says which file a complaint about content is about.
pub(crate) fn blame(path: &Path, error: Error) -> Error {
    match error {
        Error::Io { .. } | Error::TooLarge { .. } => error,
        _ => Error::format(format!("{}: {error}", path.display())),
    }
}

/// Writes a file in one step: whatever happens, `path` holds all of its old bytes or all of these.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| Error::io(path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would override links and permissions, which an ordinary write respects.
    let (target, permissions) = match regular_file(path).map(|earlier| earlier.permissions()) {
        Ok(permissions) if permissions.readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Ok(permissions) => (fs::canonicalize(path)?, Some(permissions)),
        Err(error) if error.kind() == ErrorKind::NotFound => (path.into(), None),
        Err(error) => return Err(error),
    };
    let (draft, file) = create_beside(&target)?;
    fill(file, permissions, bytes).and_then(|()| fs::rename(&draft, &target)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    })
}

/// A new file in the folder of `target`, since a rename cannot cross file systems.
fn create_beside(target: &Path) -> io::Result<(PathBuf, File)> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    loop {
        let (process, draft) = (std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let path = target.with_file_name(format!(".perceptra-{process}-{draft}.tmp"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
}

fn fill(mut file: File, permissions: Option<Permissions>, bytes: &[u8]) -> io::Result<()> {
    permissions.into_iter().try_for_each(|permissions| file.set_permissions(permissions))?;
    file.write_all(bytes)?;
    // Without this, a power cut could leave the new name on an empty file.
    file.sync_all()
}
