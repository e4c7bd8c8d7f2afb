//! Intel HEX: the bytes of the flash as lines of text, each with its address and a checksum.

use super::Firmware;
use std::fmt::Write;

const DATA: u8 = 0;
const END: u8 = 1;
/// The upper half of the addresses that follow.
const UPPER_ADDRESS: u8 = 4;
const ENTRY: u8 = 5;

const LINE_BYTES: usize = 16;
/// More than any flash holds, so that a stray address asks for no more memory.
const MOST_BYTES: usize = 64 << 20;

impl Firmware {
    pub fn to_hex(&self) -> Vec<u8> {
        let executable = self.executable();
        let start = executable.loaded().first().map_or(0, |piece| piece.0 as u32);
        encode(start, &executable.write_raw(), executable.entry as u32).into_bytes()
    }
}

/// `start` is a multiple of the length of a line, so that none crosses into the next 64 KiB.
fn encode(start: u32, bytes: &[u8], entry: u32) -> String {
    let mut text = String::new();
    let mut record = |kind: u8, offset: u16, data: &[u8]| {
        let fields = [&[data.len() as u8][..], &offset.to_be_bytes(), &[kind], data].concat();
        text.push(':');
        let fields = fields.iter().copied().chain([sum(&fields).wrapping_neg()]);
        fields.for_each(|byte| _ = write!(text, "{byte:02X}"));
        text.push('\n');
    };
    for (address, line) in (start..).step_by(LINE_BYTES).zip(bytes.chunks(LINE_BYTES)) {
        if address == start || address as u16 == 0 {
            record(UPPER_ADDRESS, 0, &address.to_be_bytes()[..2]);
        }
        record(DATA, address as u16, line);
    }
    record(ENTRY, 0, &entry.to_be_bytes());
    record(END, 0, &[]);
    text
}

/// `None` if `file` is no Intel HEX. Otherwise its bytes from the lowest address on, if it is whole.
pub fn from_hex(file: &[u8]) -> Option<Option<Vec<u8>>> {
    file.starts_with(b":").then(|| decode(str::from_utf8(file).ok()?))
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let (mut memory, mut start, mut upper) = (Vec::new(), None, 0);
    for line in text.lines() {
        let pairs = line.strip_prefix(':')?.as_bytes().chunks(2);
        let fields = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
        let fields = fields.collect::<Option<Vec<u8>>>().filter(|it| sum(it) == 0)?;
        let [_, high, low, kind, ref data @ .., _] = fields[..] else { return None };
        match kind {
            DATA => {
                let address = upper | usize::from(u16::from_be_bytes([high, low]));
                let offset = address.checked_sub(*start.get_or_insert(address))?;
                memory
                    .resize(Some(offset).filter(|it| (memory.len()..MOST_BYTES).contains(it))?, 0);
                memory.extend(data);
            }
            UPPER_ADDRESS => upper = usize::from(u16::from_be_bytes(data.try_into().ok()?)) << 16,
            END => return Some(memory),
            _ => {}
        }
    }
    None
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum.wrapping_add(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_carry_their_address_across_64_kib() {
        let text = encode(0x0800_fff0, &[0xab; 17], 0x0800_0189);
        let expected = [
            ":020000040800F2",
            ":10FFF000ABABABABABABABABABABABABABABABAB51",
            ":020000040801F1",
            ":01000000AB54",
            ":040000050800018965",
            ":00000001FF",
        ];
        assert_eq!(Vec::from_iter(text.lines()), expected);
        assert_eq!(decode(&text), Some(vec![0xab; 17]));
    }

    #[test]
    fn a_changed_digit_or_a_missing_end_is_noticed() {
        let text = encode(0, b"some bytes", 1);
        assert_eq!(decode(&text.replacen("73", "72", 1)), None);
        assert_eq!(decode(&text[..text.len() - 12]), None);
        assert_eq!(from_hex(b"\x7fELF"), None);
    }
}
