use std::io::Write;

use flate2::write::GzEncoder;
use perceptra_core::Error;
use perceptra_data::idx::{Idx, read_mnist};
use proptest::prelude::*;

fn file(code: u8, shape: &[u32], values: &[u8]) -> Vec<u8> {
    let sides = shape.iter().flat_map(|side| side.to_be_bytes());
    [0, 0, code, shape.len() as u8].into_iter().chain(sides).chain(values.to_vec()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_element_type_is_read_big_endian() {
    let cases: [(u8, &[u8], f64); 6] = [
        (0x08, &[0xfe], 254.0),
        (0x09, &[0xfe], -2.0),
        (0x0b, &[0x01, 0x02], 258.0),
        (0x0c, &[0xff, 0xff, 0xff, 0x00], -256.0),
        (0x0d, &[0x3f, 0xc0, 0, 0], 1.5),
        (0x0e, &[0xc0, 0x04, 0, 0, 0, 0, 0, 0], -2.5),
    ];
    for (code, bytes, value) in cases {
        let idx = Idx::from_bytes(&file(code, &[1], bytes)).unwrap();
        assert_eq!(idx.to_batch::<f64>().unwrap().as_flat(), [value]);
        assert_eq!(idx.to_labels().ok(), (code < 0x0d && value > 0.0).then(|| vec![value as _]));
    }
}

#[test]
fn a_file_cut_anywhere_or_too_long_is_refused() {
    let plain = file(8, &[2, 1, 3], &[1, 2, 3, 4, 5, 6]);
    for whole in [gzip(&plain), plain] {
        assert_eq!(Idx::from_bytes(&whole).unwrap().shape(), [2, 1, 3]);
        (0..whole.len()).for_each(|end| assert!(Idx::from_bytes(&whole[..end]).is_err()));
        assert!(Idx::from_bytes(&[&whole[..], &[9]].concat()).is_err());
    }
}

#[test]
fn a_wrong_gzip_checksum_is_refused() {
    let mut zipped = gzip(&file(8, &[2], &[1, 2]));
    *zipped.iter_mut().nth_back(5).unwrap() ^= 1;
    assert!(Idx::from_bytes(&zipped).unwrap_err().to_string().contains("checksum"));
}

#[test]
fn an_oversized_header_is_refused() {
    let error = Idx::from_bytes(&file(0x0e, &[u32::MAX; 5], &[])).unwrap_err();
    assert!(matches!(error, Error::TooLarge { .. }));
}

#[test]
fn mnist_is_found_under_its_common_names() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: Vec<u8>| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    write("train-images-idx3-ubyte.gz", gzip(&file(8, &[2, 1, 2], &[0, 255, 51, 102])));
    write("train-labels.idx1-ubyte", file(8, &[2], &[4, 9]));
    write("t10k-images-idx3-ubyte/t10k-images.idx3-ubyte", file(8, &[1, 1, 2], &[255, 0]));
    let missing = read_mnist::<f32>(folder.path()).unwrap_err();
    assert!(missing.to_string().contains("t10k-labels-idx1-ubyte"));

    write("MNIST/raw/t10k-labels-idx1-ubyte", file(8, &[1], &[7]));
    let mnist = read_mnist::<f32>(folder.path()).unwrap();
    assert_eq!(mnist.train.images.as_flat(), [0.0, 1.0, 0.2, 0.4]);
    assert_eq!((mnist.train.labels, mnist.test.labels), (vec![4, 9], vec![7]));

    write("train-labels.idx1-ubyte", file(8, &[1], &[4]));
    assert!(matches!(read_mnist::<f32>(folder.path()), Err(Error::SizeMismatch { .. })));
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_real_mnist_loads() {
    let mnist = read_mnist::<f32>(crate::data_folder().join("mnist")).unwrap();
    assert_eq!((mnist.train.images.len(), mnist.test.images.len()), (60_000, 10_000));
    assert_eq!(mnist.train.labels[..5], [5, 0, 4, 1, 9]);
    let pixels = mnist.train.images.as_flat();
    let mean = pixels.iter().map(|&pixel| f64::from(pixel)).sum::<f64>() / pixels.len() as f64;
    assert!((mean - 0.1307).abs() < 1e-4);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn damage_never_panics(at in 0..24_usize, byte: u8, zipped: bool) {
        let plain = file(8, &[2, 2, 2], &[1, 2, 3, 4, 5, 6, 7, 8]);
        let mut bytes = if zipped { gzip(&plain) } else { plain };
        bytes[at] = byte;
        if let Ok(idx) = Idx::from_bytes(&bytes) {
            let values = idx.to_batch::<f32>().unwrap().as_flat().len();
            prop_assert_eq!(values, idx.shape().iter().product::<usize>());
            prop_assert!(idx.to_labels().is_err());
        }
    }
}
