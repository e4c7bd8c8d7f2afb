use super::*;
use alloc::format;
use alloc::string::{String, ToString};
use ed25519_compact::{KeyPair, Seed};

/// The public key of the seed of 32 sevens, and what `openssl pkeyutl -sign -rawin` makes of each
/// context followed by `sample`. Files in the field have such bytes: never change them.
const PUBLIC_KEY: &str = "ea4a6c63e29c520abef5507b132ec5f9954776aebebe7b92421eea691446d22c";
const PROOFS: [(Purpose, &str); 3] = [
    (
        Purpose::Firmware,
        "ff062b13cd09e9421c51040c87c969d907f8e76b747b721add8e818c1f3cb228\
         5a3aec799ce029e3019de47b2988ff9a793d0361741bb10f6c65df7d3df5740f",
    ),
    (
        Purpose::App,
        "ca644df6dc2bcb29aa5aa8ca62f7d410ad4c11ade3a10d07b9b5a9edc4191dab\
         c090f231168dc0c8faf2d855b0c562b9a82e7775ea4c545f4bfd3dba8d52ba05",
    ),
    (
        Purpose::Redefinition,
        "7b868a10f8617799ccd1c826415ebdf8c4e3adbdc8b874101a66651a5ed71be1\
         d6eface372156e89d4f745d7225415f2484d51a025796ce4eeba3250359a2201",
    ),
];

fn key(seed: u8) -> PrivateKey {
    PrivateKey(KeyPair::from_seed(Seed::new([seed; _])).sk)
}

fn signed(seed: u8, purpose: Purpose) -> Vec<u8> {
    let mut file = b"sample".to_vec();
    key(seed).sign_in_place(purpose, &mut file);
    file
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn version_1_is_what_openssl_makes_and_fits_only_its_purpose() {
    let public = key(7).public_key();
    assert_eq!(public.to_string(), PUBLIC_KEY);
    for (purpose, proof) in PROOFS {
        let file = signed(7, purpose);
        assert_eq!(hex(&file), format!("73616d706c65{PUBLIC_KEY}{proof}01000000696272696b2e73ff"));
        for (other, _) in PROOFS {
            let expected = (other == purpose).then_some(&b"sample"[..]).ok_or(Rejection::Mismatch);
            assert_eq!(public.open(other, &file), expected);
        }
    }
}

#[test]
fn each_rejection_has_its_cause_and_no_byte_may_change() {
    let (public, file) = (key(7).public_key(), signed(7, Purpose::App));
    let rejection = |file: &[u8]| public.open(Purpose::App, file).unwrap_err();
    assert_eq!(rejection(b"sample"), Rejection::Unsigned);
    assert_eq!(rejection(&signed(8, Purpose::App)), Rejection::OtherKey);
    assert_eq!(rejection(&file[50..]), Rejection::Mismatch);
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 2;
        let cause = rejection(&changed);
        assert!(at != file.len() - 12 || cause == Rejection::UnknownVersion(3));
    }
}

#[test]
fn signing_again_replaces_the_signature() {
    let mut file = signed(8, Purpose::App);
    key(7).sign_in_place(Purpose::App, &mut file);
    assert_eq!(file, signed(7, Purpose::App));
}
