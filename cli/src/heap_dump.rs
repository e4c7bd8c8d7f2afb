//! `--heap-dump`: gathers what the board sends, and writes the file as soon as it is whole.

use crate::output::{self, OutputFile};
use anyhow::{Context, Result};
use ibrik_builder::explain::{Explanation, HeapCapture};
use ibrik_builder::firmware::Firmware;
use ibrik_console::heap::HeapRecord;
use std::sync::Arc;

pub struct HeapDump {
    file: OutputFile,
    firmware: Arc<Firmware>,
    explanation: Arc<Explanation>,
    capture: Option<HeapCapture>,
}

impl HeapDump {
    pub fn new(
        file: OutputFile,
        firmware: Arc<Firmware>,
        explanation: Arc<Explanation>,
    ) -> HeapDump {
        HeapDump { file, firmware, explanation, capture: None }
    }

    pub fn receive(&mut self, record: HeapRecord) -> Result<()> {
        const MALFORMED: &str = "the board's heap dump is malformed";
        let mut capture = self.capture.take().unwrap_or_else(|| {
            output::say(format_args!("ibrik: out of memory; dumping the heap to {}", self.file));
            HeapCapture::default()
        });
        if record == HeapRecord::End {
            return self
                .file
                .write(&self.explanation.to_hprof(&self.firmware, capture).context(MALFORMED)?);
        }
        capture.add(record).context(MALFORMED)?;
        self.capture = Some(capture);
        Ok(())
    }
}
