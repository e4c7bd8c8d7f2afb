//! One jar. Entries are inflated only when they are asked for, and only up to a limit.

use super::manifest::Manifest;
use super::{ClassPathError, Found, Result, read_limited};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use zip::ZipArchive;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";

/// The most that one build inflates from one jar: several times what any board holds.
const MAX_INFLATED_BYTES: u64 = 1 << 30;

/// The releases whose folders count in a multi-release jar.
const RELEASES: std::ops::RangeInclusive<u32> = 9..=17;

pub struct Jar {
    path: PathBuf,
    manifest: Manifest,
    is_multi_release: bool,
    reader: Mutex<Reader>,
}

struct Reader {
    archive: ZipArchive<BufReader<File>>,
    inflated_bytes: u64,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Jar> {
        let unreadable = |cause| ClassPathError::Unreadable { path: path.into(), cause };
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(unreadable(io::Error::other("it is not a jar file")));
        }
        if path.extension().is_some_and(|it| it == "class" || it == "java") {
            return Err(ClassPathError::LooseFile { path: path.into() });
        }
        let file = BufReader::new(File::open(path).map_err(unreadable)?);
        let archive = ZipArchive::new(file).map_err(|cause| {
            broken(path, format!("its table of contents is missing or damaged ({cause})"))
        })?;
        let mut reader = Reader { archive, inflated_bytes: 0 };
        let is_manifest = |name: &[u8]| name.eq_ignore_ascii_case(MANIFEST.as_bytes());
        let index = reader.archive.file_names_raw().position(is_manifest);
        let manifest = match index {
            Some(index) => Manifest::parse(&reader.inflate(path, index, MANIFEST)?.bytes),
            None => Manifest::default(),
        };
        let is_multi_release =
            manifest.get("Multi-Release").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        Ok(Jar { path: path.into(), manifest, is_multi_release, reader: Mutex::new(reader) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn file_names(&self) -> Vec<String> {
        let reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut names: Vec<String> =
            reader.archive.file_names_raw().map(|it| String::from_utf8_lossy(it).into()).collect();
        // A file that only some release's folder has is found under its plain name too.
        let plain = |name: &String| {
            let (release, name) = name.strip_prefix(VERSIONS)?.split_once('/')?;
            (self.is_multi_release && RELEASES.contains(&release.parse().ok()?))
                .then(|| name.into())
        };
        let mut known: HashSet<String> = names.iter().cloned().collect();
        let versioned =
            names.iter().filter_map(plain).filter(|it: &String| known.insert(it.clone()));
        names.extend(versioned.collect::<Vec<_>>());
        names
    }

    pub fn has(&self, name: &str) -> bool {
        let reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        self.places(name).any(|name| reader.archive.index_for_name_raw(name.as_bytes()).is_some())
    }

    /// The size that the jar claims for a file.
    pub fn bytes_of(&self, name: &str) -> Option<u64> {
        let archive = &mut self.reader.lock().unwrap_or_else(PoisonError::into_inner).archive;
        let index = archive.index_for_name_raw(name.as_bytes())?;
        archive.by_index_raw(index).ok().map(|file| file.size())
    }

    /// Where a file may be, the newest release's folder first.
    fn places(&self, name: &str) -> impl Iterator<Item = String> {
        let releases = RELEASES.rev().filter(|_| self.is_multi_release);
        let versioned = releases.map(move |release| format!("{VERSIONS}{release}/{name}"));
        versioned.chain([name.into()])
    }

    pub fn read(&self, name: &str) -> Result<Option<Found>> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        for name in self.places(name) {
            if let Some(index) = reader.archive.index_for_name_raw(name.as_bytes()) {
                return reader.inflate(&self.path, index, &name).map(Some);
            }
        }
        Ok(None)
    }
}

impl Reader {
    fn inflate(&mut self, path: &Path, index: usize, name: &str) -> Result<Found> {
        let failed =
            |cause: io::Error| broken(path, format!("{name} cannot be unpacked ({cause})"));
        let entry = self.archive.by_index(index).map_err(|cause| failed(cause.into()))?;
        let found = read_limited(entry, format!("{}!/{name}", path.display()), failed)?;
        self.inflated_bytes += found.bytes.len() as u64;
        if self.inflated_bytes > MAX_INFLATED_BYTES {
            let origin = format!("what the program needs of {}", path.display());
            return Err(ClassPathError::TooLarge { origin, limit: MAX_INFLATED_BYTES });
        }
        Ok(found)
    }
}

fn broken(path: &Path, cause: String) -> ClassPathError {
    ClassPathError::BrokenJar { path: path.into(), cause }
}
