use perceptra_core::Persist;
use perceptra_data::{Column, Table};
use perceptra_tabular::{Classifier, ColumnRole, Regressor, TabularBuilder};

const ROWS: usize = 60;

fn numbers(name: &str, cell: impl Fn(f64) -> f64) -> Column {
    Column::from_numbers(name, (0..ROWS).map(|row| cell(row as f64)))
}

fn text<S: AsRef<str>>(name: &str, cell: impl Fn(usize) -> S) -> Column {
    Column::from_text(name, (0..ROWS).map(cell))
}

fn hasty<'a>() -> TabularBuilder<'a, Regressor<f32>> {
    Regressor::builder().quick().epochs(1)
}

#[test]
fn each_column_gets_the_role_that_its_name_and_cells_suggest() {
    use ColumnRole::*;
    let cases = [
        (numbers("y", f64::sin), Target),
        (numbers("passengerID", |row| row * 977.0), Id),
        (numbers("respondent", |row| 60.0 - row), Id),
        (numbers("Sample Number", |row| row % 25.0), Id),
        (numbers("shop_id", |row| row % 3.0), Category),
        (numbers("Reynolds number", |row| 2000.0 + row * 100.0), Number),
        (numbers("day", |row| row + 1.0), Number),
        (numbers("acid", |row| row % 7.0), Number),
        (numbers("Order date", |row| 45_000.0 + row), Date),
        (numbers("version", |_| 2.0), Constant),
        (numbers("spare", |_| f64::NAN), Empty),
        (text("name", |row| format!("N{row}")), Id),
        (text("laid", |row| format!("2007-11-{:02}", row % 4 + 1)), Date),
        (text("seen", |row| format!("{} Jan 2024", row % 4 + 1)), Date),
        (text("month", |row| ["May", "June"][row % 2]), Category),
        (text("age group", |row| ["10-19", "20-29"][row % 2]), Category),
        (text("story", |row| format!("It was seen {} times", row.saturating_sub(55))), FreeText),
        (text("answer", |row| ["I do not agree", "I agree with that"][row % 2]), Category),
        (text("ticked", |row| ["x", ""][row % 2]), Category),
        (numbers("Dose (mg)", |row| row + 1.0), Number),
        (numbers("setting", |row| row * 2.0), Number),
        (numbers("id_score", |row| row % 41.0), Number),
        (numbers("store_id", |row| row % 7.0), Category),
        (numbers("sales_to_date", |row| 2e4 + row * 977.5), Number),
        (numbers("ratio", |row| if row < 9.0 { 0.1 + 0.2 } else { 0.3 }), Constant),
        (text("has_comments", |row| ["yes", "no"][row % 2]), Category),
        (text("notes", |row| ["left early", "fine"][row % 2]), FreeText),
        (text("shift", |row| ["8:00", "16:00:00"][row % 2]), Category),
        (text("arrived", |row| format!("9:{:02}", row / 3)), Date),
    ];
    let table = Table::new(cases.iter().map(|(column, _)| column.clone())).unwrap();
    let (_, report) = hasty().fit_table(&table, "y").unwrap();
    for (found, (column, role)) in report.columns.iter().zip(cases) {
        assert_eq!((found.name.as_str(), found.role), (column.name(), role));
    }

    let overridden = hasty().role("RESPONDENT", Number).role("8", Category).ignore(["day"]);
    let (_, report) = overridden.fit_table(&table, "y").unwrap();
    assert_eq!([2, 7, 6].map(|at| report.columns[at].role), [Number, Category, Ignored]);
    assert!(hasty().ignore(["y"]).fit_table(&table, "y").is_err());
    assert!(hasty().ignore(["absent"]).fit_table(&table, "y").is_err());
}

