//! What the `predict` example writes.

#[path = "../predict/model.rs"]
mod model;
#[path = "../predict/predictions.rs"]
mod predictions;

use std::path::Path;

use anyhow::Result;
use model::Source;
use perceptra::prelude::*;
use predictions::Predictions;

fn text(predictions: &Predictions<f32>, probabilities: bool) -> Result<String> {
    let mut bytes = Vec::new();
    predictions.print(&mut bytes, probabilities)?;
    Ok(String::from_utf8(bytes)?)
}

fn predict(fixture: &str, csv: &str, probabilities: bool) -> Result<String> {
    let source = Source::open(&Path::new("../crates").join(fixture), None)?;
    assert!(!source.holds_f64());
    text(&source.into_model()?.predict(&Table::parse_csv(csv)?)?, probabilities)
}

#[test]
fn a_tabular_model_finds_its_columns_by_name_and_answers_every_row() -> Result<()> {
    let model = "perceptra/tests/saved_models/version_1/regressor.safetensors";
    let plain = predict(model, "mass,island,length\n1,Dream,-1\nNA,Biscoe,2\n3,Elba,0\n", false)?;
    let shuffled = "length,id,island,mass\n-1,a,Dream,1\n2,b,Biscoe,\n0,c,Elba,3\n";
    assert_eq!(predict(model, shuffled, false)?, plain);
    assert_eq!((plain.lines().next(), plain.lines().count()), (Some("first,second"), 4));
    Ok(())
}

#[test]
fn a_graph_that_ends_by_choosing_a_class_gives_that_class() -> Result<()> {
    let predict = |name, probabilities| {
        let model = format!("perceptra-formats/tests/fixtures/{name}.onnx");
        predict(&model, "a,b,c,d\n0.5,0.1,0.2,1.5\n", probabilities)
    };
    let values = predict("sb3_dqn", false)?;
    let (first, second) = values.lines().nth(1).and_then(|row| row.split_once(',')).unwrap();
    let action = u8::from(second.parse::<f32>()? > first.parse()?);
    assert_eq!(predict("sb3_dqn_with_argmax", false)?, format!("label\n{action}\n"));
    assert!(predict("sb3_dqn_with_argmax", true)?.starts_with("label,score(0),score(1)\n"));
    assert!(predict("sklearn_two_classes", true)?.starts_with("label,P(3),P(7)\n"));
    Ok(())
}

#[test]
fn no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects() -> Result<()> {
    let labels = ["=1+1", " @A1", "-1", "a;=1+1;", "b\t+A1", "c\n-A1"].map(String::from);
    let scores = Batch::from_fn(6, 6, |row, class| f32::from(row == class))?;
    let predictions = Predictions::of_classes("=kind", &labels, "P", scores);
    assert_eq!(
        text(&predictions, false)?,
        "'=kind\n'=1+1\n' @A1\n-1\na;'=1+1;\nb\t'+A1\n\"c\n'-A1\"\n"
    );
    assert!(text(&predictions, true)?.contains(",P(a;'=1+1;),"));
    Ok(())
}
