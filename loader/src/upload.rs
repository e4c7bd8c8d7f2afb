//! The host's side of the [`protocol`](crate::protocol): patience, retries and pacing.

use crate::Manifest;
use crate::protocol::{Answer, Description, MAX_DATA_BYTES, PAGE_BYTES, Refusal, Request};
use ibrik_console::host::{Event, Receiver};
use ibrik_console::loader::request_reset;

/// Several knocks fit in the loader's [`WINDOW_MS`](crate::resident::WINDOW_MS).
const KNOCK_MS: u64 = 40;

/// How long an answer may take beyond its time on the wire, and how often a request is repeated.
const ANSWER_MS: u64 = 1000;
const ATTEMPTS: u32 = 15;

/// How long one step of storing may take. After that the request is repeated, which keeps the loader
/// from losing its patience if it is the answer that was lost.
const STEP_MS: u64 = crate::resident::PATIENCE_MS / 2;

/// How many bursts in a row may be lost whole.
const MAX_LOST_BURSTS: u32 = 30;
const MAX_BURST_FRAMES: usize = PAGE_BYTES.div_ceil(MAX_DATA_BYTES);

/// How many pages one request offers for reuse.
const OFFERED_PAGES: usize = 8;

/// A serial port, and a clock to listen by.
pub trait Port {
    type Error;

    fn send(&mut self, bytes: &[u8]) -> Result<(), Self::Error>;

    /// Gives nothing if no byte comes within about that time.
    fn receive(&mut self, milliseconds: u64) -> Result<Option<u8>, Self::Error>;

    fn milliseconds(&mut self) -> u64;

    fn baud(&self) -> u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<E> {
    Port(E),
    /// The loader has stopped answering.
    Silent,
    /// It answers, but no data gets through.
    Noisy,
    Refused(Refusal),
}

/// It reads no byte beyond the last answer, so what a firmware then says is left in the port.
pub struct Session<'a, P> {
    port: &'a mut P,
    receiver: Receiver,
    ticket: u8,
    /// How many bytes have been sent since the last answer, and may still be on their way.
    in_flight: u64,
    /// How many requests and bursts had to be sent again.
    pub retries: u32,
    /// Whether any byte at all has come.
    pub has_heard: bool,
}

enum Heard {
    Answer(Answer),
    Greeting,
}

impl<'a, P: Port> Session<'a, P> {
    pub fn new(port: &'a mut P) -> Self {
        let receiver = Receiver::new();
        Session { port, receiver, ticket: 0, in_flight: 0, retries: 0, has_heard: false }
    }

    /// Asks a running firmware to reset, and the loader to stay, until it does or time is up.
    pub fn knock(&mut self, milliseconds: u64) -> Result<Option<Description>, Error<P::Error>> {
        let deadline = self.port.milliseconds().saturating_add(milliseconds);
        while self.port.milliseconds() < deadline {
            self.put(|mut wire| request_reset(&mut wire))?;
            self.put(|mut wire| Request::Describe.send(&mut wire, 0))?;
            let next = self.due(KNOCK_MS);
            while let Some(heard) = self.listen(next)? {
                if let Heard::Answer(Answer::Description(description)) = heard {
                    return Ok(Some(description));
                }
            }
        }
        Ok(None)
    }

    /// Puts `firmware` in the board's RAM. `report` is told how many bytes are there. Pages that a
    /// slot has already, like those of the kernel, do not cross the line.
    pub fn send(
        &mut self,
        manifest: &Manifest,
        firmware: &[u8],
        mut report: impl FnMut(usize),
    ) -> Result<(), Error<P::Error>> {
        self.ask(Request::Begin(*manifest), |_| ())?;
        // No burst may last longer than a second, or the bar would stand still.
        let most = (self.port.baud() as usize / 10 / MAX_DATA_BYTES).clamp(1, MAX_BURST_FRAMES);
        let (mut done, mut frames, mut lost_bursts) = (0, most, 0);
        while done < firmware.len() {
            if done.is_multiple_of(PAGE_BYTES) {
                done = self.reuse(firmware, done)?;
            }
            // Where whole frames do not get through, short ones may.
            let frame_bytes = MAX_DATA_BYTES >> (lost_bursts / 3).min(4);
            let end = firmware
                .len()
                .min(done + frames * frame_bytes)
                .min((done + 1).next_multiple_of(PAGE_BYTES));
            for (offset, bytes) in
                (done as u32..).step_by(frame_bytes).zip(firmware[done..end].chunks(frame_bytes))
            {
                self.put(|mut wire| Request::Data { offset, bytes }.send(&mut wire, 0))?;
            }
            let received = match self.ask(Request::CountReceived, |_| ())? {
                Answer::Received(bytes) => end.min(bytes as usize),
                _ => done,
            };
            self.retries += u32::from(received < end);
            frames = if received == end { most.min(frames + 1) } else { frames.div_ceil(2) };
            lost_bursts = if received > done || received == end { 0 } else { lost_bursts + 1 };
            if lost_bursts == MAX_LOST_BURSTS {
                return Err(Error::Noisy);
            }
            done = received;
            report(done);
        }
        Ok(())
    }

