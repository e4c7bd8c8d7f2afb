//! Reads `lib/modules`, the "jimage" that holds every module of a JDK.
//!
//! The file is a header, two tables of 32-bit words, location records, strings, and then the
//! resources. Only the index is kept in memory; a class is read when it is asked for.

use super::{Descriptor, Jdk};
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

const MAGIC: u32 = 0xcafe_dada;
/// Format 1.0.
const VERSION: u32 = 1 << 16;

/// The classes and other files of a JDK, by name, whatever their module.
pub struct Modules {
    path: PathBuf,
    file: File,
    classes: HashMap<Box<str>, Extent>,
    /// The files that are not classes.
    resources: HashMap<Box<str>, Extent>,
    /// Each module's `module-info.class`.
    descriptors: BTreeMap<Box<str>, Extent>,
    /// From a package's internal name to its module.
    packages: HashMap<Box<str>, Box<str>>,
}

#[derive(Clone, Copy)]
struct Extent {
    offset: u64,
    bytes: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot read the JDK's classes from {path}: {cause}\n  \
     help: reinstall that JDK, or choose another JDK 17 with --jdk"
)]
pub struct ModulesError {
    path: PathBuf,
    cause: io::Error,
}

impl Modules {
    pub fn open(jdk: &Jdk) -> Result<Modules, ModulesError> {
        let path = jdk.modules();
        Modules::read_index(&path).map_err(|cause| ModulesError { path, cause })
    }

    /// The class file of, say, `java/lang/Object`.
    pub fn read_class(&self, name: &str) -> Result<Option<Vec<u8>>, ModulesError> {
        self.classes.get(name).map(|&extent| self.read(extent)).transpose()
    }

    /// Any file, such as `java/util/currency.data`.
    pub fn read_resource(&self, name: &str) -> Result<Option<Vec<u8>>, ModulesError> {
        match name.strip_suffix(".class") {
            Some(class) => self.read_class(class),
            None => self.resources.get(name).map(|&extent| self.read(extent)).transpose(),
        }
    }

    /// The files whose names start so, sorted.
    pub fn names_starting_with(&self, prefix: &str) -> Vec<String> {
        let matches = |name: &&str| name.starts_with(prefix);
        let classes = self.classes.keys().map(|it| &**it).filter(matches);
        let others = self.resources.keys().map(|it| &**it).filter(matches).map(String::from);
        let mut names: Vec<_> = classes.map(|name| format!("{name}.class")).chain(others).collect();
        names.sort_unstable();
        names
    }

    /// Those of the modules, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.descriptors.keys().map(|name| &**name)
    }

    pub fn descriptor(&self, module: &str) -> Result<Descriptor, ModulesError> {
        let bytes = self.descriptors.get(module).map(|&extent| self.read(extent)).transpose()?;
        bytes.as_deref().and_then(Descriptor::parse).ok_or_else(|| ModulesError {
            path: self.path.clone(),
            cause: io::Error::other(format!("the descriptor of {module} is damaged")),
        })
    }

    fn read(&self, Extent { offset, bytes }: Extent) -> Result<Vec<u8>, ModulesError> {
        let mut contents = vec![0; bytes];
        let read = self.file.read_exact_at(&mut contents, offset);
        read.map(|()| contents).map_err(|cause| ModulesError { path: self.path.clone(), cause })
    }

    /// The module that holds a package such as `java/lang`, if it is one of the JDK's.
    pub fn module_of(&self, package: &str) -> Option<&str> {
        self.packages.get(package).map(|module| &**module)
    }

    /// Every class's name, sorted.
    pub fn class_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.classes.keys().map(|name| &**name).collect();
        names.sort_unstable();
        names
    }

    fn read_index(path: &Path) -> io::Result<Modules> {
        let mut file = File::open(path)?;
        let file_bytes = file.metadata()?.len();
        let damaged = || io::Error::other("it is damaged or cut short");

        let mut header = [0_u32; 7];
        file.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(|_| damaged())?;
        let [MAGIC, VERSION, _flags, _resources, slots, location_bytes, string_bytes] = header
        else {
            return Err(io::Error::other("it is not a jimage of format 1.0"));
        };
        let table_bytes = 4 * u64::from(slots);
        let index_bytes = 2 * table_bytes + u64::from(location_bytes) + u64::from(string_bytes);
        let contents = size_of_val(&header) as u64 + index_bytes;
        let resource_bytes = file_bytes.checked_sub(contents).ok_or_else(damaged)?;
        let mut index = vec![0; index_bytes as usize];
        file.read_exact(&mut index)?;
        // The first table serves a perfect hash of names that include the module. Ours do not.
        let (offsets, rest) = index[table_bytes as usize..].split_at(table_bytes as usize);
        let (locations, strings) = rest.split_at(location_bytes as usize);

        let (mut classes, mut packages) = (HashMap::with_capacity(slots as usize), HashMap::new());
        let (mut resources, mut descriptors) = (HashMap::new(), BTreeMap::new());
        for &offset in offsets.as_chunks().0 {
            let record = locations.get(u32::from_ne_bytes(offset) as usize..);
            let location =
                record.and_then(|it| Location::parse(it, strings)).ok_or_else(damaged)?;
            let Location { module, package, base, extension, offset, bytes, .. } = location;
            // These two are the image's own tables of contents.
            if matches!(module, "" | "modules" | "packages") {
                continue;
            }
            if location.is_compressed {
                return Err(io::Error::other(format!("{package}/{base} is compressed")));
            }
            if offset.saturating_add(bytes) > resource_bytes {
                return Err(damaged());
            }
            let extent = Extent { offset: contents + offset, bytes: bytes as usize };
            if package.is_empty() {
                descriptors.extend((base == "module-info").then(|| (module.into(), extent)));
            } else if extension == "class" {
                classes.insert([package, base].join("/").into(), extent);
                if !packages.contains_key(package) {
                    packages.insert(package.into(), module.into());
                }
            } else {
                let dot = if extension.is_empty() { "" } else { "." };
                resources.insert(format!("{package}/{base}{dot}{extension}").into(), extent);
            }
        }
        Ok(Modules { path: path.into(), file, classes, resources, descriptors, packages })
    }
}

