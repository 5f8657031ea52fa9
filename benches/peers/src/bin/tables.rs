//! Perceptra's side of `tables.py`. Each line of standard input asks for one fit, and is answered
//! with its time and its predictions for the test file.

use std::time::Instant;

use anyhow::{Context, Result};
use perceptra::prelude::*;
use perceptra::tabular::TabularBuilder;
use serde_json::{Value, json};

fn main() -> Result<()> {
    for line in std::io::stdin().lines() {
        let job: Value = serde_json::from_str(&line?)?;
        let read =
            |name: &str| anyhow::Ok(Table::read_csv(job[name].as_str().context("no file")?)?);
        let (train, test) = (read("train")?, read("test")?);
        let start = Instant::now();
        let (seconds, predicted) = if job["classify"] == true {
            let (model, _) =
                configure(Classifier::<f32>::builder(), &job).fit_table(&train, "y")?;
            (start.elapsed().as_secs_f64(), json!(model.predict_table(&test)?))
        } else {
            let (model, _) = configure(Regressor::<f32>::builder(), &job).fit_table(&train, "y")?;
            (start.elapsed().as_secs_f64(), json!(model.predict_table(&test)?.as_flat()))
        };
        println!("{}", json!({ "seconds": seconds, "predicted": predicted }));
    }
    Ok(())
}

fn configure<'a, M>(builder: TabularBuilder<'a, M>, job: &Value) -> TabularBuilder<'a, M> {
    let builder = builder.seed(job["seed"].as_u64().unwrap_or(0));
    if job["quick"] == true { builder.quick() } else { builder }
}