    /// Gives where the next page starts that has to be sent.
    fn reuse(&mut self, firmware: &[u8], mut done: usize) -> Result<usize, Error<P::Error>> {
        loop {
            let (pages, _) = firmware[done..].as_chunks::<PAGE_BYTES>();
            let checksums: [_; OFFERED_PAGES] = core::array::from_fn(|index| {
                pages.get(index).map_or(0, |page| crc32fast::hash(page)).to_le_bytes()
            });
            let checksums = &checksums[..pages.len().min(OFFERED_PAGES)];
            let end = done + checksums.len() * PAGE_BYTES;
            if let Answer::Received(bytes) =
                self.ask(Request::Reuse { offset: done as u32, checksums }, |_| ())?
            {
                done = end.min(bytes as usize);
            }
            if done < end || checksums.is_empty() {
                return Ok(done);
            }
        }
    }

    /// Has the upload written to a slot, and gives its index. `report` is told thousandths.
    pub fn store(&mut self, report: impl FnMut(u32)) -> Result<u32, Error<P::Error>> {
        match self.ask(Request::Store, report)? {
            Answer::Stored(slot) => Ok(slot),
            _ => Err(Error::Refused(Refusal::Other)),
        }
    }

    /// Starts the upload where it is.
    pub fn run(&mut self) -> Result<(), Error<P::Error>> {
        self.ask(Request::Run, |_| ()).map(drop)
    }

    /// Lets the loader go on as after a reset.
    pub fn boot(&mut self) -> Result<(), Error<P::Error>> {
        self.ask(Request::Boot, |_| ()).map(drop)
    }

    /// The same, for when the line may be dead: it asks only once. It does listen, or the next session
    /// would take late answers to this one's knocks for a loader that is still there.
    pub fn abandon(&mut self) {
        let _ = self.ask_up_to(1, Request::Boot, |_| ());
    }

    fn ask(
        &mut self,
        request: Request,
        report: impl FnMut(u32),
    ) -> Result<Answer, Error<P::Error>> {
        self.ask_up_to(ATTEMPTS, request, report)
    }

    fn ask_up_to(
        &mut self,
        attempts: u32,
        request: Request,
        mut report: impl FnMut(u32),
    ) -> Result<Answer, Error<P::Error>> {
        // Knocks have ticket zero, and many answers to them may still come.
        self.ticket = self.ticket.checked_add(1).unwrap_or(1);
        let ticket = self.ticket;
        for _ in 0..attempts {
            self.put(|mut wire| request.send(&mut wire, ticket))?;
            let mut deadline = self.due(ANSWER_MS);
            while let Some(heard) = self.listen(deadline)? {
                match heard {
                    Heard::Answer(Answer::Progress(share)) => report(share),
                    Heard::Answer(Answer::Refused(why)) => return Err(Error::Refused(why)),
                    Heard::Answer(answer) => return Ok(answer),
                    // The answer was lost, but the firmware has started.
                    Heard::Greeting if matches!(request, Request::Run | Request::Boot) => {
                        return Ok(Answer::Done);
                    }
                    Heard::Greeting => return Err(Error::Silent),
                }
                deadline = self.due(STEP_MS);
            }
            self.retries += 1;
        }
        Err(Error::Silent)
    }

    /// When the answer to all that was sent has to be here.
    fn due(&mut self, allowance_ms: u64) -> u64 {
        let bits = 10 * core::mem::take(&mut self.in_flight);
        self.port.milliseconds() + allowance_ms + bits * 1000 / u64::from(self.port.baud())
    }

    fn put(&mut self, encode: impl FnOnce(&mut dyn FnMut(u8))) -> Result<(), Error<P::Error>> {
        // Every byte of a frame may be escaped.
        let (mut frame, mut length) = ([0; 2 * ibrik_console::loader::MAX_PAYLOAD + 16], 0);
        encode(&mut |byte| {
            frame[length] = byte;
            length += 1;
        });
        self.in_flight += length as u64;
        self.port.send(&frame[..length]).map_err(Error::Port)
    }

    fn listen(&mut self, deadline: u64) -> Result<Option<Heard>, Error<P::Error>> {
        let mut heard = None;
        while heard.is_none()
            && let Some(left @ 1..) = deadline.checked_sub(self.port.milliseconds())
        {
            let Some(byte) = self.port.receive(left).map_err(Error::Port)? else { continue };
            self.has_heard = true;
            self.receiver.receive(&[byte], |event| match event {
                Event::LoaderAnswer(payload) => {
                    let own = Answer::parse(payload).filter(|it| it.0 == self.ticket);
                    heard = own.map(|(_, answer)| Heard::Answer(answer));
                }
                Event::Greeting { .. } => heard = Some(Heard::Greeting),
                _ => {}
            });
        }
        Ok(heard)
    }

    /// The receiver, which is in the middle of the last answer's trailer.
    pub fn into_receiver(self) -> Receiver {
        self.receiver
    }
}
