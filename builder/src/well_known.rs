//! The classes and members of the library that the builder itself names.

use crate::BuildError;
use ibrik_classfile::Kind;
use ibrik_compiler::view::{ARITHMETIC_CLASS, Helper};
use ibrik_image::class::ClassTraits;
use ibrik_image::kernel::{HOOK_CLASS, Hook};
use ibrik_image::object::reference::{DISCOVERED_OFFSET, NEXT_OFFSET, REFERENT_OFFSET};
use ibrik_runtime_core::link::{ErrorClass, LinkError, Universe};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

pub struct WellKnown {
    pub class: ClassId,
    pub string: ClassId,
    pub class_array: ClassId,
    pub string_array: ClassId,
    /// Indexed by the `Kind` of the elements.
    pub arrays: [ClassId; 9],
    /// Indexed by [`Hook`].
    pub hooks: [MethodId; Hook::COUNT],
    helpers: [MethodId; Helper::COUNT],
    throwers: [MethodId; ErrorClass::ALL.len()],

    /// The subclasses of `Reference` that the collector tells apart, the most specific first.
    pub reference_kinds: [(ClassId, ClassTraits); 4],
    /// The fields of `Reference` that the collector writes: `referent` and two links.
    pub written_by_collector: [FieldId; 3],
    pub mirror_record: FieldId,
    pub mirror_array_type: FieldId,
    pub mirror_enum_constants: FieldId,
    pub interned_strings: FieldId,
    pub spare_out_of_memory_error: FieldId,
}

impl WellKnown {
    pub fn find(universe: &mut Universe) -> Result<WellKnown, BuildError> {
        let broken = |error: LinkError| BuildError::Library(error.to_string());
        let missing =
            |class: &str, name: &str| BuildError::Library(format!("{class} has no {name}"));
        let mut load = |name: &str| universe.load(name).map_err(broken);
        let (class, string, hooks) =
            (load("java/lang/Class")?, load("java/lang/String")?, load(HOOK_CLASS)?);
        let interned = load("ibrik/vm/Interned")?;
        let (class_array, string_array) =
            (load("[Ljava/lang/Class;")?, load("[Ljava/lang/String;")?);
        let arithmetic = load(ARITHMETIC_CLASS)?;
        let reference = load("java/lang/ref/Reference")?;
        let reference_kinds = [
            (load("ibrik/vm/Finalizer")?, ClassTraits::FINAL_REFERENCE),
            (load("java/lang/ref/SoftReference")?, ClassTraits::SOFT_REFERENCE),
            (load("java/lang/ref/WeakReference")?, ClassTraits::WEAK_REFERENCE),
            (load("java/lang/ref/PhantomReference")?, ClassTraits::PHANTOM_REFERENCE),
        ];
        let arrays = collect(|kind| {
            let element = Kind::PRIMITIVES.get(kind).unwrap_or(&Kind::Reference);
            load(&format!("[{}", element.descriptor()))
        })?;

        let hook = |name: &str, descriptor: &str| {
            universe
                .declared_method(hooks, name, descriptor)
                .ok_or_else(|| missing(HOOK_CLASS, name))
        };
        let helper = |it: Helper| {
            let class = if it >= Helper::Divide { arithmetic } else { hooks };
            let found = universe.declared_method(class, it.java_name(), it.descriptor());
            found.ok_or_else(|| missing(&universe[class].name, it.java_name()))
        };
        let field = |class: ClassId, name: &str| {
            universe.declared_field(class, name).ok_or_else(|| missing(&universe[class].name, name))
        };
        let reference_field = |name: &str, offset: u32| {
            let misplaced =
                || BuildError::Library(format!("Reference.{name} is not at offset {offset}"));
            Some(field(reference, name)?)
                .filter(|&it| universe[it].offset == offset)
                .ok_or_else(misplaced)
        };
        Ok(WellKnown {
            class,
            string,
            class_array,
            string_array,
            arrays,
            hooks: collect(|at| hook(Hook::ALL[at].java_name(), Hook::ALL[at].descriptor()))?,
            helpers: collect(|at| helper(Helper::ALL[at]))?,
            throwers: collect(|at| {
                hook(&format!("throw{}", ErrorClass::ALL[at].name()), "(Ljava/lang/String;)V")
            })?,
            reference_kinds,
            written_by_collector: [
                reference_field("referent", REFERENT_OFFSET)?,
                reference_field("next", NEXT_OFFSET)?,
                reference_field("discovered", DISCOVERED_OFFSET)?,
            ],
            mirror_record: field(class, "record")?,
            mirror_array_type: field(class, "arrayType")?,
            mirror_enum_constants: field(class, "madeConstants")?,
            interned_strings: field(interned, "image")?,
            spare_out_of_memory_error: field(hooks, "SPARE_OUT_OF_MEMORY")?,
        })
    }

    pub fn helper(&self, helper: Helper) -> MethodId {
        self.helpers[helper as usize]
    }

    /// The hook that throws this error with the message that it is given.
    pub fn thrower(&self, error: ErrorClass) -> MethodId {
        self.throwers[error as usize]
    }

    /// Fields whose values are not known until the image's contents are.
    pub fn filled_by_layout(&self) -> [FieldId; 3] {
        [self.mirror_record, self.mirror_array_type, self.interned_strings]
    }

    /// Whether a value of this type can be an array. The closed world does not list array classes,
    /// since `Array.newInstance` makes more on the board.
    pub fn admits_arrays(&self, universe: &Universe, class: ClassId) -> bool {
        universe[class].is_array() || universe.is_subtype(self.class_array, class)
    }
}

/// An array of the values that `make` gives for each index, or its first error.
fn collect<T, const N: usize>(
    make: impl FnMut(usize) -> Result<T, BuildError>,
) -> Result<[T; N], BuildError> {
    let values: Vec<T> = (0..N).map(make).collect::<Result<_, _>>()?;
    Ok(values.try_into().ok().expect("it has N values"))
}
