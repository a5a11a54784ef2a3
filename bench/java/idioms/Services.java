package idioms;

import harness.Program;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/** What the middle of a server does for each request. */
public final class Services {
    private Services() {}

    private record Order(String customer, int quantity, long cents) {}

    private static List<Order> orders(int count) {
        int[] numbers = Data.ints(count, 1000);
        List<Order> orders = new ArrayList<>();
        for (int number : numbers) {
            orders.add(new Order("customer" + number % 13, number % 7, number * 25L));
        }
        return orders;
    }

    public static Program groupOrders() {
        List<Order> orders = orders(80);
        return () -> {
            Map<String, Long> totals = orders.stream()
                    .filter(order -> order.quantity() > 1)
                    .collect(Collectors.groupingBy(Order::customer, Collectors.summingLong(Order::cents)));
            return totals.size() + totals.getOrDefault("customer3", 0L);
        };
    }

    public static Program sortByTwoKeys() {
        List<Order> orders = orders(40);
        Comparator<Order> order = Comparator.comparingInt(Order::quantity).reversed().thenComparing(Order::customer);
        return () -> {
            List<Order> sorted = new ArrayList<>(orders);
            sorted.sort(order);
            return sorted.get(7).cents();
        };
    }

    public static Program optionalSettings() {
        Map<String, String> settings = Map.of("port", " 8080", "retries", "3 ", "host", "", "timeout", "250");
        String[] keys = {"port", "retries", "host", "threads", "timeout"};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 50; i++) {
                sum += Optional.ofNullable(settings.get(keys[i % keys.length]))
                        .map(String::trim)
                        .filter(text -> !text.isEmpty())
                        .map(Integer::valueOf)
                        .orElse(1);
            }
            return sum;
        };
    }

    public static Program notifyListeners() {
        long[] seen = new long[3];
        List<IntConsumer> listeners = new CopyOnWriteArrayList<>();
        listeners.add(event -> seen[0] += event);
        listeners.add(event -> seen[1] ^= event);
        listeners.add(event -> seen[2] = Math.max(seen[2], event));
        return () -> {
            seen[0] = seen[1] = seen[2] = 0;
            for (int event = 0; event < 200; event++) {
                for (IntConsumer listener : listeners) {
                    listener.accept(event);
                }
            }
            return seen[0] + seen[1] + seen[2];
        };
    }

    public static Program requestContext() {
        ThreadLocal<ArrayDeque<String>> spans = ThreadLocal.withInitial(ArrayDeque::new);
        return () -> {
            long depths = 0;
            for (int i = 0; i < 100; i++) {
                spans.get().push("request");
                try {
                    depths += spans.get().size() + i;
                } finally {
                    spans.get().pop();
                }
            }
            return depths;
        };
    }

    public static Program readMostlyCache() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        Map<Long, String> cache = new HashMap<>();
        for (long id = 1000; id < 1064; id++) {
            cache.put(id, "user" + id);
        }
        return () -> {
            long letters = 0;
            for (long id = 990; id < 1070; id++) {
                lock.readLock().lock();
                try {
                    letters += cache.getOrDefault(id, "").length();
                } finally {
                    lock.readLock().unlock();
                }
            }
            return letters;
        };
    }

    public static Program handOver() {
        ArrayBlockingQueue<Integer> queue = new ArrayBlockingQueue<>(32);
        return () -> {
            long sum = 0;
            for (int batch = 0; batch < 3; batch++) {
                for (int i = 0; i < 20; i++) {
                    queue.offer(batch * 100 + i);
                }
                for (Integer next = queue.poll(); next != null; next = queue.poll()) {
                    sum += next;
                }
            }
            return sum;
        };
    }

    public static Program chainFutures() {
        return () -> {
            long sum = 0;
            for (int i = 0; i < 20; i++) {
                CompletableFuture<Integer> request = new CompletableFuture<>();
                CompletableFuture<Integer> reply = request.thenApply(x -> x * 3)
                        .thenCompose(x -> CompletableFuture.completedFuture(x + 7))
                        .exceptionally(failure -> -1);
                request.complete(i);
                sum += reply.join();
            }
            return sum;
        };
    }

    public static Program identifiers() {
        return () -> {
            long sum = 0;
            for (long i = 1; i <= 10; i++) {
                UUID id = new UUID(i * 0x9E3779B97F4A7C15L, i * 0xC2B2AE3D27D4EB4FL);
                sum += UUID.fromString(id.toString()).hashCode();
            }
            return sum;
        };
    }

    public static Program expiries() {
        Instant start = Instant.ofEpochSecond(1_700_000_000L);
        int[] ages = Data.ints(100, 100_000);
        return () -> {
            long expired = 0;
            for (int age : ages) {
                Instant now = start.plusMillis(age);
                Duration lived = Duration.between(start, now);
                expired += lived.compareTo(Duration.ofSeconds(45)) > 0 ? lived.toMillis() : 0;
            }
            return expired;
        };
    }

    private static final class Address {
        final String street;
        final String city;
        final int zip;

        Address(String street, String city, int zip) {
            this.street = Objects.requireNonNull(street, "street");
            this.city = Objects.requireNonNull(city, "city");
            this.zip = zip;
        }

        @Override
        public boolean equals(Object other) {
            if (other == null || getClass() != other.getClass()) {
                return false;
            }
            Address that = (Address) other;
            return zip == that.zip && Objects.equals(street, that.street) && Objects.equals(city, that.city);
        }

        @Override
        public int hashCode() {
            return Objects.hash(street, city, zip);
        }
    }

    public static Program distinctAddresses() {
        String[] streets = {"High Street", "Mill Lane", "Station Road"};
        String[] cities = {"Leeds", "York"};
        int[] zips = Data.ints(90, 8);
        return () -> {
            Map<Address, Integer> seen = new HashMap<>();
            for (int i = 0; i < zips.length; i++) {
                seen.putIfAbsent(new Address(streets[i % 3], cities[i % 2], 4000 + zips[i]), i);
            }
            return seen.size();
        };
    }
}
