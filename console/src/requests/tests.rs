use super::{Desk, Exchange, Inbox, Refusal};
use crate::board::Input;
use crate::host::{Event, Receiver};
use alloc::vec::Vec;
use core::iter::repeat_with;
use core::mem::take;
use fastrand::Rng;

const SECOND: u64 = 1_000_000_000;
const ROOM: usize = 100_000;

/// A board that answers with its request backwards, behind a line that spoils a byte now and then.
struct Board {
    input: Input<1024, Inbox>,
    desk: Desk,
    receiver: Receiver,
    random: Rng,
    /// One byte in so many is changed or lost. Zero is none.
    noise: u32,
    now: u64,
    is_stuck: bool,
    carried_out: usize,
}

impl Board {
    fn new(seed: u64, noise: u32) -> Board {
        let (input, desk, receiver) = (Input::new(), Desk::new(), Receiver::new());
        let random = Rng::with_seed(seed);
        Board { input, desk, receiver, random, noise, now: 0, is_stuck: false, carried_out: 0 }
    }

    fn spoil(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        let spoil = |byte| match self.noise != 0 && self.random.u32(..self.noise) == 0 {
            true => self.random.bool().then(|| self.random.u8(..)),
            false => Some(byte),
        };
        bytes.into_iter().filter_map(spoil).collect()
    }

    /// Takes all of `sent` before it looks at any, as a busy board does. Gives the replies.
    fn receive(&mut self, sent: Vec<u8>) -> Vec<Vec<u8>> {
        self.input.mailbox.now = self.now;
        self.spoil(sent).into_iter().for_each(|byte| self.input.receive(byte));
        let mut said = Vec::new();
        let wire = &mut |byte| said.push(byte);
        self.desk.tidy(self.now);
        while let Some(letter) = self.input.mailbox.take() {
            self.desk.read(wire, &letter, self.now, ROOM);
        }
        self.input.mailbox.deaf_until = self.desk.deaf_until();
        if let Some(request) = self.desk.waiting().filter(|_| !self.is_stuck) {
            let answer = request.iter().rev().copied().collect();
            self.desk.take();
            self.carried_out += 1;
            self.desk.answer(wire, Ok(answer));
        }
        let (said, mut replies) = (self.spoil(said), Vec::new());
        self.receiver.receive(&said, |event| {
            if let Event::Reply(payload) = event {
                replies.push(payload.to_vec());
            }
        });
        replies
    }

    /// Gives up after so many turns.
    fn talk(&mut self, exchange: &mut Exchange, turns: usize) -> Option<Result<Vec<u8>, Refusal>> {
        let mut sent = Vec::new();
        (0..turns).find_map(|_| {
            if sent.is_empty() {
                exchange.prompt(&mut |byte| sent.push(byte));
            }
            let replies = self.receive(take(&mut sent));
            replies.iter().find_map(|reply| exchange.hear(&mut |byte| sent.push(byte), reply))
        })
    }

    fn ask(&mut self, ticket: u32, request: &[u8]) -> Result<Vec<u8>, Refusal> {
        self.talk(&mut Exchange::new(ticket, request), 10_000).expect("it ends")
    }
}

#[test]
fn a_request_crosses_a_noisy_line_and_is_carried_out_once() {
    for seed in 0..60 {
        let mut board = Board::new(seed, [0, 3000, 300][seed as usize % 3]);
        for ticket in 1..4 {
            let length = board.random.usize(1..10_000);
            let request = Vec::from_iter(repeat_with(|| board.random.u8(..)).take(length));
            let answer = board.ask(ticket, &request).unwrap();
            assert!(answer.iter().eq(request.iter().rev()), "seed {seed}");
            assert_eq!(board.carried_out, ticket as usize, "seed {seed}");
        }
    }
}

#[test]
fn a_clean_line_needs_no_frame_twice() {
    let (mut board, request) = (Board::new(0, 0), [7; 35_000]);
    let mut exchange = Exchange::new(1, &request);
    board.is_stuck = true;
    board.talk(&mut exchange, 12);
    assert_eq!((exchange.delivered(), board.input.available()), (request.len(), 0));
}

#[test]
fn the_wreck_of_a_frame_is_no_input() {
    let mut board = Board::new(0, 0);
    board.talk(&mut Exchange::new(1, &[7; 35_000]), 2);
    board.receive(b"the inside of a frame".into());
    assert_eq!(board.input.available(), 0);
    board.now += 3 * SECOND;
    board.receive(b"typed".into());
    assert_eq!(board.input.available(), 5);
}

#[test]
fn half_a_request_is_dropped_in_time_or_for_the_next() {
    let (mut board, request) = (Board::new(0, 0), [7; 35_000]);
    let (mut first, mut second) = (Exchange::new(1, &request), Exchange::new(2, &request));
    board.talk(&mut first, 3);
    board.now += 11 * SECOND;
    assert_eq!(board.talk(&mut first, 3), Some(Err(Refusal::Unknown)));
    assert!(!board.desk.is_receiving());

    board.talk(&mut second, 3);
    assert_eq!(board.ask(3, b"ab").unwrap(), b"ba");
    assert_eq!(board.talk(&mut second, 3), Some(Err(Refusal::Unknown)));
    assert_eq!(board.carried_out, 1);
}

#[test]
fn a_request_is_refused_if_it_is_too_large_or_another_is_in_hand() {
    let mut board = Board::new(0, 0);
    assert_eq!(board.ask(1, &[0; ROOM + 1]), Err(Refusal::NoRoom));
    board.is_stuck = true;
    assert_eq!(board.talk(&mut Exchange::new(2, b"a"), 5), None);
    assert_eq!(board.ask(3, b"b"), Err(Refusal::Busy));
}
