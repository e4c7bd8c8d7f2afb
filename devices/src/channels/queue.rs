//! A queue of fixed size, so that an interrupt handler can fill it.

pub(super) struct Queue<T, const SIZE: usize> {
    items: [T; SIZE],
    first: usize,
    length: usize,
}

impl<T: Copy, const SIZE: usize> Queue<T, SIZE> {
    pub fn new(filler: T) -> Self {
        Queue { items: [filler; SIZE], first: 0, length: 0 }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn room(&self) -> usize {
        SIZE - self.length
    }

    /// Says whether there was room.
    pub fn push(&mut self, item: T) -> bool {
        let has_room = self.room() != 0;
        if has_room {
            self.items[(self.first + self.length) % SIZE] = item;
            self.length += 1;
        }
        has_room
    }

    pub fn peek(&self) -> Option<T> {
        (self.length != 0).then(|| self.items[self.first % SIZE])
    }

    pub fn pop(&mut self) -> Option<T> {
        let item = self.peek()?;
        (self.first, self.length) = ((self.first + 1) % SIZE, self.length - 1);
        Some(item)
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }
}
