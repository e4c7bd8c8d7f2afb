import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;

/** A thread-safe service on one thread: monitors, locks, concurrent collections and exceptions. */
public class Main {
    static class Refused extends Exception {
        Refused(String reason) {
            super(reason);
        }
    }

    static class Account {
        private long balance = 1000;

        synchronized void deposit(long amount) {
            balance += amount;
        }

        synchronized void withdraw(long amount) throws Refused {
            if (amount > balance) throw new Refused("short by " + (amount - balance));
            balance -= amount;
        }

        synchronized long balance() {
            return balance;
        }
    }

    record Transfer(int from, int to, long amount) {}

    static class Ledger {
        final Map<Integer, Account> accounts = new ConcurrentHashMap<>();
        final List<Consumer<Transfer>> listeners = new CopyOnWriteArrayList<>();
        final ReadWriteLock audit = new ReentrantReadWriteLock();

        void apply(Transfer transfer) throws Refused {
            audit.readLock().lock();
            try {
                Account from = Optional.ofNullable(accounts.get(transfer.from()))
                        .orElseThrow(() -> new Refused("no such account"));
                from.withdraw(transfer.amount());
                accounts.computeIfAbsent(transfer.to(), number -> new Account()).deposit(transfer.amount());
            } finally {
                audit.readLock().unlock();
            }
            for (Consumer<Transfer> listener : listeners) listener.accept(transfer);
        }

        long total() {
            audit.writeLock().lock();
            try {
                long total = 0;
                for (Account account : accounts.values()) total += account.balance();
                return total;
            } finally {
                audit.writeLock().unlock();
            }
        }
    }

    long round(int seed) {
        state = seed;
        Ledger ledger = new Ledger();
        for (int number = 0; number < 195; number++) ledger.accounts.put(number, new Account());
        AtomicLong turnover = new AtomicLong();
        StringBuffer large = new StringBuffer();
        ledger.listeners.add(transfer -> turnover.addAndGet(transfer.amount()));
        ledger.listeners.add(transfer -> {
            if (transfer.amount() > 300) large.append(transfer.to()).append(',');
        });
        BlockingQueue<Transfer> queue = new ArrayBlockingQueue<>(64);
        long sum = 0;
        for (int batch = 0; batch < 40; batch++) {
            while (queue.offer(new Transfer(next(200), next(200), 1 + next(350)))) sum++;
            for (Transfer transfer; (transfer = queue.poll()) != null; ) {
                try {
                    ledger.apply(transfer);
                } catch (Refused refused) {
                    sum = sum * 31 + refused.getMessage().length();
                }
            }
            if (batch % 4 == 0) sum = sum * 31 + ledger.total();
        }
        return (sum * 31 + turnover.get()) * 31 + large.toString().hashCode();
    }

    int state = seed;

    /** A pseudo-random number from 0 up to, but not including, the bound. */
    int next(int bound) {
        state = state * 1664525 + 1013904223;
        return (state >>> 8) % bound;
    }

    /** Volatile, so that no compiler can work a round out in advance. */
    static volatile int seed = 0x1b21c;

    /** Main [warmups] [rounds]: prints the checksum and the median time of one round. */
    public static void main(String[] args) {
        int warmups = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        long[] times = new long[args.length > 1 ? Integer.parseInt(args[1]) : 5];
        Main bench = new Main();
        long checksum = 0;
        for (int i = -warmups; i < times.length; i++) {
            long start = System.nanoTime();
            long result = bench.round(seed);
            times[Math.max(i, 0)] = System.nanoTime() - start;
            if (i > -warmups && result != checksum) throw new AssertionError("rounds disagree");
            checksum = result;
        }
        Arrays.sort(times);
        long median = times[times.length / 2];
        System.out.println("Bank checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
