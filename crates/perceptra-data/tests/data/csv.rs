use perceptra_core::Error;
use perceptra_data::{Column, CsvReader, Table};
use proptest::prelude::*;

const CLEAN: &str = "kind,mass,count\napple,1500.5,3\npear,-0.25,NA\napple,2,5\npear,7.125,1\n";

fn clean() -> Table {
    Table::new([
        Column::from_text("kind", ["apple", "pear", "apple", "pear"]),
        Column::from_numbers("mass", [1500.5, -0.25, 2.0, 7.125]),
        Column::from_numbers("count", [3.0, f64::NAN, 5.0, 1.0]),
    ])
    .unwrap()
}

fn names(text: &str) -> Vec<String> {
    Table::parse_csv(text).unwrap().columns().iter().map(|column| column.name().into()).collect()
}

#[test]
fn files_as_people_save_them_give_the_clean_table() {
    let semicolons = CLEAN.replace(',', ";");
    let decimal_commas = semicolons.replace('.', ",");
    let variants = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', ",,\r\r\n"),
        CLEAN.replace('\n', "\n  \n,,\n"),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect(),
        CLEAN.replace("NA", ""),
        CLEAN.replace("NA", "-"),
        CLEAN.replace("1500.5", "\"1,500.5\""),
        CLEAN.replace("1500.5", "１５００.5"),
        CLEAN.replace("-0.25", "(0.25)"),
        CLEAN.replace("-0.25", "−2.5e-1"),
        CLEAN.replace("apple,2", "apple.,2").replace("pear,7", " \"pear\",7"),
        CLEAN.replace(",3", ",3 kg").replace(",5\n", ",5 kg\n").replace(",1\n", ",1 kg\n"),
        CLEAN.replace("apple,2", "kind,mass,count\napple,2"),
        format!("\u{feff}\"kind\"{}", &CLEAN[4..]),
        format!("Harvest\n{CLEAN}"),
        format!("Harvest 2024,,\n,,\n{CLEAN}Total,1509.375,9\nSource: our orchard\n"),
        format!("# Exported: 1, 2, 3, 4\nsep=,\n```csv\n{CLEAN}```\n"),
        format!("Harvest, by fruit\n{decimal_commas}"),
        decimal_commas.replace("1500", "1.500"),
        decimal_commas.replace("1500", "1\u{a0}500"),
        semicolons,
    ];
    for text in variants {
        assert_eq!(Table::parse_csv(&text), Ok(clean()), "{text:?}");
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    let cases = [
        (CLEAN.replace(",2,", ",about 2,"), 4, "column 2 (`mass`): \"about 2\" is not a number"),
        (CLEAN.replace(",2,", ",#DIV/0!,").replace('\n', "\r"), 4, "#DIV/0!"),
        (CLEAN.replace(",2,", ",inf,").replace('\n', "\r\n\r\n"), 7, "\"inf\""),
        (CLEAN.replace(",2,", ",1e999,").replace('\n', "\r\r\n"), 4, "\"1e999\""),
        (CLEAN.replace(",2,", ",\"2,5\","), 4, "another unit or decimal mark"),
        (CLEAN.replace(",2,", ",2 kg,"), 4, "another unit"),
        (CLEAN.replace(",2,", ",2,5,"), 4, "has 4 cells, not 3"),
        (CLEAN.replace(",2,", ","), 4, "has 2 cells, not 3"),
        (CLEAN.replace(",5\n", ",\"5\n"), 4, "quote"),
        (CLEAN.replace("count\n", "count\n,g,pieces\n"), 2, "second header"),
        (CLEAN.replace("count", "mass"), 1, "columns 2 and 3 are both named"),
        ((0..20).fold("x\n".into(), |text, x| format!("{text}{x}.5\nlow\nlow\n")), 3, "\"low\""),
        ("a;b\n1,250;3\n2,500;4\n".into(), 2, "may be 1250 or 1.25"),
        ("1,two,3\n4,5,6\n7,8,9\n".into(), 1, "cannot tell a header from data"),
        ("mass\n1,5\n2,5\n".into(), 1, "has 1 cells"),
    ];
    for (text, expected, cause) in cases {
        let Err(Error::Parse { line, message }) = Table::parse_csv(&text) else {
            panic!("{text:?} gave {:?}", Table::parse_csv(&text));
        };
        assert!(line == expected && message.contains(cause), "{text:?}: {line}: {message}");
    }
    let latin_1 = Table::parse_csv(b"a,b\nx,1\ncaf\xe9,2\n").unwrap_err().to_string();
    assert!(latin_1.starts_with("line 3: this is not UTF-8"));
}

#[test]
fn a_faulty_column_can_be_kept_until_it_is_used() {
    let text = CLEAN.replace(",2,", ",two,");
    let table = Table::reader().keep_faulty_columns(true).parse(&text).unwrap();
    assert_eq!(table.column("mass").unwrap().numbers().err(), Table::parse_csv(text).err());
}

#[test]
fn a_header_is_told_from_data() {
    let numbered = ["column 1", "column 2"];
    assert_eq!(names("1.5,R\n2.5,M\n"), numbered);
    assert_eq!(names(",R\n2.5,M\n3.5,R\n"), numbered);
    assert_eq!(names("a,x\nb,y\na,y\nb,x\n"), numbered);
    assert_eq!(names("first,second\na,x\nb,y\n"), ["first", "second"]);
    assert_eq!(names(",mass\n0,2.5\n1,3.5\n"), ["column 1", "mass"]);
    assert_eq!(names("400,402,404,406,fat\n1,5,3,7,2\n2,4,4,1,3\n")[3..], ["406", "fat"]);
    assert_eq!(names(&format!("0,1,2\n{}", "0.5,0.1,7\n".repeat(20))), ["0", "1", "2"]);
}