#[test]
fn the_order_of_the_columns_does_not_change_the_model() {
    let mut columns =
        [numbers("a", f64::cos), text("b", |row| ["p", "q", "r"][row % 3]), numbers("y", f64::sin)];
    let mut predict = || {
        columns.reverse();
        let table = Table::new(columns.clone()).unwrap();
        hasty().fit_table(&table, "y").unwrap().0.predict_table(&table).unwrap().into_vec()
    };
    approx::assert_abs_diff_eq!(&predict()[..], &predict()[..], epsilon = 1e-5);
}

#[test]
fn a_target_that_the_float_cannot_resolve_is_refused() {
    let table = Table::new([numbers("x", f64::sin), numbers("y", |row| 1.7e9 + row)]).unwrap();
    assert!(hasty().fit_table(&table, "y").unwrap_err().to_string().contains("f32 cannot resolve"));
    assert!(Regressor::<f64>::builder().quick().epochs(1).fit_table(&table, "y").is_ok());
}

#[test]
fn an_input_that_the_float_cannot_resolve_is_refused() {
    for x in [numbers("x", |row| 1.7e9 + row), numbers("x", |row| 1e-50 * row.cos())] {
        let table = Table::new([x, numbers("y", f64::sin)]).unwrap();
        let message = hasty().fit_table(&table, "y").unwrap_err().to_string();
        assert!(message.contains("`x` varies by only"), "{message}");
        assert!(Regressor::<f64>::builder().quick().epochs(1).fit_table(&table, "y").is_ok());
    }
}

#[test]
fn the_report_points_out_extremes_that_set_the_scale() {
    let table = Table::new([
        numbers("coded", |row| if row == 7.0 { 999_999.0 } else { row.cos() }),
        numbers("plain", f64::cos),
        numbers("flag", |row| f64::from(row == 7.0)),
        numbers("y", f64::sin),
    ]);
    let (_, report) = hasty().fit_table(&table.unwrap(), "y").unwrap();
    assert!(report.columns.iter().map(|it| it.has_extremes).eq([true, false, false, false]));
    assert!(report.to_string().contains("coded; a few extreme values"));
}

#[test]
fn extremes_are_clamped_where_they_are_codes_and_kept_where_they_matter() {
    let probes = [[-0.8], [0.1], [0.7]];
    let inputs: Vec<[f32; 1]> = (0..400).map(|row| [(row as f32).cos()]).collect();
    let targets: Vec<f32> = inputs.iter().map(|[x]| 3.0 * x).collect();
    let mut coded = inputs.clone();
    coded.iter_mut().step_by(45).for_each(|sample| *sample = [999_999.0]);
    let (model, report) = Regressor::builder().fit(&coded, &targets).unwrap();
    assert!(report.clamps_extremes);
    assert!(model.score(&probes, &[-2.4_f32, 0.3, 2.1]).unwrap()[0].r_squared > 0.99);

    let mut large = inputs;
    large.iter_mut().zip(0..).step_by(9).for_each(|(sample, row)| *sample = [row as f32]);
    let targets: Vec<f32> = large.iter().map(|[x]| 3.0 * x).collect();
    let (model, report) = Regressor::builder().fit(&large, &targets).unwrap();
    assert!(!report.clamps_extremes);
    assert!(model.score(&large, &targets).unwrap()[0].r_squared > 0.99);
}

#[test]
fn a_category_with_no_label_in_these_rows_is_left_out() {
    let table = Table::new([text("tag", |_| ""), numbers("x", f64::cos), numbers("y", f64::sin)]);
    let builder = hasty().role("tag", ColumnRole::Category);
    let (_, report) = builder.fit_table(&table.unwrap(), "y").unwrap();
    assert_eq!(report.columns[0].role, ColumnRole::Empty);
}

#[test]
fn a_target_named_by_a_number_is_not_mistaken_for_that_position() {
    let (x, target) = (numbers("x", f64::cos), numbers("1", |row| row % 2.0));
    let (table, unlabelled) = (Table::new([x.clone(), target]).unwrap(), Table::new([x]).unwrap());
    let (regressor, _) = hasty().fit_table(&table, "1").unwrap();
    let (classifier, _) = Classifier::<f32>::builder().quick().fit_table(&table, "1").unwrap();
    assert!(regressor.score_table(&table).is_ok() && classifier.score_table(&table).is_ok());
    assert!(regressor.score_table(&unlabelled).is_err());
    assert!(classifier.score_table(&unlabelled).is_err());
}

