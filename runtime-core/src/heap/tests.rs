use super::stress::POISON;
use crate::runtime::{OutOfMemory, Runtime};
use crate::scheduler::Slot;
use crate::testing::{Random, TestBoard};
use crate::{Map, Set};
use alloc::vec::Vec;
use ibrik_image::class::{ClassRecord, ClassTraits};
use ibrik_image::header::Section;
use ibrik_image::launch::LaunchFlags;
use ibrik_image::object::reference::{DISCOVERED_OFFSET, REFERENT_OFFSET};
use ibrik_image::object::{CARD_DIRTY, CARD_SHIFT, LENGTH_OFFSET, ObjectRef, elements_offset};
use ibrik_image::{Address, Memory, Span};

const NODE_BYTES: u32 = 32;
const NODE_FIELDS: [u32; 3] = [12, 16, 24];
/// Where these tests keep an object's serial number: the collector leaves the status word alone.
const SERIAL: u32 = 4;

const SOFT: usize = 0;
const WEAK: usize = 1;
const FINAL: usize = 2;
const PHANTOM: usize = 3;
/// The root that holds a referent strongly.
const ANCHOR: usize = 4;

/// A program with a few classes, and roots of every kind that lives in memory.
struct World {
    board: TestBoard,
    runtime: Runtime,
    node: Address,
    references: Address,
    bytes: Address,
    /// Soft, weak, final and phantom.
    reference_kinds: [Address; 4],
    /// Each root's word, and the address whose card a store to it marks.
    roots: Vec<(Address, Option<Address>)>,
}

impl World {
    fn new(heap_bytes: u32, flags: LaunchFlags) -> World {
        World::on(TestBoard::new(heap_bytes, flags))
    }

    fn on(mut board: TestBoard) -> World {
        let reference_map = board.append(Section::Classes, [12u32, 2, 24, 1, 0, 0]);
        let reference_map_of_reference = board.append(Section::Classes, [8u32, 4, 0, 0]);
        let mut class = |size, traits: ClassTraits| {
            let is_reference = traits.intersects(ClassTraits::ANY_REFERENCE);
            let reference_map =
                if is_reference { reference_map_of_reference } else { reference_map };
            let record = ClassRecord { size, traits, reference_map, ..Default::default() };
            board.append(Section::Classes, record)
        };
        let node = class(NODE_BYTES, ClassTraits::empty());
        let references = class(2, ClassTraits::ARRAY | ClassTraits::REFERENCE_ARRAY);
        let bytes = class(0, ClassTraits::ARRAY);
        let reference_kinds = [
            ClassTraits::SOFT_REFERENCE,
            ClassTraits::WEAK_REFERENCE,
            ClassTraits::FINAL_REFERENCE,
            ClassTraits::PHANTOM_REFERENCE,
        ]
        .map(|kind| class(24, kind));

        let mut roots = Vec::new();
        for _ in 0..20 {
            let object = board.append(Section::WritableObjects, [node.0, 0, 0, 0, 0, 0, 0, 0]);
            roots.push((object + 24, Some(object)));
        }
        let elements = board.append(Section::WritableObjects, [references.0, 0, 401]) + 12;
        board.append(Section::WritableObjects, [0u32; 401]);
        roots.extend([0, 200, 400].map(|index| elements + 4 * index).map(|at| (at, Some(at))));

        board.enter();
        let outer = board.push_frame(160, &[3, 35], 0, false);
        board.exit(Address::NULL);
        board.enter();
        let inner = board.push_frame(32, &[2], 1 << 19, false);
        let registers = board.arena.push([0u64; 32]);
        board.exit(registers);
        let (field, metadata) = (board.append(Section::StaticReferences, 0), board.arena.push(0));
        for word in [field, metadata, outer + 12, outer + 140, inner + 8, registers + 8 * 19] {
            board.write(word, Address::NULL);
            roots.push((word, None));
        }
        let mut runtime = board.runtime();
        (0..2).for_each(|_| runtime.globals.add_word(metadata).unwrap());
        World { board, runtime, node, references, bytes, reference_kinds, roots }
    }

    fn new_node(&mut self) -> Result<Address, OutOfMemory> {
        self.runtime.new_object(&mut self.board, Slot::MAIN, self.node)
    }

    fn set_root(&mut self, index: usize, object: Address) {
        let (word, card) = self.roots[index];
        self.board.write(word, object);
        card.into_iter().for_each(|address| self.mark_card(address));
    }

