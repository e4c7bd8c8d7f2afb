//! What `ibrik.Firmware` asks about the [`trial`].

use crate::lock::Kernel;
use crate::{Board, storage, trial};

pub extern "C" fn is_on_trial<B: Board>() -> u64 {
    trial::is_on().into()
}

pub extern "C" fn defer_confirmation<B: Board>() {
    let _kernel = Kernel::<B>::lock();
    trial::defer();
}

pub extern "C" fn confirm<B: Board>() -> u64 {
    let _turn = storage::await_turn::<B>();
    let _kernel = Kernel::<B>::lock();
    trial::confirm::<B>().into()
}
