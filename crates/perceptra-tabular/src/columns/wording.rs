//! What the name of a column, and the look of its labels, say about it.

use alloc::string::String;
use alloc::vec::Vec;

pub(super) fn is_sentence(label: &str) -> bool {
    label.split_whitespace().nth(3).is_some()
}

/// Whether a label starts like 12:30.
pub(super) fn is_time_of_day(label: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    label.split_once(':').is_some_and(|(hours, rest)| {
        (1..=2).contains(&hours.len()) && is_digits(hours) && rest.get(..2).is_some_and(is_digits)
    })
}

/// Whether a label starts like 2024-01-31, 31.1.24, 2024-01 or 31 Jan 2024.
pub(super) fn is_date(label: &str) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let is_month = |word: &str| {
        let starts =
            |month: &&str| month.get(..word.len()).is_some_and(|m| m.eq_ignore_ascii_case(word));
        word.len() >= 3 && MONTHS.iter().any(starts)
    };
    let digits = label.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let lengths: Vec<usize> = digits.map(str::len).take(3).collect();
    let has_month = label.split(|c: char| !c.is_alphabetic()).any(is_month);
    let starts_with_digit = label.starts_with(|c: char| c.is_ascii_digit());
    match lengths[..] {
        [] => false,
        _ if is_time_of_day(label) => false,
        _ if has_month => true,
        [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4] | [4, 2] => starts_with_digit,
        _ => false,
    }
}

/// The words of a column's name, in lower case: `passengerID` is `passenger` and `id`.
pub(super) struct Name(Vec<String>);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let (mut spaced, mut after_lower_case) = (String::new(), false);
        for c in name.chars() {
            if c.is_uppercase() && after_lower_case {
                spaced.push(' ');
            }
            after_lower_case = c.is_lowercase();
            spaced.extend(c.to_lowercase());
        }
        let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.map(String::from).collect())
    }

    fn starts_with(&self, words: &str) -> bool {
        self.0.first().is_some_and(|first| words.split(' ').any(|word| word == first))
    }

    fn ends_with(&self, words: &str) -> bool {
        self.0.last().is_some_and(|last| words.split(' ').any(|word| word == last))
    }

    pub(super) fn says_id(&self) -> bool {
        // `Sample Number` is an id, and `Reynolds number` is not.
        const NUMBERED: &str = "sample serial row record case order invoice ticket patient \
                                subject customer account employee phone";
        self.starts_with("id") && !self.says_amount()
            || self.ends_with("id uuid guid")
            || self.starts_with(NUMBERED) && self.ends_with("number no nr num code")
    }

    pub(super) fn hints_id(&self) -> bool {
        self.ends_with("number no nr num code key index idx") || self.starts_with("column unnamed")
    }

    /// Whether a column that counts 1, 2, 3 measures something all the same.
    pub(super) fn says_amount(&self) -> bool {
        const AMOUNTS: &str = "time step second minute hour day week month year age dose dosage \
                               temperature temp pressure speed angle length width height depth \
                               distance size mass weight volume voltage frequency concentration \
                               price quantity amount percent score";
        let is_amount = |word: &String| {
            AMOUNTS.split(' ').any(|amount| matches!(word.strip_prefix(amount), Some("" | "s")))
        };
        self.ends_with("t x") || self.0.iter().any(is_amount)
    }

    pub(super) fn says_date(&self) -> bool {
        const DATES: &str = "date datetime timestamp";
        // `Sales to date` is an amount.
        let is_running_total =
            matches!(&self.0[..], [_, .., to, date] if to == "to" && date == "date");
        (self.starts_with(DATES) || self.ends_with(DATES)) && !is_running_total
    }

    pub(super) fn says_remarks(&self) -> bool {
        self.ends_with("comment comments notes remark remarks")
    }
}
