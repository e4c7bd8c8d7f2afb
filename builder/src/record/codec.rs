//! Plain data as compact bytes, with ids renumbered in the order in which they first appear.
//!
//! An edit shifts the ids of all that is loaded after it. Renumbered, what the compiler learned of
//! an untouched method is still the same bytes.

use bumpalo::Bump;
use ibrik_runtime_core::Map;

/// Which kind of thing an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Class,
    Method,
    Field,
    Selector,
    Object,
}

pub type Id = (Space, u32);

#[derive(Default)]
pub struct Encoder {
    pub bytes: Vec<u8>,
    /// Each is written as its index here.
    pub ids: Vec<Id>,
    indices: Map<Id, u32>,
}

impl Encoder {
    pub fn put(&mut self, value: &(impl Encode + ?Sized)) {
        value.encode(self);
    }

    /// Seven bits to a byte, the lowest first.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    pub fn index_of(&mut self, id: Id) -> u32 {
        *self.indices.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        })
    }
}

/// Every method gives `None` for bytes that no encoder wrote.
pub struct Decoder<'a, 'ids> {
    pub bytes: &'a [u8],
    pub ids: &'ids [Id],
    /// Holds what decoded values borrow.
    pub arena: &'a Bump,
}

impl<'a> Decoder<'a, '_> {
    pub fn get<T: Decode<'a>>(&mut self) -> Option<T> {
        T::decode(self)
    }

    pub fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn blob(&mut self) -> Option<&'a [u8]> {
        let length = self.get()?;
        self.bytes.split_off(..length)
    }

    pub fn id(&mut self, space: Space) -> Option<u32> {
        self.ids.get(self.get::<usize>()?).filter(|id| id.0 == space).map(|id| id.1)
    }
}

pub trait Encode {
    fn encode(&self, to: &mut Encoder);
}

pub trait Decode<'a>: Sized {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self>;
}

/// Makes a type plain data by way of another: `Type as Other, |value| other, |other| Some(value)`.
macro_rules! convert {
    ($($type:ty as $other:ty, $to:expr, $from:expr;)*) => {$(
        impl Encode for $type {
            fn encode(&self, to: &mut Encoder) {
                let convert: fn($type) -> $other = $to;
                to.put(&convert(*self));
            }
        }

        impl Decode<'_> for $type {
            fn decode(from: &mut Decoder) -> Option<Self> {
                let convert: fn($other) -> Option<$type> = $from;
                convert(from.get()?)
            }
        }
    )*};
}

/// Makes structures plain data. A field that is not listed is a compile error.
macro_rules! structures {
    ($($name:ident $(<$lifetime:lifetime>)? { $($field:ident)* })*) => {$(
        impl $(<$lifetime>)? Encode for $name $(<$lifetime>)? {
            fn encode(&self, to: &mut Encoder) {
                $(to.put(&self.$field);)*
            }
        }

        impl<'a> Decode<'a> for $name $(<$lifetime>)? {
            fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
                Some($name { $($field: from.get()?),* })
            }
        }
    )*};
}

/// Likewise for enumerations, and their variants.
macro_rules! enumerations {
    ($($name:ident {
        $($variant:ident $(($($item:ident)*))? $({$($field:ident)*})?),* $(,)?
    })*) => {$(const _: () = {
        enum Tag { $($variant),* }

        impl Encode for $name {
            fn encode(&self, to: &mut Encoder) {
                match self {$(
                    $name::$variant $(($($item),*))? $({$($field),*})? => {
                        to.number(Tag::$variant as u64);
                        $($(to.put($item);)*)? $($(to.put($field);)*)?
                    }
                )*}
            }
        }

        impl<'a> Decode<'a> for $name {
            fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
                Some(match [$(Tag::$variant),*].get(from.get::<usize>()?)? {$(
                    Tag::$variant => {
                        $($(let $item = from.get()?;)*)? $($(let $field = from.get()?;)*)?
                        $name::$variant $(($($item),*))? $({$($field),*})?
                    }
                )*})
            }
        }
    };)*};
}

macro_rules! ids {
    ($($type:ty: $space:ident, $to:expr, $from:expr;)*) => {$(
        impl Encode for $type {
            fn encode(&self, to: &mut Encoder) {
                let number: fn($type) -> u32 = $to;
                let index = to.index_of((Space::$space, number(*self)));
                to.number(index.into());
            }
        }

        impl Decode<'_> for $type {
            fn decode(from: &mut Decoder) -> Option<Self> {
                from.id(Space::$space).and_then($from)
            }
        }
    )*};
}

pub(super) use {convert, enumerations, ids, structures};

macro_rules! tuples {
    ($(($($item:ident $index:tt),*))*) => {$(
        impl<$($item: Encode),*> Encode for ($($item,)*) {
            fn encode(&self, to: &mut Encoder) {
                $(to.put(&self.$index);)*
            }
        }

        impl<'a, $($item: Decode<'a>),*> Decode<'a> for ($($item,)*) {
            fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
                Some(($(from.get::<$item>()?,)*))
            }
        }
    )*};
}

tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

enumerations! { Space { Class, Method, Field, Selector, Object } }

convert! {
    bool as u64, u64::from, |it| Some(it != 0);
    u8 as u64, u64::from, |it| it.try_into().ok();
    u16 as u64, u64::from, |it| it.try_into().ok();
    u32 as u64, u64::from, |it| it.try_into().ok();
    usize as u64, |it| it as u64, |it| it.try_into().ok();
    i32 as u32, i32::cast_unsigned, |it| Some(it.cast_signed());
    i64 as u64, i64::cast_unsigned, |it| Some(it.cast_signed());
}

impl Encode for u64 {
    fn encode(&self, to: &mut Encoder) {
        to.number(*self);
    }
}

impl Decode<'_> for u64 {
    fn decode(from: &mut Decoder) -> Option<u64> {
        from.number()
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, to: &mut Encoder) {
        T::encode(self, to);
    }
}

impl Encode for str {
    fn encode(&self, to: &mut Encoder) {
        to.blob(self.as_bytes());
    }
}

impl<'a> Decode<'a> for &'a str {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        str::from_utf8(from.blob()?).ok()
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, to: &mut Encoder) {
        to.put(&self.len());
        self.iter().for_each(|item| to.put(item));
    }
}

impl<'a, T: Decode<'a> + Copy> Decode<'a> for &'a [T] {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        Some(from.arena.alloc_slice_copy(&from.get::<Vec<T>>()?))
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, to: &mut Encoder) {
        to.put(&self[..]);
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        let length = from.get::<usize>().filter(|&length| length <= from.bytes.len())?;
        let mut items = Vec::with_capacity(length);
        for _ in 0..length {
            items.push(from.get()?);
        }
        Some(items)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, to: &mut Encoder) {
        to.put(&self.is_some());
        self.iter().for_each(|value| to.put(value));
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        Some(if from.get()? { Some(from.get()?) } else { None })
    }
}

impl<T: Encode, E: Encode> Encode for Result<T, E> {
    fn encode(&self, to: &mut Encoder) {
        match self {
            Ok(value) => to.put(&(true, value)),
            Err(error) => to.put(&(false, error)),
        }
    }
}

impl<'a, T: Decode<'a>, E: Decode<'a>> Decode<'a> for Result<T, E> {
    fn decode(from: &mut Decoder<'a, '_>) -> Option<Self> {
        Some(if from.get()? { Ok(from.get()?) } else { Err(from.get()?) })
    }
}
