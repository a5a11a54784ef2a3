package idioms;

import harness.Program;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The objects of an application, and the patterns that join them. */
public final class Models {
    private Models() {}

    private record Request(String path, int timeout, boolean retries, List<String> headers) {}

    private static final class RequestBuilder {
        private String path = "/";
        private int timeout = 30;
        private boolean retries;
        private final List<String> headers = new ArrayList<>();

        RequestBuilder path(String path) {
            this.path = path;
            return this;
        }

        RequestBuilder timeout(int timeout) {
            this.timeout = timeout;
            this.retries = timeout < 10;
            return this;
        }

        RequestBuilder header(String header) {
            headers.add(header);
            return this;
        }

        Request build() {
            return new Request(path, timeout, retries, List.copyOf(headers));
        }
    }

    public static Program builders() {
        Request[] sent = new Request[8];
        return () -> {
            for (int i = 0; i < 40; i++) {
                sent[i % 8] = new RequestBuilder().path("/orders").timeout(i).header("accept").header("host").build();
            }
            return sent[3].timeout() + sent[3].headers().size();
        };
    }

    private enum Phase {
        IDLE {
            @Override
            Phase after(int event) {
                return event == 0 ? OPEN : this;
            }
        },
        OPEN {
            @Override
            Phase after(int event) {
                return event == 1 ? CLOSING : event == 2 ? IDLE : this;
            }
        },
        CLOSING {
            @Override
            Phase after(int event) {
                return event > 1 ? IDLE : this;
            }
        };

        abstract Phase after(int event);
    }

    public static Program stateMachine() {
        int[] events = Data.ints(500, 4);
        Set<Phase> busy = EnumSet.of(Phase.OPEN, Phase.CLOSING);
        return () -> {
            Phase phase = Phase.IDLE;
            int busyFor = 0;
            for (int event : events) {
                phase = phase.after(event);
                busyFor += busy.contains(phase) ? 1 : 0;
            }
            return busyFor;
        };
    }

    private record Folder(long ownBytes, List<Folder> children) {
        static Folder ofDepth(int depth) {
            return new Folder(depth * 7L, IntStream.range(0, depth).mapToObj(Folder::ofDepth).toList());
        }

        long totalBytes() {
            return ownBytes + children.stream().mapToLong(Folder::totalBytes).sum();
        }

        Folder copy(Map<Folder, Folder> copies) {
            Folder copy = copies.get(this);
            if (copy == null) {
                copy = new Folder(ownBytes, new ArrayList<>());
                copies.put(this, copy);
                for (Folder child : children) {
                    copy.children.add(child.copy(copies));
                }
            }
            return copy;
        }
    }

    public static Program folderSizes() {
        Folder root = Folder.ofDepth(5);
        return root::totalBytes;
    }

    public static Program deepCopy() {
        Folder root = Folder.ofDepth(5);
        return () -> root.copy(new IdentityHashMap<>()).children().size();
    }

    private static final class Lazy<T> {
        private final Supplier<T> supplier;
        private volatile T value;

        Lazy(Supplier<T> supplier) {
            this.supplier = supplier;
        }

        T get() {
            T result = value;
            if (result == null) {
                synchronized (this) {
                    if (value == null) {
                        value = supplier.get();
                    }
                    result = value;
                }
            }
            return result;
        }
    }

    public static Program lazyValues() {
        return () -> {
            List<Lazy<int[]>> values = new ArrayList<>();
            for (int i = 1; i <= 10; i++) {
                int length = i;
                values.add(new Lazy<>(() -> new int[length]));
            }
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                sum += values.get(i % 10).get().length;
            }
            return sum;
        };
    }

    public static Program pruneWhileIterating() {
        int[] deadlines = Data.ints(100, 1000);
        return () -> {
            List<Integer> pending = new LinkedList<>();
            for (int deadline : deadlines) {
                pending.add(deadline);
            }
            for (Iterator<Integer> each = pending.iterator(); each.hasNext(); ) {
                if (each.next() < 400) {
                    each.remove();
                }
            }
            return pending.size() + Collections.max(pending);
        };
    }

    public static Program commonTags() {
        List<String> words = List.of(Data.words(60));
        return () -> {
            Set<String> common = new HashSet<>(words.subList(0, 35));
            common.retainAll(new HashSet<>(words.subList(20, 60)));
            return new TreeSet<>(common).first().length() + common.size();
        };
    }

    public static Program shuffleDeck() {
        List<Integer> deck = IntStream.range(0, 52).boxed().toList();
        return () -> {
            List<Integer> shuffled = new ArrayList<>(deck);
            Collections.shuffle(shuffled, new Random(7));
            Collections.rotate(shuffled, 13);
            return shuffled.indexOf(51) * 100 + shuffled.get(0);
        };
    }

    private record Fraction(long above, long below) {
        Fraction {
            long divisor = above;
            for (long rest = below; rest != 0; ) {
                long next = divisor % rest;
                divisor = rest;
                rest = next;
            }
            above /= divisor;
            below /= divisor;
        }

        Fraction plus(Fraction other) {
            long sum = Math.addExact(Math.multiplyExact(above, other.below), Math.multiplyExact(other.above, below));
            return new Fraction(sum, Math.multiplyExact(below, other.below));
        }
    }

    public static Program harmonicSum() {
        return () -> {
            Fraction sum = new Fraction(0, 1);
            for (int i = 1; i <= 30; i++) {
                sum = sum.plus(new Fraction(1, i));
            }
            return sum.above() % 1_000_003;
        };
    }

    public static Program factorial() {
        return () -> {
            BigInteger product = BigInteger.ONE;
            for (int i = 2; i <= 60; i++) {
                product = product.multiply(BigInteger.valueOf(i));
            }
            return product.bitCount();
        };
    }
}
