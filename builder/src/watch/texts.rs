//! Rewrites the texts of a class file's constant pool, and leaves every other byte as it is.

const CONSTANT_COUNT_AT: usize = 8;
const UTF8: u8 = 1;

/// Puts what `change` gives in the place of each text. `None` if the pool is damaged.
pub fn rewrite(file: &[u8], change: impl Fn(&str) -> Option<String>) -> Option<Vec<u8>> {
    let number = |bytes: &[u8]| bytes.first_chunk().map(|&it| usize::from(u16::from_be_bytes(it)));
    let (head, mut rest) = file.split_at_checked(CONSTANT_COUNT_AT + 2)?;
    let (mut result, count, mut index) = (head.to_vec(), number(&head[CONSTANT_COUNT_AT..])?, 1);
    while index < count {
        // JVMS table 4.4-B.
        let (bytes, indices) = match *rest.first()? {
            UTF8 => (2 + number(&rest[1..])?, 1),
            7 | 8 | 16 | 19 | 20 => (2, 1),
            15 => (3, 1),
            3 | 4 | 9..=12 | 17 | 18 => (4, 1),
            5 | 6 => (8, 2),
            _ => return None,
        };
        let constant;
        (constant, rest) = rest.split_at_checked(1 + bytes)?;
        let text = (constant[0] == UTF8).then(|| str::from_utf8(&constant[3..]).ok()).flatten();
        match text.and_then(&change) {
            Some(text) => {
                result.push(UTF8);
                result.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
                result.extend(text.bytes());
            }
            None => result.extend(constant),
        }
        index += indices;
    }
    result.extend(rest);
    Some(result)
}
