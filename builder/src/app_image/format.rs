//! The bytes of an app image. `ibrik.vm.app.Image` reads them on the board, and `docs/apps.md`
//! describes them.

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use std::io::{Read, Write};

pub const MAGIC: &[u8; 8] = b"ibrikapp";
pub const VERSION: u32 = 1;

/// The most that the sections may take together, inflated.
pub const MAX_BODY_BYTES: usize = 256 << 20;

const VERSION_AT: usize = 8;
const LENGTH_AT: usize = 12;
const BUILD_ID_AT: usize = 16;
const BODY_LENGTH_AT: usize = 32;
const HEADER_BYTES: usize = 36;
const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct App {
    /// Of the only firmware that takes it.
    pub build_id: [u8; 16],
    pub name: String,
    pub board: String,
    /// With dots.
    pub main_class: String,
    /// What `main` gets if it is started with none.
    pub arguments: Vec<String>,
    /// Each `-ea` and `-da`, in order.
    pub assertions: Vec<String>,
    /// By their internal names, sorted.
    pub classes: Vec<File>,
    /// In the order of the class path. Several may have one name.
    pub resources: Vec<File>,
    /// Without any, the board interprets the classes and compiles them itself.
    pub code: Vec<u8>,
}

pub type File = (String, Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AppError {
    #[error("it is no app image")]
    NoImage,
    #[error("it has format version {0}, and this ibrik reads version {VERSION}")]
    UnknownVersion(u32),
    #[error("it is cut short")]
    Truncated,
    #[error("it is damaged")]
    Damaged,
}

impl App {
    /// Whether a board would take `name` for an app's.
    pub fn is_name(name: &str) -> bool {
        (1..=255).contains(&name.len()) && name.bytes().all(|it| it > b' ' && it != 0x7f)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let files = |files: &[File]| {
            join_items(files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]))
        };
        let body = join_items([
            self.name.as_bytes(),
            self.board.as_bytes(),
            self.main_class.as_bytes(),
            &join_items(&self.arguments),
            &join_items(&self.assertions),
            &files(&self.classes),
            &files(&self.resources),
            &self.code,
        ]);
        let (version, body_length) = (VERSION.to_le_bytes(), (body.len() as u32).to_le_bytes());
        let header = [&MAGIC[..], &version, &[0; 4], &self.build_id, &body_length].concat();
        let mut deflater = DeflateEncoder::new(header, Compression::best());
        let file = deflater.write_all(&body).and_then(|()| deflater.finish());
        let mut file = file.expect("memory can be written");
        let length = (file.len() + CHECKSUM_BYTES) as u32;
        file[LENGTH_AT..BUILD_ID_AT].copy_from_slice(&length.to_le_bytes());
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    /// Also gives what follows the image, which is its signature if it has one.
    pub fn parse(file: &[u8]) -> Result<(App, &[u8]), AppError> {
        if !file.starts_with(MAGIC) {
            return Err(AppError::NoImage);
        }
        let word = |at: usize| {
            let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or(AppError::Truncated)?;
            Ok(u32::from_le_bytes(*bytes))
        };
        match word(VERSION_AT)? {
            VERSION => {}
            other => return Err(AppError::UnknownVersion(other)),
        }
        let length = word(LENGTH_AT)? as usize;
        let (image, trailer) = file.split_at_checked(length).ok_or(AppError::Truncated)?;
        let end = length.saturating_sub(CHECKSUM_BYTES);
        if end < HEADER_BYTES || crc32fast::hash(&image[..end]) != word(end)? {
            return Err(AppError::Damaged);
        }
        let (body_length, mut body) = (word(BODY_LENGTH_AT)? as usize, Vec::new());
        let mut inflater =
            DeflateDecoder::new(&image[HEADER_BYTES..end]).take(MAX_BODY_BYTES as u64);
        if inflater.read_to_end(&mut body).ok() != Some(body_length) {
            return Err(AppError::Damaged);
        }
        let app = App::of_sections(&image[BUILD_ID_AT..BODY_LENGTH_AT], &body);
        Ok((app.ok_or(AppError::Damaged)?, trailer))
    }

    /// It skips the sections that a later ibrik has added.
    fn of_sections(build_id: &[u8], body: &[u8]) -> Option<App> {
        let text = |bytes: &[u8]| String::from_utf8(bytes.into()).ok();
        let texts = |bytes| split_items(bytes)?.into_iter().map(text).collect::<Option<_>>();
        let files = |bytes| {
            let file = |pair: &[&[u8]]| Some((text(pair[0])?, pair.get(1)?.to_vec()));
            split_items(bytes)?.chunks(2).map(file).collect::<Option<_>>()
        };
        let &[name, board, main_class, arguments, assertions, classes, resources, code] =
            split_items(body)?.first_chunk()?;
        Some(App {
            build_id: build_id.try_into().ok()?,
            name: text(name)?,
            board: text(board)?,
            main_class: text(main_class)?,
            arguments: texts(arguments)?,
            assertions: texts(assertions)?,
            classes: files(classes)?,
            resources: files(resources)?,
            code: code.into(),
        })
    }
}

/// Puts each item after its length, as `ibrik.vm.Items` reads them.
pub fn join_items(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for item in items {
        bytes.extend((item.as_ref().len() as u32).to_le_bytes());
        bytes.extend(item.as_ref());
    }
    bytes
}

/// `None` unless `bytes` are whole items.
pub fn split_items(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut items = Vec::new();
    while !bytes.is_empty() {
        let (&length, rest) = bytes.split_first_chunk()?;
        let item;
        (item, bytes) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        items.push(item);
    }
    Some(items)
}