    /// Stores as compiled code does.
    fn store(&mut self, object: Address, slot: Address, value: Address) {
        self.board.write(slot, value);
        let is_array = self.board.read::<Address>(object) == self.references;
        self.mark_card(if is_array { slot } else { object });
    }

    fn mark_card(&mut self, address: Address) {
        let number = (address - self.board.header.identity.extent.start) >> CARD_SHIFT;
        self.board.write(self.board.plan.cards.start + number, CARD_DIRTY);
    }

    fn root(&self, index: usize) -> Address {
        self.board.read(self.roots[index].0)
    }

    fn slots(&self, object: Address) -> Vec<Address> {
        match self.board.read::<Address>(object) {
            class if class == self.node => NODE_FIELDS.map(|offset| object + offset).into(),
            class if class == self.bytes => Vec::new(),
            _ => {
                (0..self.board.read(object + LENGTH_OFFSET)).map(|i| object + 12 + 4 * i).collect()
            }
        }
    }

    fn serial(&self, object: Address) -> u32 {
        object.non_null().map_or(0, |object| self.board.read(object + SERIAL))
    }

    /// Puts a new reference of a kind in the root of the same number, to the object in `ANCHOR`.
    fn refer(&mut self, kind: usize) {
        let reference = self
            .runtime
            .new_object(&mut self.board, Slot::MAIN, self.reference_kinds[kind])
            .unwrap();
        self.board.write(reference + REFERENT_OFFSET, self.root(ANCHOR));
        self.set_root(kind, reference);
    }

    fn referent(&self, kind: usize) -> Address {
        self.board.read(self.root(kind) + REFERENT_OFFSET)
    }

    /// Collects, and gives the kinds of the references that became pending.
    fn collect_references(&mut self) -> Vec<usize> {
        self.runtime.collect(&mut self.board);
        let (mut reference, mut kinds) = (self.runtime.heap.pending.take(), Vec::new());
        while !reference.is_null() {
            kinds.extend((0..4).filter(|&kind| self.root(kind) == reference));
            let link = reference + DISCOVERED_OFFSET;
            reference = self.board.read(link);
            self.board.write(link, Address::NULL);
        }
        kinds.sort_unstable();
        kinds
    }

    fn used(&self) -> u32 {
        self.runtime.heap.used(&self.board, self.board.thread)
    }
}

/// Mutates a random graph through many collections, beside a model that knows objects by serial.
fn random_graphs_survive(heap_bytes: u32, flags: LaunchFlags, steps: u32) -> World {
    random_graphs_survive_in(World::new(heap_bytes, flags), steps)
}

fn random_graphs_survive_in(mut world: World, steps: u32) -> World {
    let (heap_bytes, mut random) = (world.board.plan.heap.bytes, Random(7));
    let mut model: Map<u32, Vec<u32>> = Map::default();
    let mut model_roots = alloc::vec![0; world.roots.len()];
    for serial in 1..=steps {
        let World { board, runtime, references, bytes, .. } = &mut world;
        let object = match random.below(10) {
            0 => runtime.new_array(board, Slot::MAIN, *references, random.below(200)),
            1 if serial % 101 == 0 => {
                runtime.new_array(board, Slot::MAIN, *references, heap_bytes / 40)
            }
            1 => runtime.new_array(board, Slot::MAIN, *bytes, random.below(1500)),
            _ => world.new_node(),
        };
        let Ok(object) = object else {
            (0..model_roots.len()).for_each(|index| world.set_root(index, Address::NULL));
            model_roots.fill(0);
            continue;
        };
        world.board.write(object + SERIAL, serial);
        let mut edges = Vec::new();
        for slot in world.slots(object) {
            assert_eq!(world.board.read::<u32>(slot), 0, "new objects are zero");
            let from = random.below(4 * model_roots.len() as u32) as usize;
            edges.push(model_roots.get(from).copied().unwrap_or(0));
            if from < model_roots.len() {
                world.store(object, slot, world.root(from));
            }
        }
        model.insert(serial, edges);

        // An old object points to the new one now and then, which makes cycles.
        let index = random.below(model_roots.len() as u32) as usize;
        if let Some(old) = world.root(index).non_null()
            && let Some(&slot) = world.slots(old).last()
            && random.below(3) == 0
        {
            world.store(old, slot, object);
            *model.get_mut(&model_roots[index]).unwrap().last_mut().unwrap() = serial;
        }
        // Often another root goes, so that the old object is all that keeps the new one.
        let index = if random.below(2) == 0 { index } else { serial as usize % 3 };
        world.set_root(index, object);
        model_roots[index] = serial;

        if serial % 97 == 0 {
            let mut pending: Vec<_> = model_roots
                .iter()
                .enumerate()
                .map(|(i, &serial)| (world.root(i), serial))
                .collect();
            let mut seen = Set::default();
            while let Some((object, serial)) = pending.pop() {
                assert_eq!(world.serial(object), serial);
                if serial != 0 && seen.insert(serial) {
                    let referents = world.slots(object).into_iter().map(|at| world.board.read(at));
                    pending.extend(referents.zip(model[&serial].iter().copied()));
                }
            }
        }
    }
    assert!(world.runtime.heap.collections > 20);
    world
}

