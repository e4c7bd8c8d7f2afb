//! `ibrik keygen`. A lost private key cannot be made again, so no file is ever overwritten.

use crate::{cleanup, output};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use ed25519_compact::{KeyPair, Seed};
use ibrik_signature::PublicKey;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub struct Keygen {
    /// Where to write the private key. The public one goes to FILE.pub
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

pub fn perform(Keygen { file: private }: &Keygen) -> Result<()> {
    let mut seed = [0; Seed::BYTES];
    getrandom::fill(&mut seed).ok().context("the operating system gives no random bytes")?;
    let (pair, public) = (KeyPair::from_seed(Seed::new(seed)), private.with_added_extension("pub"));
    cleanup::uninterrupted(|| {
        create(private, 0o600, &pair.sk.to_pem())?;
        create(&public, 0o666, &pair.pk.to_pem()).inspect_err(|_| _ = fs::remove_file(private))
    })?;
    output::say(format_args!(
        "Made the key {}\n  {}: for --sign. Keep it secret, and keep a copy\n  {}: for --public-key",
        PublicKey(*pair.pk),
        private.display(),
        public.display()
    ));
    Ok(())
}

fn create(path: &Path, mode: u32, text: &str) -> Result<()> {
    let file = File::options().write(true).create_new(true).mode(mode).open(path);
    let written = file.and_then(|mut file| {
        let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = fs::remove_file(path))
    });
    written.map_err(|cause| match (cause.kind(), path.display()) {
        (ErrorKind::AlreadyExists, name) => {
            anyhow!("{name} exists, and a key never overwrites a file\n  help: choose another name")
        }
        (_, name) => anyhow!(
            "cannot write {name}: {cause}\n  help: name a file in a folder that exists and is writable"
        ),
    })
}
