package idioms;

import harness.Program;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** The collections, as people use them. */
public final class Containers {
    private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

    private Containers() {}

    public static Program countWords() {
        String[] words = Data.words(20);
        int[] picks = Data.ints(100, 20);
        return () -> {
            Map<String, Integer> counts = new HashMap<>();
            for (int pick : picks) {
                counts.merge(words[pick], 1, Integer::sum);
            }
            return counts.get(words[picks[0]]);
        };
    }

    public static Program recentlyUsed() {
        int[] keys = Data.ints(60, 24);
        return () -> {
            Map<Integer, Integer> cache = new LinkedHashMap<>(32, 0.75f, true) {
                @Override
                protected boolean removeEldestEntry(Map.Entry<Integer, Integer> eldest) {
                    return size() > 12;
                }
            };
            long sum = 0;
            for (int key : keys) {
                sum += cache.computeIfAbsent(key, it -> it * 3);
            }
            return sum;
        };
    }

    public static Program smallestFew() {
        int[] values = Data.ints(100, 100000);
        return () -> {
            PriorityQueue<Integer> heap = new PriorityQueue<>(Comparator.reverseOrder());
            for (int value : values) {
                heap.add(value);
                if (heap.size() > 8) {
                    heap.poll();
                }
            }
            return heap.peek();
        };
    }

    public static Program rangeLookup() {
        TreeMap<Integer, String> bands = new TreeMap<>();
        String[] names = Data.words(40);
        for (int i = 0; i < names.length; i++) {
            bands.put(25 * i, names[i]);
        }
        int[] probes = Data.ints(80, 1000);
        return () -> {
            long sum = 0;
            for (int probe : probes) {
                sum += bands.floorEntry(probe).getValue().length();
            }
            return sum;
        };
    }

    public static Program slidingMaximum() {
        int[] values = Data.ints(120, 1000);
        return () -> {
            ArrayDeque<Integer> window = new ArrayDeque<>();
            long sum = 0;
            for (int i = 0; i < values.length; i++) {
                while (!window.isEmpty() && values[window.peekLast()] <= values[i]) {
                    window.pollLast();
                }
                window.addLast(i);
                if (window.peekFirst() <= i - 8) {
                    window.pollFirst();
                }
                sum += values[window.peekFirst()];
            }
            return sum;
        };
    }

    public static Program sortByLength() {
        List<String> words = List.of(Data.words(30));
        Comparator<String> order = Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
        return () -> {
            List<String> sorted = new ArrayList<>(words);
            sorted.sort(order);
            sorted.removeIf(word -> word.length() == 4);
            return sorted.size() + sorted.get(3).charAt(0);
        };
    }

    public static Program setBits() {
        int[] members = Data.ints(150, 2000);
        return () -> {
            BitSet set = new BitSet();
            for (int member : members) {
                set.set(member);
            }
            long sum = set.cardinality();
            for (int bit = set.nextSetBit(0); bit >= 0; bit = set.nextSetBit(bit + 1)) {
                sum += bit;
            }
            return sum;
        };
    }

    public static Program tallyByEnum() {
        TimeUnit[] units = TimeUnit.values();
        int[] picks = Data.ints(100, units.length);
        return () -> {
            Map<TimeUnit, Long> totals = new EnumMap<>(TimeUnit.class);
            for (int pick : picks) {
                totals.put(units[pick], totals.getOrDefault(units[pick], 0L) + pick);
            }
            long sum = 0;
            for (Map.Entry<TimeUnit, Long> entry : totals.entrySet()) {
                sum += entry.getKey().toMillis(entry.getValue());
            }
            return sum;
        };
    }

    public static Program sharedCounters() {
        String[] names = Data.words(10);
        Map<String, LongAdder> counters = new ConcurrentHashMap<>();
        return () -> {
            for (int i = 0; i < 80; i++) {
                counters.computeIfAbsent(names[i % 10], name -> new LongAdder()).increment();
                DEPTH.get()[0]++;
            }
            return counters.size();
        };
    }

    public static Program varargsHash() {
        String[] words = Data.words(100);
        return () -> {
            long sum = 0;
            for (int i = 0; i < words.length; i++) {
                sum += Objects.hash(words[i], i, i % 2 == 0);
            }
            return sum;
        };
    }

    public static Program primitiveStream() {
        int[] values = Data.ints(400, 1000);
        return () -> IntStream.range(0, values.length).filter(i -> values[i] % 3 == 0).mapToLong(i -> i).sum()
                + Arrays.stream(values).max().orElse(0);
    }

    public static Program growList() {
        Integer[] boxes = IntStream.range(0, 200).boxed().toArray(Integer[]::new);
        return () -> {
            List<Integer> list = new ArrayList<>();
            for (Integer box : boxes) {
                list.add(box);
            }
            long sum = 0;
            for (int i = 0; i < list.size(); i++) {
                sum += list.get(i);
            }
            return sum + list.indexOf(boxes[150]);
        };
    }

    public static Program freshGrid() {
        int[] sizes = {6, 9};
        return () -> {
            int[][] grid = new int[sizes[0]][sizes[1]];
            for (int[] row : grid) {
                Arrays.fill(row, -1);
            }
            boolean[][] seen = new boolean[3][3];
            seen[1][1] = true;
            return Arrays.deepHashCode(grid) + Arrays.deepHashCode(seen);
        };
    }
}
