//! The folder of `--files`, as a class that puts it into the board's file system.
//!
//! A file's bytes are a string constant with a character for each. So they lie in read-only memory,
//! equal files are there once, and a program that opens no file holds none. Only names and bytes are
//! taken, in the order of the names: no time, owner or permission of this machine.

use crate::firmware::Size;
use ibrik_classfile::{
    Assembler, ClassFile, ClassFlags, Instruction, InvokeKind, JavaString, Method, MethodFlags,
    OBJECT,
};
use std::path::{Path, PathBuf};
use std::{fs, io};

const CLASS: &str = "ibrik/vm/Shipped";
const TREE: &str = "ibrik/files/Tree";
const SHIP: &str = "(Ljava/lang/String;Ljava/lang/String;)V";

const ENTRIES_PER_METHOD: usize = 100;
const MAX_ENTRIES: usize = 100_000;
const MAX_NAME_BYTES: usize = 255;
/// The board's own, which must stay folders.
const FOLDERS: [&str; 2] = ["dev", "tmp"];

#[derive(Debug, thiserror::Error)]
#[error("{path} cannot go into the board's file system: {cause}\n  help: {help}")]
pub struct FilesError {
    path: PathBuf,
    cause: String,
    help: &'static str,
}

type Result<T> = std::result::Result<T, FilesError>;

/// A path from the root, and a file's bytes or nothing for a folder.
type Entry = (String, Option<Vec<u8>>);

/// The class for [`ClassPath::define`](crate::classpath::ClassPath::define). Reading stops as soon as
/// the files are larger than `most_bytes`.
pub fn pack(folder: &Path, most_bytes: u64) -> Result<ClassFile> {
    let entries = read(folder, most_bytes)?;
    let mut class = ClassFile::new(ClassFlags::FINAL, CLASS.into(), Some(OBJECT.into()));
    let mut add = |name: &str, mut body: Assembler| {
        body.emit(Instruction::Return(None));
        let code = body.finish().expect("the entries are limited so that it fits");
        class.methods.push(Method::new(MethodFlags::STATIC, name.into(), "()V".into(), Some(code)));
    };
    let mut install = Assembler::for_static("()V");
    for (number, entries) in entries.chunks(ENTRIES_PER_METHOD).enumerate() {
        let (name, mut body) = (format!("part{number}"), Assembler::for_static("()V"));
        for (path, bytes) in entries {
            body.string(path.as_str());
            match bytes {
                Some(bytes) => body.string(latin1(bytes)),
                None => body.emit(Instruction::NullConst),
            };
            body.invoke(InvokeKind::Static, TREE, "ship", SHIP);
        }
        add(&name, body);
        install.invoke(InvokeKind::Static, CLASS, &name, "()V");
    }
    add("install", install);
    Ok(class)
}

fn latin1(bytes: &[u8]) -> JavaString {
    String::from_iter(bytes.iter().map(|&byte| char::from(byte))).into()
}

fn read(folder: &Path, most_bytes: u64) -> Result<Vec<Entry>> {
    let mut walk = Walk { entries: Vec::new(), above: Vec::new(), bytes: 0, most_bytes };
    let help = "give --files the folder whose contents the program should find in /";
    match fs::metadata(folder) {
        Ok(found) if found.is_dir() => walk.folder(folder, "")?,
        Ok(_) => return Err(refusal(folder, "it is not a folder", help)),
        Err(cause) => return Err(refusal(folder, cause, help)),
    }
    Ok(walk.entries)
}

/// It follows symbolic links.
struct Walk {
    entries: Vec<Entry>,
    /// The real paths of the folders that it is in.
    above: Vec<PathBuf>,
    bytes: u64,
    most_bytes: u64,
}

impl Walk {
    fn folder(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        let real = folder.canonicalize().map_err(unreadable(folder))?;
        if self.above.contains(&real) {
            return Err(refusal(folder, "it links to a folder that it is in", "remove the link"));
        }
        self.above.push(real);
        let listing = fs::read_dir(folder).map_err(unreadable(folder))?;
        let names: io::Result<Vec<_>> = listing.map(|it| Ok(it?.file_name())).collect();
        let mut names = names.map_err(unreadable(folder))?;
        names.sort();
        for name in names {
            let source = folder.join(&name);
            let Some(name) = name.to_str().filter(|name| name.len() <= MAX_NAME_BYTES) else {
                return Err(refusal(&source, "its name is too long, or not UTF-8", "rename it"));
            };
            self.entry(&source, format!("{prefix}{name}"))?;
        }
        self.above.pop();
        Ok(())
    }

    fn entry(&mut self, source: &Path, path: String) -> Result<()> {
        let less = "give --files a folder with less in it";
        if self.entries.len() == MAX_ENTRIES {
            return Err(refusal(source, format!("{MAX_ENTRIES} entries are the limit"), less));
        }
        let found = fs::metadata(source).map_err(unreadable(source))?;
        if found.is_dir() {
            self.entries.push((path.clone(), None));
            return self.folder(source, &(path + "/"));
        }
        if !found.is_file() {
            return Err(refusal(source, "it is neither a file nor a folder", "move it away"));
        }
        if FOLDERS.contains(&&*path) {
            return Err(refusal(source, format!("/{path} is a folder there"), "rename it"));
        }
        self.bytes += found.len();
        if self.bytes > self.most_bytes {
            let (bytes, most) = (Size(self.bytes), Size(self.most_bytes));
            let cause = format!("with it the files take {bytes}, and the board holds {most}");
            return Err(refusal(source, cause, less));
        }
        self.entries.push((path, Some(fs::read(source).map_err(unreadable(source))?)));
        Ok(())
    }
}

fn refusal(path: &Path, cause: impl ToString, help: &'static str) -> FilesError {
    FilesError { path: path.into(), cause: cause.to_string(), help }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> FilesError {
    |cause| refusal(path, cause, "check its permissions, and where it leads if it is a link")
}
