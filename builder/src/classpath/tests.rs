use super::manifest::Manifest;
use super::*;
use std::io::Write;
use tempfile::TempDir;

fn write_jar(folder: &TempDir, name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut jar = zip::ZipWriter::new(File::create(&path).unwrap());
    for (name, bytes) in files {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
    path
}

fn read(class_path: &ClassPath, name: &str) -> Option<String> {
    class_path.read_class(name).unwrap().map(|found| String::from_utf8(found.bytes).unwrap())
}

#[test]
fn the_first_entry_wins_and_wildcards_are_sorted() {
    let folder = TempDir::new().unwrap();
    write_jar(&folder, "lib/b.jar", &[("p/A.class", b"b"), ("B.class", b"b"), ("É.class", b"b")]);
    write_jar(&folder, "lib/a.jar", &[("p/A.class", b"a"), ("B.class", b"a")]);
    fs::write(folder.path().join("B.class"), "loose").unwrap();
    let text = format!("{0}/gone:{0}:{0}/lib/*", folder.path().display());
    let class_path = ClassPath::parse(text.as_ref()).unwrap();
    assert_eq!(read(&class_path, "p/A").unwrap(), "a");
    assert_eq!(read(&class_path, "B").unwrap(), "loose");
    assert_eq!(read(&class_path, "É").unwrap(), "b");
    assert_eq!(read(&class_path, "lib/../B"), None);
    assert_eq!(class_path.missing(), [folder.path().join("gone")]);
}

#[test]
fn duplicates_are_told_once_and_only_if_they_differ() {
    let folder = TempDir::new().unwrap();
    let new: &[(&str, &[u8])] = &[("p/A.class", b"2"), ("p/B.class", b"2"), ("Same.class", b"1")];
    let old: &[(&str, &[u8])] = &[("p/A.class", b"1"), ("p/B.class", b"1"), ("Same.class", b"1")];
    let (new, old) = (write_jar(&folder, "new.jar", new), write_jar(&folder, "old.jar", old));
    let class_path = ClassPath::open([new.clone(), old.clone()]).unwrap();
    let warning = class_path.duplicates_warning(["p/B", "Same", "p/A"].into_iter()).unwrap();
    let line = format!("\n  {} hides {}: p.A and 1 more\n", new.display(), old.display());
    assert!(warning.contains(&line), "{warning}");
    assert_eq!(class_path.duplicates_warning(["Same"].into_iter()), None);
    let compiled = ClassPath::of_compiled(&new, vec![old]).unwrap();
    assert_eq!(compiled.duplicates_warning(["p/A"].into_iter()), None);
}

#[test]
fn manifests_are_followed_even_in_a_circle() {
    let folder = TempDir::new().unwrap();
    let manifest =
        b"main-class: p.Ma\r\n in \r\nClass-Path: lib/my%20a.jar\r\n\r\nMain-Class: No\r\n";
    let app = write_jar(&folder, "app.jar", &[("META-INF/MANIFEST.MF", manifest)]);
    let library: &[(&str, &[u8])] = &[
        ("META-INF/MANIFEST.MF", b"Class-Path: ../app.jar\nMulti-Release: true\n"),
        ("A.class", b"8"),
        ("META-INF/versions/9/A.class", b"9"),
        ("META-INF/versions/11/A.class", b"11"),
        ("META-INF/versions/21/A.class", b"21"),
    ];
    let library = write_jar(&folder, "lib/my a.jar", library);
    let (class_path, main_class) = ClassPath::of_jar(&app).unwrap();
    assert_eq!((&*main_class, &*read(&class_path, "A").unwrap()), ("p.Main", "11"));
    assert!(matches!(ClassPath::of_jar(&library), Err(ClassPathError::NoMainClass { .. })));
}

#[test]
fn a_manifest_may_be_saved_in_any_usual_way() {
    let saved: [&[u8]; 4] = [
        b"Main-Class: \xc3\xa9",
        b"A: b\rMain-Class: \xc3\xa9\r",
        b"\xef\xbb\xbfMain-Class: \xc3\xa9\r\n",
        b"Main-Class: \xc3\n \xa9\n",
    ];
    for bytes in saved {
        assert_eq!(Manifest::parse(bytes).get("Main-Class"), Some("é"));
    }
}

#[test]
fn a_damaged_jar_never_gives_other_bytes() {
    let folder = TempDir::new().unwrap();
    let class = b"the bytes of a class, the bytes of a class";
    let path = write_jar(&folder, "a.jar", &[("A.class", class)]);
    let whole = fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x10;
        fs::write(&path, damaged).unwrap();
        if let Ok(Some(found)) = ClassPath::open([path.clone()]).and_then(|it| it.read_class("A")) {
            assert_eq!(found.bytes, class, "byte {at}");
        }
        fs::write(&path, &whole[..at]).unwrap();
        assert!(matches!(ClassPath::open([path.clone()]), Err(ClassPathError::BrokenJar { .. })));
    }
}

#[test]
fn an_entry_that_inflates_past_the_limit_is_refused() {
    let folder = TempDir::new().unwrap();
    let path = write_jar(&folder, "a.jar", &[("A.class", &vec![0; MAX_FILE_BYTES as usize + 1])]);
    let error = ClassPath::open([path]).unwrap().read_class("A").unwrap_err();
    assert!(error.to_string().contains("a.jar!/A.class is larger than 32 MiB"));
}