struct Location<'a> {
    module: &'a str,
    package: &'a str,
    base: &'a str,
    extension: &'a str,
    offset: u64,
    is_compressed: bool,
    bytes: u64,
}

impl<'a> Location<'a> {
    /// A record is a list of attributes: a byte that holds a kind and a length, then a big-endian
    /// value. Kind 0 ends it, and an attribute that is left out is zero.
    fn parse(mut record: &[u8], strings: &'a [u8]) -> Option<Location<'a>> {
        let mut values = [0_u64; 8];
        while let (&tag @ 8.., rest) = record.split_first()? {
            let value;
            (value, record) = rest.split_at_checked(usize::from(tag & 7) + 1)?;
            let value = value.iter().fold(0, |high, &low| high << 8 | u64::from(low));
            *values.get_mut(usize::from(tag >> 3))? = value;
        }
        let [_, module, package, base, extension, offset, compressed_bytes, bytes] = values;
        let text = |at: u64| {
            let text = std::ffi::CStr::from_bytes_until_nul(strings.get(at as usize..)?).ok()?;
            text.to_str().ok()
        };
        Some(Location {
            module: text(module)?,
            package: text(package)?,
            base: text(base)?,
            extension: text(extension)?,
            offset,
            is_compressed: compressed_bytes != 0,
            bytes,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_of_any_module_are_found() {
        let modules = Modules::open(&Jdk::locate(None).unwrap()).unwrap();
        for name in ["java/lang/Object", "java/util/Map$Entry", "java/util/logging/Logger"] {
            let class = modules.read_class(name).unwrap().unwrap();
            assert!(class.starts_with(b"\xca\xfe\xba\xbe"));
            assert!(class.windows(name.len()).any(|window| window == name.as_bytes()));
        }
        assert_eq!(modules.read_class("java/lang/Nothing").unwrap(), None);
        assert_eq!(modules.module_of("java/util/logging"), Some("java.logging"));
        assert_eq!(modules.module_of("org/example"), None);
    }

    #[test]
    fn a_file_that_is_cut_short_is_refused() {
        let cut = tempfile::NamedTempFile::new().unwrap();
        for bytes in [0, 20, 5_000, 3_000_000] {
            let whole = File::open(Jdk::locate(None).unwrap().modules()).unwrap();
            io::copy(&mut whole.take(bytes), &mut File::create(&cut).unwrap()).unwrap();
            let error = Modules::read_index(cut.path()).err().unwrap();
            assert_eq!(error.to_string(), "it is damaged or cut short");
        }
    }
}
