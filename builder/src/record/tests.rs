use super::cache::trim;
use super::codec::{Decoder, Encoder};
use bumpalo::Bump;
use ibrik_compiler::view::{Constant, Failure};
use ibrik_image::Address;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::MethodId;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

type Answers = Vec<Result<Constant, Failure>>;

fn answers(shift: u32) -> Answers {
    let object = |address: u32| ObjectRef::at(Address(address + shift)).unwrap();
    let failure = Failure { thrower: MethodId(8 + shift), message: object(64) };
    let constants = [Constant::Long(i64::MIN), Constant::Int(-1), Constant::Object(object(8))];
    constants.map(Ok).into_iter().chain([Err(failure), Ok(Constant::Object(object(64)))]).collect()
}

fn encoded(answers: &Answers) -> Encoder {
    let mut encoder = Encoder::default();
    encoder.put(answers);
    encoder
}

#[test]
fn shifted_ids_give_the_same_bytes_and_come_back_as_they_were() {
    let (first, second) = (encoded(&answers(0)), encoded(&answers(1000)));
    assert_eq!(first.bytes, second.bytes);
    let arena = &Bump::new();
    let decode = |bytes| Decoder { bytes, ids: &second.ids, arena }.get::<Answers>();
    assert_eq!(decode(&first.bytes), Some(answers(1000)));
    assert!((0..first.bytes.len()).all(|cut| decode(&first.bytes[..cut]).is_none()));
}

#[test]
fn trimming_removes_the_oldest_packs_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["notes.txt", "old.pack", "newer.pack", "newest.pack"];
    for (seconds, name) in (1..).zip(names) {
        fs::write(folder.path().join(name), [0; 10]).unwrap();
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        File::open(folder.path().join(name)).unwrap().set_modified(time).unwrap();
    }
    trim(folder.path(), 25);
    assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true, true]);
}