#[cfg(feature = "csv")]
#[test]
fn a_stray_word_is_neither_a_remark_nor_a_class_unless_the_caller_says_so() {
    let text = "x,num_comments,y\n0.5,1,1\n1.5,lots,2\n2.5,3,A\n3.5,7,1\n";
    let table = Table::reader().keep_faulty_columns(true).parse(text).unwrap();
    let builder = || Classifier::<f32>::builder().quick().epochs(1);
    let error = builder().ignore(["2"]).fit_table(&table, "y").unwrap_err();
    assert!(error.to_string().contains("\"A\" is not a number"));

    let by_category = builder().role("y", ColumnRole::Category);
    assert!(by_category.fit_table(&table, "y").unwrap_err().to_string().contains("lots"));
    let (model, _) = by_category.ignore(["2"]).fit_table(&table, "y").unwrap();
    assert_eq!(model.labels(), ["1", "2", "A"]);
}

#[test]
fn a_count_that_is_the_only_input_is_used() {
    let table = Table::new([numbers("n", |row| row), numbers("y", f64::sqrt)]).unwrap();
    assert_eq!(hasty().fit_table(&table, "y").unwrap().1.columns[0].role, ColumnRole::Number);
}

#[test]
fn gaps_are_filled_and_counted_and_columns_are_found_by_name() {
    let table = Table::new([
        text("kind", |row| if row == 0 { "" } else { ["small", "large"][row % 2] }),
        numbers("Body Mass", |row| if row == 5.0 { f64::NAN } else { 10.0 + row % 2.0 * 5.0 }),
        text("island", |row| ["Dream", "Biscoe", "Dream"][row % 3]),
    ])
    .unwrap();
    let (model, report) = Classifier::<f32>::builder().fit_table(&table, "kind").unwrap();
    assert_eq!((report.rows, report.rows_left_out, report.columns[1].gaps.missing), (59, 1, 1));
    assert_eq!(Classifier::from_record(model.to_record().unwrap()).as_ref(), Ok(&model));

    let new = Table::new([
        Column::from_text("ISLAND", ["biscoe", "Anvers", ""]),
        Column::from_text("kind", ["Small", "huge", ""]),
        Column::from_numbers("body_mass", [10, 15, 15]),
    ])
    .unwrap();
    let (inputs, gaps) = model.schema().encode(&new).unwrap();
    assert_eq!((&inputs[0], &inputs[1]), (&[10.0, 1.0, 0.0][..], &inputs[2]));
    assert_eq!((gaps.missing, gaps.unseen), (1, 1));
    assert_eq!(model.predict_table(&new).unwrap(), ["small", "large", "large"]);
    assert_eq!(model.score_table(&new).unwrap().accuracy(), 0.5);

    let lacking = Table::new([new.columns()[0].clone()]).unwrap();
    assert!(model.predict_table(&lacking).unwrap_err().to_string().contains("`Body Mass`"));
}

#[cfg(feature = "csv")]
#[test]
fn a_stray_word_is_an_error_unless_its_column_is_given_a_role() {
    let text = "a,b,y\n1.5,1,3\nlots,2,4\n2.5,1,5\n3.5,2,1e60\n";
    let table = Table::reader().keep_faulty_columns(true).parse(text).unwrap();
    let message = |builder: TabularBuilder<'_, Regressor<f32>>| {
        builder.fit_table(&table, "y").unwrap_err().to_string()
    };
    assert!(message(hasty()).starts_with("line 3: column 1 (`a`): \"lots\" is not a number"));
    assert_eq!(message(hasty().ignore(["a"])), "line 5: column 3 (`y`): 1e60 is too large");
}
