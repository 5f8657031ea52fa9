//! What the defaults must reach on public tables, in 10-fold cross-validation.

use std::path::PathBuf;

use perceptra_data::{Folds, Table};
use perceptra_tabular::{Classifier, ColumnRole, Regressor};

fn read(file: &str) -> Table {
    let folder = PathBuf::from(std::env::var_os("PERCEPTRA_DATA").expect("set PERCEPTRA_DATA"));
    Table::read_csv(folder.join(file)).unwrap()
}

/// The mean of `score(train, test, seed)` over the held-out rows of each seed's folds.
fn cross_validate(
    table: &Table,
    seed: u64,
    folds: Folds,
    score: impl Fn(&Table, &Table, u64) -> f64,
) -> f64 {
    let weighted = folds.map(|split| {
        let (train, test) =
            (table.select(&split.train).unwrap(), table.select(&split.test).unwrap());
        score(&train, &test, seed) * test.len() as f64 / table.len() as f64
    });
    weighted.sum()
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn regression_reaches_its_targets() {
    let cases = [
        ("concrete/concrete.csv", "strength", None, 4.6),
        ("energy/ENB2012_data.csv", "Y1", Some("Y2"), 0.45),
        ("wine-quality/winequality-red.csv", "quality", None, 0.63),
    ];
    for (file, target, ignored, most) in cases {
        let table = read(file);
        let squared_error = |train: &Table, test: &Table, seed| {
            let builder = Regressor::<f32>::builder().ignore(ignored).seed(seed);
            builder.fit_table(train, target).unwrap().0.score_table(test).unwrap()[0].rmse.powi(2)
        };
        let rmse = |seed| {
            let folds = Folds::random(table.len(), 10, seed).unwrap();
            cross_validate(&table, seed, folds, squared_error).sqrt()
        };
        let mean = (0..3).map(rmse).sum::<f64>() / 3.0;
        println!("{file}: RMSE {mean:.4}");
        assert!(mean <= most);
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn classification_reaches_its_targets() {
    let digits = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/digits.csv");
    let cases = [
        (digits, "65", 3, 0.98),
        ("sonar/sonar.csv", "61", 10, 0.85),
        ("penguins/penguins.csv", "species", 3, 0.98),
    ];
    for (file, target, seeds, least) in cases {
        let table = read(file);
        let classes: Vec<_> = table.column(target).unwrap().categories().classes().collect();
        let right = |train: &Table, test: &Table, seed| {
            let (model, _) =
                Classifier::<f32>::builder().seed(seed).fit_table(train, target).unwrap();
            model.score_table(test).unwrap().accuracy()
        };
        let accuracy = |seed| {
            cross_validate(&table, seed, Folds::stratified(&classes, 10, seed).unwrap(), right)
        };
        let mean = (0..seeds).map(accuracy).sum::<f64>() / seeds as f64;
        println!("{file}: accuracy {mean:.4}");
        assert!(mean >= least);
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn raw_penguins_of_two_seasons_predict_the_third() {
    let table = read("penguins/penguins-raw.csv");
    let seasons = table.column("studyName").unwrap().categories();
    let (last, earlier): (Vec<_>, Vec<_>) =
        (0..table.len()).partition(|&row| seasons.get(row) == Some("PAL0910"));
    let (train, test) = (table.select(&earlier).unwrap(), table.select(&last).unwrap());
    let (model, report) = Classifier::<f32>::builder().fit_table(&train, "species").unwrap();

    let named = |role| {
        let columns = report.columns.iter().filter(|column| column.role == role);
        columns.map(|column| column.name.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(named(ColumnRole::Id), ["Sample Number", "Individual ID"]);
    assert_eq!(named(ColumnRole::Date), ["Date Egg"]);
    assert_eq!(named(ColumnRole::FreeText), ["Comments"]);
    assert_eq!(model.schema().encode(&test).unwrap().1.unseen, last.len());
    assert!(model.score_table(&test).unwrap().accuracy() >= 0.98);
}
