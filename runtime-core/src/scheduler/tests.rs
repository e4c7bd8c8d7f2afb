use super::*;
use crate::testing::Random;

pub fn add(scheduler: &mut Scheduler, priority: u8) -> Slot {
    scheduler.add(Address::NULL, Span::default(), Address::NULL, priority).unwrap()
}

/// Has every kicked core schedule, as the kernel would.
pub fn settle(scheduler: &mut Scheduler, now: u64) {
    while let kicks @ 1.. = scheduler.take_kicks() {
        for core in (0..MAX_CORES).filter(|core| kicks >> core & 1 != 0) {
            if scheduler.exclusive != Some(core) {
                scheduler.schedule(core, false, || now);
            }
        }
    }
}

fn ring(scheduler: &mut Scheduler, core: usize) -> Option<Slot> {
    let now = scheduler.alarm(core);
    let is_over = scheduler.tick(core, now);
    scheduler.schedule(core, is_over, || now)
}

#[test]
fn equals_take_turns_and_a_lone_thread_needs_no_timer() {
    let mut scheduler = Scheduler::default();
    let (first, _lower) = (add(&mut scheduler, 5), add(&mut scheduler, 4));
    settle(&mut scheduler, 0);
    assert_eq!((scheduler.running(0), scheduler.alarm(0)), (Some(first), NEVER));

    let (second, third) = (add(&mut scheduler, 5), add(&mut scheduler, 5));
    settle(&mut scheduler, 0);
    assert_eq!(scheduler.alarm(0), TIME_SLICE_NS);
    assert_eq!([(); 4].map(|()| ring(&mut scheduler, 0).unwrap()), [second, third, first, second]);
}

#[test]
fn a_sleeper_of_higher_priority_preempts_and_the_preempted_keeps_its_turn() {
    let mut scheduler = Scheduler::default();
    let [urgent, first, _second] = [9, 5, 5].map(|priority| add(&mut scheduler, priority));
    settle(&mut scheduler, 0);
    scheduler.block(urgent, Blocker::Sleep, 100);
    assert_eq!(scheduler.schedule(0, false, || 0), Some(first));
    assert_eq!((scheduler.alarm(0), ring(&mut scheduler, 0)), (100, Some(urgent)));
    scheduler.end(urgent);
    assert_eq!(scheduler.schedule(0, false, || 100), Some(first));
}

#[test]
fn a_permit_or_an_interrupt_that_comes_early_is_kept_once() {
    let mut scheduler = Scheduler::default();
    let thread = add(&mut scheduler, 5);
    settle(&mut scheduler, 0);
    let id = scheduler[thread].id;
    (0..2).for_each(|_| scheduler.unpark(id));
    scheduler.interrupt(id);
    let states = [Blocker::Sleep, Blocker::Park, Blocker::Park].map(|blocker| {
        scheduler.block(thread, blocker, NEVER);
        scheduler[thread].state
    });
    assert_eq!(states, [State::Running, State::Running, State::Blocked(Blocker::Park)]);
}

#[test]
fn the_id_of_an_ended_thread_does_not_name_its_successor() {
    let mut scheduler = Scheduler::default();
    let old = add(&mut scheduler, 5);
    let id = scheduler[old].id;
    settle(&mut scheduler, 0);
    scheduler.end(old);
    scheduler.schedule(0, false, || 0);
    assert_eq!(add(&mut scheduler, 5), old);
    assert_eq!([id, ThreadId(0)].map(|id| scheduler.find(id)), [None, None]);
}

#[test]
fn the_most_urgent_threads_run_whatever_happens() {
    let (mut scheduler, mut random) = (Scheduler::default(), Random(3));
    (1..4).for_each(|_| _ = scheduler.add_core());
    let threads: Vec<_> = (0..9).map(|_| add(&mut scheduler, 5)).collect();
    for now in 0..20_000 {
        // Several things may happen before a kicked core gets round to it.
        for _ in 0..=random.below(3) {
            let (core, any) = (random.below(4) as usize, threads[random.below(9) as usize]);
            match (random.below(6), scheduler.running(core)) {
                (0, Some(thread)) => {
                    scheduler.block(thread, Blocker::Park, NEVER);
                    scheduler.schedule(core, false, || now);
                }
                (1, _) => _ = scheduler.schedule(core, true, || now),
                (2, _) => scheduler.set_priority(any, 4 + random.below(3) as u8),
                (3, _) if scheduler.alarm(core) != NEVER => _ = ring(&mut scheduler, core),
                (4, _) if random.below(20) == 0 => {
                    scheduler.stop_world(core);
                    settle(&mut scheduler, now);
                    assert!(scheduler.is_alone(core));
                    scheduler.start_world();
                }
                (5, _) => scheduler.unpark(scheduler[any].id),
                _ => {}
            }
        }
        settle(&mut scheduler, now);
        let (cores, best) = (&scheduler.cores[..4], scheduler.best_ready());
        assert!(cores.iter().all(|core| core.priority >= best), "at step {now}");
        let mut equals = cores.iter().filter(|core| best != 0 && core.priority == best).peekable();
        assert!(
            equals.peek().is_none() || equals.any(|core| core.slice_end != NEVER),
            "at step {now}"
        );
        let running = scheduler.threads().filter(|(_, thread)| thread.state == State::Running);
        assert_eq!(running.count(), cores.iter().filter_map(|core| core.running).count());
    }
}

#[test]
fn every_sleeper_wakes_at_its_deadline_unless_it_is_woken_before() {
    let (mut scheduler, mut random) = (Scheduler::default(), Random(4));
    (1..3).for_each(|_| _ = scheduler.add_core());
    let mut deadlines: Vec<_> = (0..40).map(|_| (add(&mut scheduler, 5), NEVER)).collect();
    for now in 0..20_000 {
        for core in 0..3 {
            if scheduler.alarm(core) <= now {
                scheduler.tick(core, now);
            }
        }
        settle(&mut scheduler, now);
        for &(thread, deadline) in &deadlines {
            let is_asleep = matches!(scheduler[thread].state, State::Blocked(_));
            assert_eq!(is_asleep, (now + 1..NEVER).contains(&deadline), "at step {now}");
        }
        let (core, any) = (random.below(3) as usize, &mut deadlines[random.below(40) as usize]);
        if random.below(4) == 0 && (now + 1..NEVER).contains(&any.1) {
            scheduler.unpark(scheduler[any.0].id);
            any.1 = NEVER;
        } else if let Some(thread) = scheduler.running(core) {
            let deadline = now + 1 + u64::from(random.below(80));
            deadlines[thread.index()].1 = deadline;
            scheduler.block(thread, Blocker::Park, deadline);
            scheduler.schedule(core, false, || now);
        }
    }
}
