//! The rows of a `@CsvSource`, in which an empty cell is null unless it is quoted.

pub struct Dialect<'a> {
    pub delimiter: &'a str,
    pub quote: char,
    pub empty_value: &'a str,
    pub null_values: &'a [String],
    pub trims: bool,
}

impl Dialect<'_> {
    /// `None` if a quote is not closed, or text follows it.
    pub fn parse(&self, mut line: &str) -> Option<Vec<Option<String>>> {
        let mut cells = Vec::new();
        loop {
            let (cell, rest) = self.cell(line)?;
            cells.push(cell.filter(|it| !self.null_values.contains(it)));
            match rest.strip_prefix(self.delimiter) {
                Some(rest) => line = rest,
                None => return rest.is_empty().then_some(cells),
            }
        }
    }

    /// The first cell, and what follows it.
    fn cell<'t>(&self, text: &'t str) -> Option<(Option<String>, &'t str)> {
        let is_blank = |it: char| it <= ' ' && !self.delimiter.starts_with(it);
        let start = if self.trims { text.trim_start_matches(is_blank) } else { text };
        let Some(mut rest) = start.strip_prefix(self.quote) else {
            let (cell, rest) = start.split_at(start.find(self.delimiter).unwrap_or(start.len()));
            let cell = if self.trims { cell.trim_end_matches(is_blank) } else { cell };
            return Some(((!cell.is_empty()).then(|| cell.into()), rest));
        };
        let mut cell = String::new();
        loop {
            let (part, after) = rest.split_once(self.quote)?;
            cell += part;
            let Some(after) = after.strip_prefix(self.quote) else {
                let cell = if cell.is_empty() { self.empty_value.into() } else { cell };
                return Some((Some(cell), after.trim_start_matches(is_blank)));
            };
            cell.push(self.quote);
            rest = after;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_keep_what_would_be_lost() {
        let null_values = &["N/A".into()];
        let dialect =
            Dialect { delimiter: ",", quote: '\'', empty_value: "", null_values, trims: true };
        let cells = dialect.parse(" a b , 'c, ''d'' ' ,, '', N/A,").unwrap();
        let cells: Vec<_> = cells.iter().map(Option::as_deref).collect();
        assert_eq!(cells, [Some("a b"), Some("c, 'd' "), None, Some(""), None, None]);
        assert_eq!(dialect.parse("'open"), None);
        assert_eq!(dialect.parse("'a'b"), None);
    }
}
