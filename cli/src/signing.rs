//! `--public-key`, `--sign`, and the files that they name: PEM, as OpenSSL writes it.
//!
//! The host only makes signatures and explains refusals. It is the board that enforces a key.

use crate::flashing::{self, Upload};
use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use ibrik_boards::Description;
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_signature::{PrivateKey, PublicKey};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Many times the size of any key's file, so that none is read without end.
const MAX_FILE_BYTES: u64 = 64 << 10;

const MAKE_A_PAIR: &str = "`ibrik keygen FILE` or `openssl genpkey -algorithm ed25519` makes one";

#[derive(Clone, Debug, Default, PartialEq, Args)]
pub struct Signer {
    /// Sign what is written or sent with this private key
    #[arg(long, value_name = "FILE")]
    pub sign: Option<PathBuf>,
}

impl Signer {
    pub fn key(&self) -> Result<Option<PrivateKey>> {
        self.sign.as_deref().map(read_private_key).transpose()
    }

    /// The same, to sign a firmware for `board` with. Only a resident loader checks such a signature.
    pub fn key_for_firmware(&self, board: &Description) -> Result<Option<PrivateKey>> {
        ensure!(
            self.sign.is_none() || flashing::storage(board).is_ok(),
            "the board {} has no resident loader, so nothing would check the firmware's signature\n  \
             help: leave out --sign",
            board.name
        );
        self.key()
    }
}

/// A firmware without a key is given the signer's, since no board that checks takes it otherwise.
pub fn sign(firmware: &mut Firmware, key: &PrivateKey) -> Result<()> {
    if firmware.launch().key.is_none() {
        set_key(firmware, key.public_key());
    }
    firmware.signature = Some(Upload::of(firmware)?.sign(key));
    Ok(())
}

pub fn set_key(firmware: &mut Firmware, key: PublicKey) {
    firmware.replace_launch(&LaunchOptions { key: Some(key), ..firmware.launch() });
}

/// Reads what `--public-key` names, unless nothing on `board` could enforce it.
pub fn public_key_for(board: &Description, is_open_world: bool, path: &Path) -> Result<PublicKey> {
    ensure!(
        is_open_world || flashing::storage(board).is_ok(),
        "nothing would enforce --public-key: the board {} has no resident loader to check firmware, \
         and a closed world takes no app images\n  help: leave out the option{}",
        board.name,
        if board.chip.is_some() {
            ", and lock the chip's debug port"
        } else {
            ", or add --open-world"
        }
    );
    let (text, name) = (read(path)?, path.display());
    match ed25519_compact::PublicKey::from_pem(&text) {
        Ok(key) if key.validate().is_ok() => Ok(PublicKey(*key)),
        _ if text.contains("PRIVATE KEY") => bail!(
            "{name} is a private key, and --public-key takes the public one\n  \
             help: `ibrik keygen` has put that in {name}.pub; `openssl pkey -pubout -in {name}` prints it"
        ),
        _ => bail!("{name} is no Ed25519 public key in PEM form\n  help: {MAKE_A_PAIR}"),
    }
}

fn read_private_key(path: &Path) -> Result<PrivateKey> {
    let (text, name) = (read(path)?, path.display());
    match ed25519_compact::SecretKey::from_pem(&text) {
        Ok(key) => Ok(PrivateKey(key)),
        _ if text.contains("ENCRYPTED") => bail!(
            "{name} is encrypted\n  help: let OpenSSL open it, with --sign <(openssl pkey -in {name})"
        ),
        _ if text.contains("PUBLIC KEY") => bail!(
            "{name} is a public key, and --sign takes the private one\n  \
             help: name the other file of the pair"
        ),
        _ => bail!("{name} is no Ed25519 private key in PEM form\n  help: {MAKE_A_PAIR}"),
    }
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|it| it.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
    read.map_err(|cause| {
        anyhow!("cannot read the key {}: {cause}\n  help: check the path", path.display())
    })?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
