//! Seeded damage to class files: nothing may panic, and the verdict must be the host JVM's.
//!
//! `IBRIK_MUTATIONS` and `IBRIK_SEED` choose how many mutants there are, and which.

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::{fs, panic};

use fastrand::Rng;
use ibrik_classfile::verify::{verify, verify_by_inference};
use ibrik_classfile::{ClassFile, ParseError};
use ibrik_runtime_core::link::{ClassSource, Definition, ErrorClass, LinkError, Loader, Universe};

use crate::samples::{MAJOR_VERSION, SAMPLES};
use crate::support::{JDK, Library, java_folder, jdk_class, lower_all, setting};

#[derive(Clone)]
struct Mutant {
    seed: u64,
    name: &'static str,
    bytes: Vec<u8>,
}

/// Mutants with `edits` changes each.
fn mutants(count: u64, edits: Range<u32>) -> impl Iterator<Item = Mutant> {
    let samples: Vec<_> =
        SAMPLES.iter().map(|(name, bytes)| (name, bytes, bodies(bytes))).collect();
    // A class is chosen as often as it has methods.
    let lots: Vec<usize> =
        (0..samples.len()).flat_map(|it| vec![it; 1 + samples[it].2.len()]).collect();
    (setting("IBRIK_SEED", 0)..).take(count as usize).map(move |seed| {
        let mut rng = Rng::with_seed(seed);
        let (name, original, bodies) = &samples[*rng.choice(&lots).unwrap()];
        let mut bytes = original.to_vec();
        for _ in 0..rng.u32(edits.clone()) {
            let body = rng.choice(bodies).filter(|_| rng.u8(..10) < 7);
            edit(&mut bytes[body.cloned().unwrap_or(0..original.len())], &mut rng);
        }
        Mutant { seed, name, bytes }
    })
}

/// Where the bytecode, with its limits and handlers, and the stack maps lie in a class file.
fn bodies(file: &[u8]) -> Vec<Range<usize>> {
    let class = ClassFile::parse(file).unwrap();
    let mut found = Vec::new();
    let mut add = |length: usize, part: &[u8], before: usize, after: usize| {
        let part = [&(length as u32).to_be_bytes(), part].concat();
        let start = file.windows(part.len()).position(|window| window == part).unwrap();
        found.push(start + 4 - before..start + part.len() + after);
    };
    for code in class.methods.iter().flat_map(|method| &method.code) {
        add(code.bytes.len(), &code.bytes, 0, 0);
        if code.bytes.len() > 16 {
            add(code.bytes.len(), &code.bytes, 0, 0);
            add(code.bytes.len(), &code.bytes, 8, 2 + 8 * code.handlers.len());
        }
        code.stack_map.iter().for_each(|map| add(map.len(), map, 0, 0));
    }
    found
}

fn edit(bytes: &mut [u8], rng: &mut Rng) {
    let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
    match rng.u8(..7) {
        0 => bytes[at] = rng.u8(..),
        1 => bytes[at] ^= 1 << rng.u8(..8),
        2 => bytes[at] = bytes[at].wrapping_add(rng.u8(1..5)),
        3 => bytes[at] = bytes[at].wrapping_sub(rng.u8(1..5)),
        4 => bytes[at] = rng.u8(..9),
        5 => bytes[at] = bytes[other],
        _ => bytes.swap(at, at.saturating_sub(1)),
    }
}

impl ClassSource for Mutant {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        let define = |file, loader| Definition { file, loader, exported: true };
        let Some(original) = SAMPLES.get(name) else {
            return Ok(jdk_class(name).map(|it| define(ClassFile::clone(&it), Loader::Platform)));
        };
        let parsed = ClassFile::parse(if name == self.name { &self.bytes } else { original });
        let file = parsed.map_err(|error| match error {
            ParseError::UnsupportedVersion(_) => ErrorClass::UnsupportedClassVersion.with(""),
            ParseError::ModuleDescriptor => ErrorClass::NoClassDefFound.with(""),
            _ => ErrorClass::ClassFormat.with(error.to_string()),
        })?;
        Ok(Some(define(file, Loader::Application)))
    }
}

