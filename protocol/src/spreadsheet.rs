//! Keeps a CSV cell from running as a formula.

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// A spreadsheet would run a cell that starts like a formula. One that splits at semicolons or tabs finds cells after
/// those too.
pub fn as_text(text: &str) -> String {
    let defuse = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    let lead = if text.starts_with(['\t', '\r', '\n']) { "'" } else { "" };
    text.split_inclusive([';', '\t', '\r', '\n']).map(defuse).fold(lead.to_owned(), |cell, part| cell + &part)
}

/// As [`as_text`], but a signed number stays a number, and a dash for no value stays a dash.
pub fn as_value(text: &str) -> String {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let figures =
        unsigned.trim_matches(CURRENCIES).trim_end_matches('%').trim_end_matches([' ', '\u{a0}']).replace(',', "");
    let is_number = figures.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (figures.parse::<f64>().is_ok() || figures.chars().all(|c| c.is_ascii_digit() || c == '.'));
    if is_number || text == "-" { text.to_owned() } else { as_text(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_can_become_a_formula() {
        assert_eq!(
            ["=1+1", " @x", "-2", "\tx", "a;=1", "a\n\"+1", "Save; or not"].map(as_text),
            ["'=1+1", "' @x", "'-2", "'\tx", "a;'=1", "a\n'\"+1", "Save; or not"]
        );
        for text in ["-2+3", "+cmd|x", "-1-1", "-inf", "-$A$1", "=5", "+1 555 0100"] {
            assert_eq!(as_value(text), format!("'{text}"));
        }
    }

    #[test]
    fn numbers_stay_numbers() {
        for text in ["-5", "+1.5", "-1,234.50", "-1.234.567,8", "-1e-5", "-12%", "-$5.00", "-5,00 €", "-", "007"] {
            assert_eq!(as_value(text), text);
        }
    }
}
