use core::array::from_fn;
use core::cell::Cell;

type Link<'a, T> = Cell<Option<&'a T>>;

#[derive(Default)]
struct Message<'a> {
    next: Link<'a, Message<'a>>,
    value: Cell<i32>,
}

#[derive(Default)]
struct Mailbox<'a> {
    head: Link<'a, Message<'a>>,
    tail: Link<'a, Message<'a>>,
}

impl<'a> Mailbox<'a> {
    fn put(&self, message: &'a Message<'a>) {
        message.next.set(None);
        match self.head.get() {
            None => self.head.set(Some(message)),
            Some(_) => self.tail.get().unwrap().next.set(Some(message)),
        }
        self.tail.set(Some(message));
    }

    fn take(&self) -> Option<&'a Message<'a>> {
        self.head.get().inspect(|message| self.head.set(message.next.get()))
    }
}

#[derive(Default)]
struct Kernel<'a> {
    first: [Option<&'a Task<'a>>; 4],
    last: [Option<&'a Task<'a>>; 4],
    pool: Mailbox<'a>,
    digest: i64,
}

impl<'a> Kernel<'a> {
    fn wake(&mut self, task: &'a Task<'a>) {
        if task.queued.replace(true) {
            return;
        }
        task.next.set(None);
        let priority = task.role.priority();
        match self.first[priority] {
            None => self.first[priority] = Some(task),
            Some(_) => self.last[priority].unwrap().next.set(Some(task)),
        }
        self.last[priority] = Some(task);
    }

    fn send(&mut self, to: &'a Task<'a>, message: &'a Message<'a>) {
        to.inbox.put(message);
        self.wake(to);
    }

    fn dispatch(&mut self) -> bool {
        for priority in 0..self.first.len() {
            let Some(task) = self.first[priority] else { continue };
            self.first[priority] = task.next.get();
            task.queued.set(false);
            task.role.step(task, self);
            if task.inbox.head.get().is_some() {
                self.wake(task);
            }
            return true;
        }
        false
    }
}

struct Task<'a> {
    role: &'a dyn Role,
    inbox: Mailbox<'a>,
    next: Link<'a, Task<'a>>,
    output: Option<&'a Task<'a>>,
    queued: Cell<bool>,
    memory: Cell<i32>,
}

impl<'a> Task<'a> {
    fn new(role: &'a dyn Role, output: Option<&'a Task<'a>>) -> Self {
        let (inbox, next, queued, memory) = Default::default();
        Task { role, inbox, next, output, queued, memory }
    }
}

trait Role {
    fn priority(&self) -> usize;
    fn step<'a>(&self, task: &'a Task<'a>, kernel: &mut Kernel<'a>);
}

struct Sensor;

impl Role for Sensor {
    fn priority(&self) -> usize {
        0
    }

    fn step<'a>(&self, task: &'a Task<'a>, kernel: &mut Kernel<'a>) {
        let Some(message) = kernel.pool.take() else { return };
        task.memory.update(|memory| memory.wrapping_mul(69069).wrapping_add(1));
        message.value.set(task.memory.get() >> 20);
        kernel.send(task.output.unwrap(), message);
    }
}

/// A priority, and what becomes of a value.
struct Stage<const PRIORITY: usize, F>(F);

impl<const PRIORITY: usize, F: Fn(&Cell<i32>, i32) -> i32> Role for Stage<PRIORITY, F> {
    fn priority(&self) -> usize {
        PRIORITY
    }

    fn step<'a>(&self, task: &'a Task<'a>, kernel: &mut Kernel<'a>) {
        let message = task.inbox.take().unwrap();
        message.value.update(|value| self.0(&task.memory, value));
        kernel.send(task.output.unwrap(), message);
    }
}

fn smooth(memory: &Cell<i32>, value: i32) -> i32 {
    memory.update(|memory| memory + ((value - memory) >> 2));
    memory.get()
}

fn limit(_: &Cell<i32>, value: i32) -> i32 {
    value.clamp(-900, 900)
}

fn control(memory: &Cell<i32>, value: i32) -> i32 {
    memory.update(|memory| memory + 100 - value);
    3 * (100 - value) + memory.get() / 64
}

struct Logger;

impl Role for Logger {
    fn priority(&self) -> usize {
        3
    }

    fn step<'a>(&self, task: &'a Task<'a>, kernel: &mut Kernel<'a>) {
        let message = task.inbox.take().unwrap();
        kernel.digest = kernel.digest.wrapping_mul(33).wrapping_add(message.value.get().into());
        kernel.pool.put(message);
    }
}

fn tick<'a>(kernel: &mut Kernel<'a>, sensors: &'a [Task<'a>], now: i32) {
    for (period, sensor) in (2..).zip(sensors) {
        if now % period == 0 {
            kernel.wake(sensor);
        }
    }
    for _ in 0..9 {
        if !kernel.dispatch() {
            break;
        }
        kernel.digest = kernel.digest.wrapping_add(1);
    }
}

pub fn round(seed: i32) -> i64 {
    let messages: [Message; 12] = Default::default();
    let logger = Task::new(&Logger, None);
    let controller = Task::new(&Stage::<1, _>(control), Some(&logger));
    let limiters: [_; 3] = from_fn(|_| Task::new(&Stage::<2, _>(limit), Some(&controller)));
    let output = |i: usize| if i.is_multiple_of(2) { &controller } else { &limiters[i / 2] };
    let filters: [_; 6] = from_fn(|i| Task::new(&Stage::<2, _>(smooth), Some(output(i))));
    let sensors = filters.each_ref().map(|filter| Task::new(&Sensor, Some(filter)));
    (seed..).zip(&sensors).for_each(|(memory, sensor)| sensor.memory.set(memory));

    let mut kernel = Kernel::default();
    messages.iter().for_each(|message| kernel.pool.put(message));
    (0..5000).for_each(|now| tick(&mut kernel, &sensors, now));
    kernel.digest
}
