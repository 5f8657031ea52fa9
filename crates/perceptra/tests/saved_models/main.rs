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

/// Whatever a header's text is changed to, the file is refused or its model runs.
#[test]
fn no_damaged_setting_causes_a_panic() {
    let values = [
        "",
        "0",
        "1",
        "-1",
        "3",
        "NaN",
        "inf",
        "1e300",
        "true",
        "4294967295",
        "18446744073709551615",
    ];
    for kind in KINDS {
        let record = safetensors::read(file(kind.name, "safetensors")).unwrap();
        let mut refused = 0;
        for (name, value) in
            record.settings.keys().flat_map(|name| values.map(|value| (name, value)))
        {
            let mut damaged = record.clone();
            damaged.put(name, value);
            refused += usize::from((kind.run)(&safetensors::encode(&damaged).unwrap()).is_err());
        }
        assert!(refused > 0, "{}", kind.name);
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
