//! The kernel's log, whose texts stay in the firmware's ELF file.

use anyhow::{Context, Result};
use defmt_decoder::{DecodeError, StreamDecoder, Table};

/// Without a table it drops the log.
pub struct Log<'a>(Option<Box<dyn StreamDecoder + Send + Sync + 'a>>);

impl<'a> Log<'a> {
    pub fn table(elf: &[u8]) -> Result<Option<Table>> {
        Table::parse(elf).context("cannot read the firmware's log messages")
    }

    pub fn new(table: Option<&'a Table>) -> Log<'a> {
        Log(table.map(Table::new_stream_decoder))
    }

    /// The lines of the kernel's log that `bytes` completes.
    pub fn decode(&mut self, bytes: &[u8]) -> String {
        let Some(log) = &mut self.0 else { return String::new() };
        log.received(bytes);
        let mut lines = String::new();
        loop {
            match log.decode() {
                Ok(record) => {
                    let is_grave =
                        record.level().is_some_and(|it| matches!(it.as_str(), "warn" | "error"));
                    lines += &format!(
                        "{}{}\n",
                        if is_grave { "ibrik: " } else { "" },
                        record.display_message()
                    );
                }
                Err(DecodeError::UnexpectedEof) => return lines,
                Err(DecodeError::Malformed) => {
                    return lines + "ibrik: a log message cannot be decoded\n";
                }
            }
        }
    }
}
