//! The public Java API as jars, for `javac`, IDEs and Maven.
//!
//! A build never reads them: the overlay has the same classes, and comes first. Where those need the
//! kernel, the jar has stand-ins that run on any JVM.

use std::io::{Cursor, Write};
use std::iter;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

pub const GROUP: &str = "ibrik";
pub const ARTIFACT: &str = "ibrik-api";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

static PACK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/api.pack"));

pub fn classes_jar() -> Vec<u8> {
    jar("ibrik", "", files(".class"))
}

/// With the Javadoc, which is where an IDE takes it from.
pub fn sources_jar() -> Vec<u8> {
    jar("ibrik", "", files(".java"))
}

/// The same files always give the same bytes. `module` is its name on a module path, and
/// `attributes` are more lines for its manifest.
pub fn jar<'a>(
    module: &str,
    attributes: &str,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> Vec<u8> {
    let manifest = format!(
        "Manifest-Version: 1.0\r\nAutomatic-Module-Name: {module}\r\n\
         Implementation-Version: {VERSION}\r\n{attributes}\r\n"
    );
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default());
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, bytes: &[u8]| {
        jar.start_file(path, options).expect("no path is there twice");
        jar.write_all(bytes).expect("memory can be written");
    };
    add("META-INF/MANIFEST.MF", manifest.as_bytes());
    files.into_iter().for_each(|(path, bytes)| add(path, bytes));
    jar.finish().expect("memory can be written").into_inner()
}

fn files(extension: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let mut pack = PACK;
    let mut next = move || {
        let (length, rest) = pack.split_first_chunk()?;
        let item;
        (item, pack) = rest.split_at(u32::from_le_bytes(*length) as usize);
        Some(item)
    };
    iter::from_fn(move || Some((str::from_utf8(next()?).ok()?, next()?)))
        .filter(move |(path, _)| path.ends_with(extension))
}
