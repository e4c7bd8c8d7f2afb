//! Gives each field one id, whether loaded code or the library's names it. The compiler takes
//! accesses with different ids, or of which only one is to a final field, to touch different memory.

use alloc::vec::Vec;
use core::ops::Index;
use ibrik_classfile::Kind;
use ibrik_compiler::view::Constant;
use ibrik_image::Address;
use ibrik_runtime_core::{ClassId, FieldId, Map};

#[derive(Clone, Copy)]
pub(super) struct Field {
    /// The record of the class that declares it; null for a static.
    pub class: Address,
    /// Its offset, or a static's address.
    pub place: Address,
    pub kind: Kind,
    pub is_final: bool,
    /// In the image's objects it keeps the value that it has there.
    pub is_settled: bool,
    pub fixed: Option<Constant>,
}

#[derive(Default)]
pub(super) struct Fields {
    all: Vec<Field>,
    ids: Map<(Address, Address), FieldId>,
    /// By the linker's id: whether a class writes its final fields only where it should.
    pub is_orderly: Map<ClassId, bool>,
}

impl Fields {
    /// What is said first of being final holds; a value that is learned later is kept.
    pub fn add(&mut self, field: Field) -> (FieldId, bool) {
        let id = *self.ids.entry((field.class, field.place)).or_insert_with(|| {
            self.all.push(field);
            FieldId(self.all.len() as u32 - 1)
        });
        self.fix(id, field.fixed);
        (id, self[id].is_final)
    }

    pub fn fix(&mut self, id: FieldId, value: Option<Constant>) {
        let known = &mut self.all[id.index()].fixed;
        *known = known.or(value);
    }

    pub fn place_of(&self, id: FieldId) -> Address {
        self[id].place
    }
}

impl Index<FieldId> for Fields {
    type Output = Field;
    fn index(&self, id: FieldId) -> &Field {
        &self.all[id.index()]
    }
}