#[test]
fn random_graphs_survive_collections() {
    random_graphs_survive(48 << 10, LaunchFlags::empty(), 20_000);
}

#[test]
fn random_graphs_survive_minor_collections() {
    let heap = random_graphs_survive(1 << 20, LaunchFlags::empty(), 40_000).runtime.heap;
    assert!(heap.full_collections > 0 && heap.collections > 2 * heap.full_collections);
}

#[test]
fn random_graphs_survive_stress() {
    random_graphs_survive(48 << 10, LaunchFlags::GC_STRESS, 5_000);
}

#[test]
fn without_cards_every_collection_is_full_and_none_touches_their_table() {
    for (heap_bytes, flags, steps) in
        [(384 << 10, LaunchFlags::empty(), 40_000), (48 << 10, LaunchFlags::GC_STRESS, 5_000)]
    {
        let mut board = TestBoard::new(heap_bytes, flags);
        board.has_cards = false;
        let World { board, runtime, .. } = random_graphs_survive_in(World::on(board), steps);
        assert_eq!(runtime.heap.full_collections, runtime.heap.collections);
        assert!(
            board.bytes(board.plan.cards).iter().all(|&card| card == 0xc5 || card == CARD_DIRTY)
        );
    }
}

#[test]
fn the_whole_heap_can_be_live_and_no_more() {
    let mut world = World::new(1 << 20, LaunchFlags::empty());
    let mut count = 0;
    while let Ok(node) = world.new_node() {
        world.board.write(node + 12, world.root(0));
        world.set_root(0, node);
        count += 1;
    }
    assert_eq!(count * NODE_BYTES, 1 << 20);
    assert_eq!(
        world.runtime.new_array(&mut world.board, Slot::MAIN, world.references, 1 << 30),
        Err(OutOfMemory)
    );
    world.set_root(0, Address::NULL);
    world.new_node().unwrap();
    assert_eq!(world.used(), NODE_BYTES);
}

#[test]
fn an_array_wider_than_the_mark_stack_keeps_all_that_it_reaches() {
    let mut world = World::new(128 << 10, LaunchFlags::empty());
    let length = world.board.plan.mark_stack.bytes + 1;
    let array =
        world.runtime.new_array(&mut world.board, Slot::MAIN, world.references, length).unwrap();
    world.set_root(0, array);
    for slot in world.slots(array) {
        let [leaf, _garbage, parent] = [(); 3].map(|()| world.new_node().unwrap());
        world.board.write(parent + 16, leaf);
        world.board.write(slot, parent);
    }
    world.runtime.collect(&mut world.board);
    assert_eq!(world.used(), 12 + length * (4 + 2 * NODE_BYTES));
}

#[test]
fn handles_and_monitors_follow_their_objects() {
    let mut world = World::new(4096, LaunchFlags::empty());
    let [_garbage, held, locked] =
        [(); 3].map(|()| ObjectRef::at(world.new_node().unwrap()).unwrap());
    let World { board, runtime, .. } = &mut world;
    let handle = runtime.globals.hold(held).unwrap();
    let hash = runtime.monitors.identity_hash(board, locked);
    runtime.monitors.enter(board, &mut runtime.scheduler, Slot::MAIN, locked).unwrap();
    runtime.collect(board);

    assert_eq!(runtime.globals.release(handle).address(), board.plan.heap.start);
    let locked = ObjectRef::at(locked.address() - NODE_BYTES).unwrap();
    assert!(runtime.monitors.exit(board, &mut runtime.scheduler, Slot::MAIN, locked).is_ok());
    assert_eq!(runtime.monitors.identity_hash(board, locked), hash);
}

