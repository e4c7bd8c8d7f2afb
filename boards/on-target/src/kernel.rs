//! The parts of the kernel that need no image, and that the host cannot vouch for.

use crate::rig::{self, Room};
use alloc::alloc::{Layout, alloc, dealloc};
use core::hint::black_box;
use ibrik_kernel::{Board, kernel_heap, math};

#[expect(clippy::extra_unused_type_parameters, reason = "every test takes the board")]
pub fn floating_point_is_javas<B: Board>() {
    let value = black_box::<f64>;
    // Subnormals are kept, ties go to even, and a product is rounded before it is added.
    assert_eq!((value(f64::MIN_POSITIVE) / value(4.0)).to_bits(), 1 << 50);
    assert_eq!(value(1.0) + value(f64::EPSILON / 2.0), 1.0);
    let near_one = 1.0 + f64::EPSILON;
    assert_eq!(value(near_one) * value(near_one) - value(1.0 + 2.0 * f64::EPSILON), 0.0);

    assert_eq!(math::double_remainder(value(-7.5), value(2.0)), -1.5);
    assert_eq!(math::log10(value(1000.0)), 3.0);
    for nan in [math::log(value(-1.0)), math::sin(value(f64::INFINITY)), math::acos(value(2.0))] {
        assert_eq!(nan.to_bits(), 0x7ff8_0000_0000_0000);
    }
}

pub fn the_heap_aligns_runs_out_and_recovers<B: Board>() {
    let room = Room::Heap.span();
    let layout = |bytes: u32| Layout::from_size_align(bytes as usize, 64).unwrap();
    let (third, whole) = (layout(room.bytes / 3 - 64), layout(room.bytes));
    // SAFETY: the room is this test's, no size is zero, and each block is freed once.
    unsafe {
        kernel_heap::start(rig::pointer::<B, _>(room.start), room.bytes);
        let blocks = [(); 3].map(|()| black_box(alloc(third)));
        assert!(blocks.iter().all(|it| room.contains(ibrik_image::Address(*it as u32))));
        assert!(blocks.iter().all(|it| it.addr() % 64 == 0) && black_box(alloc(third)).is_null());
        for index in [0, 2, 1] {
            dealloc(blocks[index], third);
        }
        assert!(!black_box(alloc(whole)).is_null());
    }
}
