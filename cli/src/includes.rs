//! `--locales`, `--time-zones`, `--charsets` and `--resources`.

use clap::Args;
use ibrik_builder::snapshot::Includes;

/// Data for the image that no constant of the program names.
#[derive(Debug, Default, PartialEq, Args)]
pub struct Data {
    /// Further locales, such as de-DE,fr,es-*
    #[arg(long, value_name = "TAGS", value_delimiter = ',', hide_short_help = true)]
    locales: Vec<String>,
    /// Further time zones, such as Europe/Berlin,Asia/* or all
    #[arg(long, value_name = "IDS", value_delimiter = ',', hide_short_help = true)]
    time_zones: Vec<String>,
    /// Further charsets, such as Shift_JIS,windows-* or all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_short_help = true)]
    charsets: Vec<String>,
    /// Files of the class path to keep as resources, or with `!` to leave out; `*` is any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_short_help = true)]
    resources: Vec<String>,
}

impl Data {
    pub fn includes(&self, properties: &[String]) -> Includes {
        let trimmed = |list: &[String]| list.iter().map(|it| it.trim().into()).collect();
        Includes {
            locales: trimmed(&self.locales),
            time_zones: trimmed(&self.time_zones),
            charsets: trimmed(&self.charsets),
            resources: trimmed(&self.resources),
            properties: properties.into(),
        }
    }
}
