//! From bytes to a [`ClassFile`], with format checking (JVMS 4.8).
//!
//! No input makes the parser panic, and no false count makes it reserve much memory. Where
//! HotSpot accepts what the specification forbids, real jars depend on it, and so it is accepted.

/// Returns a `ClassFormatError` with the given message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(malformed!($($message)+));
        }
    };
}

macro_rules! malformed {
    ($($message:tt)+) => {
        $crate::ParseError::Format(alloc::format!($($message)+))
    };
}

mod annotations;
mod attributes;
mod class;
mod code;
mod constants;
mod lookup;
mod members;
mod modifiers;

use alloc::{format, string::String, vec::Vec};
use core::fmt::Display;

use crate::reader::{Reader, Truncated};
use crate::{ClassFile, Version};

/// The largest class file that is parsed. The largest in `java.base` has a third of a megabyte.
pub const MAX_CLASS_FILE_BYTES: usize = 16 << 20;

/// The most that the names in a class may add up to, counting every mention.
const MAX_NAME_BYTES: usize = 64 << 20;

const MAGIC: u32 = 0xCAFE_BABE;

type Result<T> = core::result::Result<T, ParseError>;

/// Why bytes are not a class that can be loaded. The messages continue "FILE: ".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("{0}")]
    Format(String),
    #[error("the class file is truncated")]
    Truncated,
    #[error("{}", explain_version(*.0))]
    UnsupportedVersion(Version),
    #[error("this is a module descriptor, not a class")]
    ModuleDescriptor,
}

impl ParseError {
    /// The internal name of the `LinkageError` that loading the class throws.
    pub fn java_class(&self) -> &'static str {
        match self {
            ParseError::Format(_) | ParseError::Truncated => "java/lang/ClassFormatError",
            ParseError::UnsupportedVersion(_) => "java/lang/UnsupportedClassVersionError",
            ParseError::ModuleDescriptor => "java/lang/NoClassDefFoundError",
        }
    }

    /// Says in which part of the class a format error lies.
    fn within(self, part: impl Display) -> Self {
        match self {
            ParseError::Format(cause) => malformed!("{part}: {cause}"),
            other => other,
        }
    }
}

impl From<Truncated> for ParseError {
    fn from(_: Truncated) -> Self {
        ParseError::Truncated
    }
}

impl ClassFile {
    /// Parses a class file and checks its format, but not its bytecode.
    pub fn parse(bytes: &[u8]) -> core::result::Result<ClassFile, ParseError> {
        ensure!(
            bytes.len() <= MAX_CLASS_FILE_BYTES,
            "the class file has {} bytes, and the limit is {} MiB",
            bytes.len(),
            MAX_CLASS_FILE_BYTES >> 20
        );
        let mut reader = Reader(bytes);
        let magic = reader.u32()?;
        ensure!(magic == MAGIC, "not a class file: it starts with {magic:08X}, not {MAGIC:08X}");
        let version = Version { minor: reader.u16()?, major: reader.u16()? };
        // Since Java 12, a minor version can only mark the use of preview features.
        let is_known = (Version::OLDEST.major..=Version::NEWEST.major).contains(&version.major);
        if !is_known || (version.java_release() >= 12 && version.minor != 0) {
            return Err(ParseError::UnsupportedVersion(version));
        }
        class::parse(reader, version)
    }
}

fn explain_version(version: Version) -> String {
    let (release, newest) = (version.java_release(), Version::NEWEST.java_release());
    let cause = if release > newest {
        format!("compiled for Java {release}, and the newest that ibrik runs is Java {newest}")
    } else if release >= 12 && version.minor == u16::MAX {
        format!("compiled with the preview features of Java {release}, which ibrik does not run")
    } else {
        "no Java release writes this version".into()
    };
    let library = Version::JAVA_17.java_release();
    format!("class file version {version}: {cause}; compile with `javac --release {library}`")
}

/// An item that occurs more than once.
fn find_duplicate<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    let index = items.windows(2).position(|pair| pair[0] == pair[1])?;
    Some(items.swap_remove(index))
}