#[test]
fn a_file_without_a_header_is_not_guessed_at() {
    let fault = |text: &str| Table::parse_csv(text).unwrap_err().to_string();
    let rising = format!("10,20,30,40\n{}", "5,1,7,3\n".repeat(20));
    assert!(fault(&rising).contains("line 1: cannot tell a header from data"));
    assert!(fault("1.5,,3.5,4\n").contains("column 2 is empty"));
    assert_eq!(names("1.5,NA,3.5,,\n"), ["column 1", "column 2", "column 3"]);
    assert_eq!(names(&"1.5,,3.5\n".repeat(10)), ["column 1", "column 2"]);
}

#[test]
fn blank_rows_can_be_kept_so_that_results_line_up() {
    let missing = |text: &str| {
        let table = Table::reader().keep_blank_rows(true).parse(text).unwrap();
        (0..table.len()).map(|row| table.columns()[0].is_missing(row)).collect::<Vec<_>>()
    };
    for text in [
        "x,k\n1,a\n,\n3,b\n,\n",
        "x,k\n1,a\n,\n# note\n3,b\n",
        "x,k\n1,a\n,\nx,k\n3,b\n",
        ",\nx,k\n\n1,a\n\n,\n3,b",
        "x\r\n1\r\n\r\n3\r\n\r\n",
        "x\n1\n\"\"\n3\n",
    ] {
        assert_eq!(missing(text), [false, true, false], "{text:?}");
    }
    assert_eq!(Table::parse_csv("x,k\n1,a\n,\n3,b\n").unwrap().len(), 2);
    assert_eq!(names("0,1,2,3\n0.5,0.1,0.2,1.5\n"), ["0", "1", "2", "3"]);
    assert_eq!(Table::parse_csv("0,1,2\n3,4,5\n").unwrap().len(), 2);
}

#[test]
fn spellings_of_a_label_are_one_but_short_codes_keep_their_case() {
    let text = "place,gene,doors\nCafé,Aa,2\ncafe\u{301},AA,4\nCAFÉ.,aa,more\nCafé,aa,more\n";
    let (header, rows) = text.split_once('\n').unwrap();
    let table = Table::parse_csv(format!("{header}\n{}", rows.repeat(3))).unwrap();
    let labels = |name| table.column(name).unwrap().categories().labels().to_vec();
    assert_eq!(labels("place"), ["Café"]);
    assert_eq!(labels("gene").len(), 3);
    assert_eq!(labels("doors"), ["2", "4", "more"]);
}

#[test]
fn labels_that_would_round_to_one_number_stay_apart() {
    let labels = ["9007199254740992", "9007199254740993", "Inf", "Infinity", "7", "7.0"];
    assert_eq!(Column::from_text("code", labels).categories().labels().len(), 5);
}

#[test]
fn a_last_label_that_reads_like_a_summary_is_data() {
    let table = Table::parse_csv("grade,x\naverage,1\ngood,2\naverage,3\n").unwrap();
    assert_eq!((table.len(), table.skipped_lines()), (3, &[][..]));
}

#[test]
fn what_is_empty_or_past_a_limit_is_refused() {
    for text in ["", "\n,,\n", "a,b\n"] {
        assert!(matches!(Table::parse_csv(text), Err(Error::Empty { .. })), "{text:?}");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(CsvReader::MAX_BYTES as u64 + 1).unwrap();
    let wide = Table::parse_csv("1,".repeat(CsvReader::MAX_COLUMNS));
    let long = Table::parse_csv("1".repeat(2 * CsvReader::MAX_LINE_BYTES));
    for result in [Table::read_csv(file.path()), wide, long] {
        assert!(matches!(result, Err(Error::TooLarge { .. })));
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn public_tables_load_as_they_are() {
    let tables = [
        ("banknote/banknote_authentication.csv", 1372, 5, 0),
        ("concrete/concrete.csv", 1030, 9, 0),
        ("energy/ENB2012_data.csv", 768, 10, 0),
        ("energy/ENB2012_excel_export.csv", 768, 10, 0),
        ("gas-furnace/gas-furnace.csv", 296, 2, 0),
        ("hopfield-tank/cities10.csv", 10, 2, 0),
        ("maglev/maglev_u.txt", 4001, 1, 0),
        ("penguins/penguins.csv", 344, 8, 3),
        ("penguins/penguins-raw.csv", 344, 17, 10),
        ("sonar/sonar.csv", 208, 61, 1),
        ("sunspots/sunspots.csv", 309, 2, 0),
        ("wine-quality/winequality-red.csv", 1599, 12, 0),
        ("wine-quality/winequality-white.csv", 4898, 12, 0),
    ];
    for (file, rows, columns, text) in tables {
        let table = Table::read_csv(crate::data_folder().join(file)).unwrap();
        let found = table.columns().iter().filter(|column| column.is_text()).count();
        assert_eq!((table.len(), table.columns().len(), found), (rows, columns, text), "{file}");
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 5000, ..crate::seeded() })]

    #[test]
    fn no_text_makes_the_reader_panic(
        text in "([,;\t\"\r\n\n\n -.(#é€]|[0-9]{1,3}|a|NA|Total|sep=){0,40}", header: Option<bool>,
    ) {
        let reader = header.map_or(Table::reader(), |header| Table::reader().header(header));
        if let Ok(table) = reader.keep_faulty_columns(true).parse(text) {
            let last = table.select(&[table.len() - 1]).unwrap();
            prop_assert!(last.columns().iter().all(|column| column.categories().labels().len() <= 1));
        }
    }
}
