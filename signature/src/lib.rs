//! Keys and signatures, for the host, the resident loader and the open-world kernel alike.
//!
//! The mathematics is Ed25519 (RFC 8032), from `ed25519-compact`. This crate decides only what is
//! signed and where a signature lies. Every message starts with its [`Purpose`], so a signature for
//! one kind of thing fits no other. `docs/signing.md` gives the formats.

#![no_std]

extern crate alloc;

#[cfg(test)]
mod tests;

use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::fmt;

// Each ends a file or a section that might otherwise end with a text, so each is invalid UTF-8.
const KEY_MAGIC: [u8; 8] = *b"ibrik.k\xff";
const SIGNATURE_MAGIC: [u8; 8] = *b"ibrik.s\xff";

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Firmware,
    App,
    Redefinition,
}

impl Purpose {
    /// The zero byte keeps each from being the start of another.
    fn context(self) -> &'static [u8] {
        match self {
            Purpose::Firmware => b"ibrik firmware\0",
            Purpose::App => b"ibrik app\0",
            Purpose::Redefinition => b"ibrik redefinition\0",
        }
    }
}

/// Why the holder of a key does not take something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("it is not signed")]
    Unsigned,
    #[error("it is signed with another key")]
    OtherKey,
    #[error("its signature does not fit it")]
    Mismatch,
    #[error("its signature has version {0}, and this ibrik reads version {VERSION}")]
    UnknownVersion(u32),
}

/// Holding one does not prove that its bytes are a point of the curve. If not, nothing passes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct PublicKey(pub [u8; 32]);

impl PublicKey {
    /// Records write "no key" as zeros, which no private key has for its public half.
    pub fn unless_zero(self) -> Option<PublicKey> {
        (self != PublicKey::zeroed()).then_some(self)
    }

    /// Makes `launch`, the last section of a firmware, end with this key.
    pub fn append_to(&self, launch: &mut Vec<u8>) {
        launch.extend(self.0.iter().chain(&KEY_MAGIC));
    }

    /// The inverse of [`PublicKey::append_to`], for a section that may have no key.
    pub fn split(launch: &[u8]) -> (&[u8], Option<PublicKey>) {
        match launch.strip_suffix(&KEY_MAGIC).and_then(<[u8]>::split_last_chunk) {
            Some((rest, &key)) => (rest, Some(PublicKey(key))),
            None => (launch, None),
        }
    }

    /// Gives the bytes of `file` before its signature, if this key has made that for `purpose`.
    pub fn open<'a>(&self, purpose: Purpose, file: &'a [u8]) -> Result<&'a [u8], Rejection> {
        let (message, signature) = Signature::split(file)?;
        self.verify(purpose, [message], &signature.ok_or(Rejection::Unsigned)?)?;
        Ok(message)
    }

    /// The message is `parts`, one after the other.
    pub fn verify<'a>(
        &self,
        purpose: Purpose,
        parts: impl IntoIterator<Item = &'a [u8]>,
        signature: &Signature,
    ) -> Result<(), Rejection> {
        if signature.signer != *self {
            return Err(Rejection::OtherKey);
        }
        let proof = ed25519_compact::Signature::new(signature.proof);
        let state = ed25519_compact::PublicKey::new(self.0).verify_incremental(&proof);
        let mut state = state.map_err(|_| Rejection::Mismatch)?;
        state.absorb(purpose.context());
        parts.into_iter().for_each(|part| state.absorb(part));
        state.verify().map_err(|_| Rejection::Mismatch)
    }
}

/// In hexadecimal, as `openssl pkey -text` has it but for the colons.
impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Its memory is wiped when it is dropped.
#[derive(Clone)]
pub struct PrivateKey(pub ed25519_compact::SecretKey);

impl PrivateKey {
    pub fn public_key(&self) -> PublicKey {
        PublicKey(*self.0.public_key())
    }

    /// The same key and message always give the same signature.
    pub fn sign(&self, purpose: Purpose, parts: &[&[u8]]) -> Signature {
        let message = [&[purpose.context()], parts].concat().concat();
        Signature { signer: self.public_key(), proof: *self.0.sign(message, None) }
    }

    /// Makes `file` end with a signature of all its other bytes, in place of any that it had.
    pub fn sign_in_place(&self, purpose: Purpose, file: &mut Vec<u8>) {
        file.truncate(Signature::split(file).map_or(file.len(), |(message, _)| message.len()));
        self.sign(purpose, &[file]).append_to(file);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Signature {
    /// Only a claim. It lets a wrong key be told from damage, and before anything is sent.
    pub signer: PublicKey,
    proof: [u8; 64],
}

impl Signature {
    pub fn append_to(&self, file: &mut Vec<u8>) {
        file.extend(bytemuck::bytes_of(self));
        file.extend(VERSION.to_le_bytes().iter().chain(&SIGNATURE_MAGIC));
    }

    /// The inverse of [`Signature::append_to`], for a file that may be unsigned. It checks nothing.
    pub fn split(file: &[u8]) -> Result<(&[u8], Option<Signature>), Rejection> {
        let marked = file.strip_suffix(&SIGNATURE_MAGIC).and_then(<[u8]>::split_last_chunk);
        match marked.map(|(rest, &version)| (rest, u32::from_le_bytes(version))) {
            None => Ok((file, None)),
            Some((rest, VERSION)) => {
                let parts = rest.split_last_chunk::<{ size_of::<Signature>() }>();
                let (message, &signature) = parts.ok_or(Rejection::Mismatch)?;
                Ok((message, Some(bytemuck::cast(signature))))
            }
            Some((_, version)) => Err(Rejection::UnknownVersion(version)),
        }
    }
}
