//! Every class of real libraries parses, verifies by both algorithms, and lowers.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use ibrik_classfile::verify::{VerifyError, verify, verify_by_inference};
use ibrik_classfile::{BootstrapMethod, ClassFile, descriptor};

use crate::samples::SAMPLES;
use crate::support::{Files, Library, MODULES, lower_all};

/// Returns how many classes and call sites there were.
fn check(files: &Files) -> (usize, usize) {
    let mut library = Library::parse(files);
    let classes: Vec<_> = library.0.values().cloned().collect();
    let mut errors = Vec::new();
    let mut sites = 0;
    for class in &classes {
        errors.extend(verify(class, &mut library).err());
        errors.extend(verify_by_inference(class, &mut library).err());
        for lowered in lower_all(class) {
            let lowered = lowered.unwrap_or_else(|error| panic!("{}: {error}", class.name));
            let lowered = Arc::new(lowered);
            library.0.insert(lowered.name.clone(), lowered.clone());
            // Only trust lets a class use `invokespecial` on its host, as lambdas before Java 15 do.
            let signs = [
                "invokespecial names".into(),
                format!("where {} is", descriptor::binary_name(&lowered.name)),
            ];
            let needs_trust =
                |error: &VerifyError| signs.iter().any(|it| error.to_string().contains(it));
            let verdict = verify_by_inference(&lowered, &mut library);
            errors.extend(verdict.err().filter(|error| !needs_trust(error)));
            sites += 1;
        }
    }
    assert!(errors.is_empty(), "{errors:#?}");
    println!("{} classes, {sites} call sites", classes.len());
    (classes.len(), sites)
}

#[test]
fn java_base() {
    let in_base = |name: &&str| MODULES.module_of(descriptor::package(name)) == Some("java.base");
    let read = |name: &str| (name.to_owned(), MODULES.read_class(name).unwrap().unwrap());
    let (classes, sites) =
        check(&MODULES.class_names().into_iter().filter(in_base).map(read).collect());
    assert!(classes > 5000 && sites > 500);
}

#[test]
fn our_samples() {
    let (_, sites) = check(&SAMPLES);
    assert!(sites > 15);
}

#[test]
fn guava_gson_and_commons_lang() {
    for jar in ["guava", "gson", "commons-lang3"] {
        let file = File::open(format!("/usr/share/java/{jar}.jar")).unwrap();
        let mut archive = zip::ZipArchive::new(file).unwrap();
        let mut files = Files::new();
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).unwrap();
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if let Some(name) =
                name.strip_suffix(".class").filter(|it| !it.ends_with("module-info"))
            {
                entry.read_to_end(files.entry(name.into()).or_default()).unwrap();
            }
        }
        assert!(check(&files).0 > 100);
    }
}

#[test]
fn a_call_site_that_cannot_be_lowered_says_why() {
    let refusal = |edit: fn(&mut BootstrapMethod)| {
        let mut class = ClassFile::parse(&SAMPLES["Lambdas"]).unwrap();
        Arc::make_mut(&mut class.pool).bootstrap_methods.iter_mut().for_each(edit);
        lower_all(&class).next().unwrap().unwrap_err().to_string()
    };
    assert!(refusal(|it| it.arguments.truncate(1)).ends_with("lacks a handle"));
}
