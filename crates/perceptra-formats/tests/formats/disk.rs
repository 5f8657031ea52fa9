use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use perceptra_core::Error;
use perceptra_formats::{SaveLoad, onnx};
use perceptra_mlp::Activation::{self, Linear, Relu, Tanh};
use perceptra_mlp::Mlp;
use tempfile::tempdir;

use crate::support::{assert_refused, network};

fn files_in(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_failed_save_leaves_the_earlier_file_whole_and_nothing_else() {
    let folder = tempdir().unwrap();
    let (path, net) = (folder.path().join("model.safetensors"), network::<f32>(Tanh, Linear));
    net.save(&path).unwrap();
    network::<f32>(Activation::custom("sine", f64::sin, f64::cos), Linear).save(&path).unwrap_err();
    net.save(folder.path().join("no/such/folder")).unwrap_err();
    // The draft is written, and only the rename fails.
    net.save(folder.path().join("not a folder/")).unwrap_err();
    assert_refused(net.save(folder.path()), "not a regular file");

    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_refused(network::<f32>(Relu, Linear).save(&path), "permission denied");

    assert_eq!(Mlp::load(&path).unwrap(), net);
    assert_eq!(files_in(folder.path()), 1);
}

#[test]
fn a_reader_never_sees_half_a_save() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    let nets = [100, 300].map(|width| Mlp::<f32>::builder(100).dense(width, Tanh).build().unwrap());
    nets[0].save(&path).unwrap();
    std::thread::scope(|scope| {
        let writers = nets
            .each_ref()
            .map(|net| scope.spawn(|| (0..10).for_each(|_| net.save(&path).unwrap())));
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert!(nets.contains(&Mlp::load(&path).unwrap()));
        }
    });
    assert_eq!(files_in(folder.path()), 1);
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();

    let net = network::<f32>(Tanh, Linear);
    net.save(&link).unwrap();
    assert_eq!(Mlp::load(&file).unwrap(), net);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn errors_name_the_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("weights");
    assert!(matches!(Mlp::<f32>::load(&path), Err(Error::Io { kind: ErrorKind::NotFound, .. })));
    fs::write(&path, "").unwrap();
    assert_refused(Mlp::<f32>::load(&path), "weights: not a safetensors file");
    assert_refused(onnx::load::<Mlp<f32>>(&path), "weights: not a whole ONNX file");
}

#[test]
fn safetensors_are_not_saved_under_an_onnx_name() {
    let folder = tempdir().unwrap();
    assert_refused(network::<f32>(Tanh, Linear).save(folder.path().join("a.onnx")), "`onnx::save`");
}

// Elsewhere, a file of this length would not be sparse.
#[cfg(unix)]
#[test]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(17 << 30).unwrap();
    assert!(matches!(Mlp::<f32>::load(file.path()), Err(Error::TooLarge { .. })));
    assert!(matches!(onnx::load::<Mlp<f32>>(file.path()), Err(Error::TooLarge { .. })));
}