/// `ok`, or the error as the JVM would print it.
fn our_verdict(mutant: &Mutant) -> String {
    let mut universe = Universe::new(Box::new(mutant.clone())).unwrap();
    let linked = universe.load(mutant.name).and_then(|class| universe.prepare(class));
    linked.map_or_else(|error| error.to_string(), |()| "ok".into())
}

/// One verdict for each mutant, from a single run of `Judge.java`.
fn host_verdicts(mutants: &[Mutant]) -> Vec<String> {
    let samples = SAMPLES.iter().map(|(name, bytes)| (&**name, bytes));
    let mut input = (SAMPLES.len() as u32).to_be_bytes().to_vec();
    for (name, bytes) in samples.chain(mutants.iter().map(|it| (it.name, &it.bytes))) {
        input.extend((name.len() as u16).to_be_bytes().iter().chain(name.as_bytes()));
        input.extend((bytes.len() as u32).to_be_bytes().iter().chain(bytes));
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mutants"), input).unwrap();
    let mut java = Command::new(JDK.tool("java"));
    java.current_dir(&folder).args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
    let output = java.arg(java_folder().join("Judge.java")).arg("mutants").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect()
}

fn error_class(verdict: &str) -> &str {
    verdict.split(':').next().unwrap_or_default()
}

/// The entry of docs/verifier.md that explains why the two differ.
fn known_difference(mutant: &Mutant, ours: &str, host: &str) -> Option<&'static str> {
    let is_old = mutant.bytes[MAJOR_VERSION] < 49;
    if is_old && host.starts_with("ClassFormatError: Illegal") && host.contains(" name \"") {
        Some("names in old class files")
    } else if (62..=69).contains(&mutant.bytes[MAJOR_VERSION]) && host.starts_with("Unsupported") {
        Some("newer class files")
    } else if ours != "ok" && host != "ok" {
        Some("both refuse, for different faults")
    } else {
        None
    }
}

#[test]
fn verdicts_agree_with_the_host_jvm() {
    let mutants: Vec<Mutant> = mutants(setting("IBRIK_MUTATIONS", 500), 1..2).collect();
    let mut tally = BTreeMap::<String, u32>::new();
    let mut unexplained = Vec::new();
    for batch in mutants.chunks(20_000) {
        let verdicts = host_verdicts(batch);
        assert_eq!(verdicts.len(), batch.len());
        for (mutant, host) in batch.iter().zip(verdicts) {
            let ours = our_verdict(mutant);
            let same = Some(error_class(&host)).filter(|&it| it == error_class(&ours));
            match same.or_else(|| known_difference(mutant, &ours, &host)) {
                Some(outcome) => *tally.entry(outcome.into()).or_default() += 1,
                None => unexplained.push(format!(
                    "IBRIK_SEED={} ({}, version {})\n  ibrik: {ours}\n  host:  {host}",
                    mutant.seed, mutant.name, mutant.bytes[MAJOR_VERSION]
                )),
            }
        }
    }
    println!("{tally:#?}");
    assert!(unexplained.is_empty(), "{}", unexplained.join("\n"));
}

#[test]
fn heavy_damage_never_panics() {
    let samples = Library::parse(&SAMPLES);
    for Mutant { seed, name, bytes } in mutants(10 * setting("IBRIK_MUTATIONS", 500), 1..8) {
        let outcome = panic::catch_unwind(|| {
            let Ok(class) = ClassFile::parse(&bytes).map(Arc::new) else { return };
            let mut library = Library(samples.0.clone());
            library.0.insert(class.name.clone(), class.clone());
            let _ = (verify(&class, &mut library), verify_by_inference(&class, &mut library));
            lower_all(&class).for_each(drop);
        });
        assert!(outcome.is_ok(), "IBRIK_SEED={seed} ({name})");
    }
}

#[test]
fn every_truncation_is_a_format_error() {
    for bytes in SAMPLES.values().filter(|bytes| bytes.len() < 1500) {
        for length in 0..bytes.len() {
            assert_eq!(ClassFile::parse(&bytes[..length]).unwrap_err(), ParseError::Truncated);
        }
    }
}