#[test]
fn stress_collects_at_each_of_the_first_allocations_and_moves_even_the_oldest_object() {
    let mut world = World::new(64 << 10, LaunchFlags::GC_STRESS);
    let oldest = world.new_node().unwrap();
    world.set_root(0, oldest);
    for count in 2..=200 {
        let before = world.root(0);
        world.new_node().unwrap();
        assert_eq!(world.runtime.heap.collections, count);
        assert_ne!(world.root(0), before);
        assert_eq!(world.board.bytes(Span::new(before, 8)), [POISON; 8]);
    }
    (1..(16 << 10) / NODE_BYTES).for_each(|_| _ = world.new_node().unwrap());
    assert_eq!(world.runtime.heap.collections, 200);
    world.new_node().unwrap();
    assert_eq!(world.runtime.heap.collections, 201);
}

#[test]
#[should_panic = "marked no card"]
fn stress_finds_a_missing_barrier() {
    let mut world = World::new(4096, LaunchFlags::GC_STRESS);
    let node = world.new_node().unwrap();
    world.board.write(world.roots[0].0, node);
    world.runtime.collect(&mut world.board);
}

#[test]
#[should_panic = "which is no object"]
fn stress_finds_an_interior_pointer() {
    let mut world = World::new(4096, LaunchFlags::GC_STRESS);
    let node = world.new_node().unwrap();
    world.set_root(world.roots.len() - 1, node + 8);
    world.runtime.collect(&mut world.board);
}

#[test]
fn a_collection_finishes_and_moves_an_array_whose_thread_gave_way() {
    let mut world = World::new(256 << 10, LaunchFlags::GC_STRESS);
    let World { runtime, board, references, .. } = &mut world;
    let begun = runtime.begin_array(board, Slot::MAIN, *references, 10_000).unwrap();
    assert!(!begun.is_finished());
    let last = elements_offset(2) + 4 * 9_999;
    board.write(begun.object + last, u32::MAX);
    runtime.scheduler[Slot::MAIN].held = Some(begun);
    runtime.collect(board);
    let held = runtime.scheduler[Slot::MAIN].held.unwrap();
    assert!(held.is_finished() && held.object != begun.object);
    assert_eq!([LENGTH_OFFSET, last].map(|at| board.read::<u32>(held.object + at)), [10_000, 0]);
}

#[test]
fn an_object_is_finalized_after_its_weak_references_go_and_before_its_phantom_ones() {
    let mut world = World::new(4096, LaunchFlags::GC_STRESS);
    let object = world.new_node().unwrap();
    world.board.write(object + SERIAL, 77);
    world.set_root(ANCHOR, object);
    [WEAK, FINAL, PHANTOM].into_iter().for_each(|kind| world.refer(kind));
    assert_eq!(world.collect_references(), []);
    assert_eq!(world.referent(WEAK), world.root(ANCHOR));

    world.set_root(ANCHOR, Address::NULL);
    assert_eq!(world.collect_references(), [WEAK, FINAL]);
    assert_eq!(world.collect_references(), []);
    assert_eq!([WEAK, FINAL, PHANTOM].map(|kind| world.serial(world.referent(kind))), [0, 77, 77]);

    world.board.write(world.root(FINAL) + REFERENT_OFFSET, Address::NULL);
    assert_eq!(world.collect_references(), [PHANTOM]);
    assert_eq!(world.used(), 3 * 24);
}

#[test]
fn a_soft_reference_gives_way_only_when_memory_runs_out() {
    let mut world = World::new(64 << 10, LaunchFlags::empty());
    let cached =
        world.runtime.new_array(&mut world.board, Slot::MAIN, world.bytes, 40 << 10).unwrap();
    world.set_root(ANCHOR, cached);
    world.refer(SOFT);
    world.set_root(ANCHOR, Address::NULL);
    assert_eq!(world.collect_references(), []);
    (0..10_000).for_each(|_| _ = world.new_node().unwrap());
    assert!(!world.referent(SOFT).is_null());
    world.runtime.new_array(&mut world.board, Slot::MAIN, world.bytes, 40 << 10).unwrap();
    assert_eq!(world.collect_references(), [SOFT]);
}

#[test]
fn the_nursery_grows_while_little_survives() {
    let mut world = World::new(8 << 20, LaunchFlags::empty());
    (0..(16 << 20) / NODE_BYTES).for_each(|_| _ = world.new_node().unwrap());
    // 128, 256 and 512 KiB, then an eighth of the heap each time.
    assert_eq!((world.runtime.heap.collections, world.runtime.heap.full_collections), (18, 0));
}
