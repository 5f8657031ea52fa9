//! Files that earlier versions saved. Every later version must load them and give the outputs that
//! are recorded beside them, so none is ever rewritten.
//!
//! For a new kind of model, add a line to `kinds.rs` and one to `examples.rs`, then run
//! `cargo test -p perceptra --test saved_models -- --ignored`.

#![cfg(all(feature = "std", feature = "safetensors"))]

mod examples;
mod kinds;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kinds::KINDS;
use perceptra::formats::safetensors;
use perceptra::{Record, Tensor, Values};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn file(kind: &str, extension: &str) -> PathBuf {
    Path::new(CRATE).join(format!("tests/saved_models/version_1/{kind}.{extension}"))
}

#[test]
fn every_saved_model_gives_its_recorded_outputs() {
    for kind in KINDS {
        let name = kind.name;
        let found = (kind.run)(&fs::read(file(name, "safetensors")).expect(name)).expect(name);
        let recorded = fs::read_to_string(file(name, "txt")).expect(name);
        let recorded: Vec<f64> = recorded.lines().map(|line| line.parse().unwrap()).collect();
        // CPUs differ in the last bits.
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * b.abs().max(1.0);
        assert_eq!(found.len(), recorded.len(), "{name}");
        assert!(found.iter().zip(&recorded).all(close), "{name}: {found:?}, not {recorded:?}");
    }
}

/// The literal of each `const KIND` in the sources under `path`, outside comments.
fn declared_kinds(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| declared_kinds(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap_or_default();
    let declarations = source.lines().filter(|line| line.trim().starts_with("const KIND: &"));
    declarations.filter_map(|line| line.split('"').nth(1).map(String::from)).collect()
}

#[test]
fn no_kind_in_the_workspace_is_missing_from_the_list() {
    let listed: BTreeSet<_> = KINDS.iter().map(|kind| kind.name).collect();
    assert_eq!(listed.len(), KINDS.len(), "two kinds share a name");
    let crates =
        fs::read_dir(Path::new(CRATE).join("..")).unwrap().map(|entry| entry.unwrap().path());
    let models = crates.filter(|path| !path.ends_with("perceptra-formats"));
    let declared: Vec<_> = models.flat_map(|path| declared_kinds(&path.join("src"))).collect();
    assert!(declared.iter().any(|kind| kind == "mlp"), "the search finds nothing");
    let missing: Vec<_> = declared.iter().filter(|kind| !listed.contains(kind.as_str())).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

/// Copies of `record` in which one setting has another value.
fn with_a_damaged_setting(record: &Record) -> Vec<Record> {
    let values = " 0 1 -1 3 NaN inf 1e300 true 4294967295 18446744073709551615".split(' ');
    let changes = record.settings.keys().flat_map(|name| values.clone().map(move |v| (name, v)));
    let damage = |(name, value): (&String, &str)| {
        let mut damaged = record.clone();
        damaged.put(name, value);
        damaged
    };
    changes.map(damage).collect()
}

/// Copies of `record` in which one tensor has extreme values, or another shape too.
fn with_a_damaged_tensor(record: &Record) -> Vec<Record> {
    let mut damaged = Vec::new();
    for (name, tensor) in &record.tensors {
        let mut shapes = vec![tensor.shape.clone(), vec![1; tensor.shape.len()]];
        shapes.extend([vec![0], vec![0, u32::MAX as usize], vec![u32::MAX as usize, 0]]);
        for shape in shapes {
            let count = shape.iter().product();
            let floats = [0.0, -1e38, 1e300, f64::NAN].map(|x| Values::F64(vec![x; count]));
            let integers = [0, 1 << 31, u64::MAX].map(|n| Values::U64(vec![n; count]));
            for values in floats.into_iter().chain(integers) {
                let mut copy = record.clone();
                copy.tensors.insert(name.clone(), Tensor { shape: shape.clone(), values });
                damaged.push(copy);
            }
        }
    }
    damaged
}

#[test]
fn a_damaged_file_of_any_kind_is_refused_or_runs() {
    for kind in KINDS {
        let record = safetensors::read(file(kind.name, "safetensors")).unwrap();
        let damaged = [with_a_damaged_setting(&record), with_a_damaged_tensor(&record)].concat();
        let is_refused =
            |record: &&Record| (kind.run)(&safetensors::encode(record).unwrap()).is_err();
        assert!(damaged.iter().filter(is_refused).count() > 0, "{}", kind.name);
    }
}

#[test]
#[ignore = "writes the files of new kinds"]
fn save_the_kinds_that_have_no_file() {
    for record in examples::records().unwrap() {
        let kind = KINDS.iter().find(|kind| Some(kind.name) == record.kind()).unwrap();
        let path = file(kind.name, "safetensors");
        if !path.exists() {
            let bytes = safetensors::encode(&record).unwrap();
            let outputs = (kind.run)(&bytes).expect(kind.name);
            fs::write(
                path.with_extension("txt"),
                String::from_iter(outputs.iter().map(|y| format!("{y}\n"))),
            )
            .unwrap();
            fs::write(path, bytes).unwrap();
        }
    }
}
