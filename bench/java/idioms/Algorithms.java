package idioms;

import harness.Program;
import java.util.Arrays;

/** The textbook's algorithms, as people write them from memory. */
public final class Algorithms {
    private Algorithms() {}

    public static Program editDistance() {
        String a = "the quick brown fox jumps over a dog";
        String b = "a quack brawn fax jumped over the log";
        return () -> {
            int[][] cost = new int[a.length() + 1][b.length() + 1];
            for (int i = 0; i <= a.length(); i++) {
                for (int j = 0; j <= b.length(); j++) {
                    if (i == 0 || j == 0) {
                        cost[i][j] = i + j;
                    } else {
                        int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                        cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                    }
                }
            }
            return cost[a.length()][b.length()];
        };
    }

    public static Program knapsack() {
        int[] weights = Data.ints(12, 40);
        return () -> {
            int[] best = new int[201];
            for (int weight : weights) {
                for (int room = 200; room > weight; room--) {
                    best[room] = Math.max(best[room], best[room - weight - 1] + weight * 3 % 17);
                }
            }
            return best[200];
        };
    }

    public static Program unionFind() {
        int[] ends = Data.ints(600, 400);
        int[] parent = new int[400];
        return () -> {
            Arrays.setAll(parent, i -> i);
            int components = parent.length;
            for (int i = 0; i < ends.length; i += 2) {
                int a = root(parent, ends[i]);
                int b = root(parent, ends[i + 1]);
                if (a != b) {
                    parent[a] = b;
                    components--;
                }
            }
            return components;
        };
    }

    private static int root(int[] parent, int node) {
        return parent[node] == node ? node : (parent[node] = root(parent, parent[node]));
    }

    public static Program floodFill() {
        int side = 24;
        int[] walls = Data.ints(side * side, 5);
        int[][] steps = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
        return () -> {
            boolean[][] seen = new boolean[side][side];
            int[] queue = new int[side * side + 1];
            int head = 0;
            int tail = 0;
            queue[tail++] = side * side / 2 + 5;
            while (head < tail) {
                int cell = queue[head++];
                for (int[] step : steps) {
                    int row = cell / side + step[0];
                    int column = cell % side + step[1];
                    if (row < 0 || column < 0 || row >= side || column >= side) {
                        continue;
                    }
                    if (!seen[row][column] && walls[row * side + column] != 0) {
                        seen[row][column] = true;
                        queue[tail++] = row * side + column;
                    }
                }
            }
            return tail;
        };
    }

    public static Program mergeRuns() {
        long[] left = Arrays.stream(Data.ints(500, 100_000)).asLongStream().sorted().toArray();
        long[] right = Arrays.stream(Data.ints(700, 90_000)).asLongStream().sorted().toArray();
        return () -> {
            long[] merged = new long[left.length + right.length];
            int i = 0;
            int j = 0;
            int k = 0;
            while (i < left.length && j < right.length) {
                merged[k++] = left[i] <= right[j] ? left[i++] : right[j++];
            }
            while (i < left.length) {
                merged[k++] = left[i++];
            }
            while (j < right.length) {
                merged[k++] = right[j++];
            }
            return merged[600];
        };
    }

    private static final class Trie {
        final Trie[] next = new Trie[26];
        boolean isWord;
    }

    public static Program prefixTree() {
        String[] words = "sea seaway season seat set settle node nodes noise note graph grape gravel grab".split(" ");
        return () -> {
            Trie root = new Trie();
            int prefixes = 0;
            for (String word : words) {
                Trie node = root;
                for (char letter : word.toCharArray()) {
                    if (node.next[letter - 'a'] == null) {
                        node.next[letter - 'a'] = new Trie();
                    }
                    node = node.next[letter - 'a'];
                    prefixes += node.isWord ? 1 : 0;
                }
                node.isWord = true;
            }
            return prefixes;
        };
    }

    public static Program runLengths() {
        int[] noise = Data.ints(2000, 9);
        byte[] pixels = new byte[noise.length];
        for (int i = 1; i < pixels.length; i++) {
            pixels[i] = noise[i] == 0 ? (byte) i : pixels[i - 1];
        }
        byte[] packed = new byte[2 * pixels.length];
        return () -> {
            int length = 0;
            for (int i = 0; i < pixels.length; ) {
                int run = 1;
                while (i + run < pixels.length && run < 127 && pixels[i + run] == pixels[i]) {
                    run++;
                }
                packed[length++] = (byte) run;
                packed[length++] = pixels[i];
                i += run;
            }
            return length;
        };
    }

    public static Program permutations() {
        return () -> permute(new int[] {1, 2, 3, 4, 5, 6}, 0);
    }

    private static long permute(int[] items, int fixed) {
        if (fixed == items.length) {
            return items[0] < items[items.length - 1] ? items[1] : 0;
        }
        long sum = 0;
        for (int i = fixed; i < items.length; i++) {
            swap(items, fixed, i);
            sum += permute(items, fixed + 1);
            swap(items, fixed, i);
        }
        return sum;
    }

    private static void swap(int[] items, int a, int b) {
        int kept = items[a];
        items[a] = items[b];
        items[b] = kept;
    }

    public static Program checkDigits() {
        int[] numbers = Data.ints(60, 1_000_000_000);
        return () -> {
            int valid = 0;
            for (int number : numbers) {
                int sum = 0;
                boolean doubles = false;
                for (long rest = 4_000_000_000_000L + number; rest > 0; rest /= 10) {
                    int digit = (int) (rest % 10) * (doubles ? 2 : 1);
                    sum += digit > 9 ? digit - 9 : digit;
                    doubles = !doubles;
                }
                valid += sum % 10;
            }
            return valid;
        };
    }

    public static Program bloomFilter() {
        int[] keys = Data.ints(300, 1 << 30);
        long[] bits = new long[61];
        return () -> {
            Arrays.fill(bits, 0);
            int collisions = 0;
            for (int key : keys) {
                long hash = key * 0x9E3779B97F4A7C15L;
                for (int probe = 1; probe <= 4; probe++) {
                    int bit = (((int) hash + probe * (int) (hash >>> 32)) & Integer.MAX_VALUE) % (bits.length * 64);
                    collisions += (bits[bit >>> 6] & 1L << bit) != 0 ? 1 : 0;
                    bits[bit >>> 6] |= 1L << bit;
                }
            }
            return collisions;
        };
    }
}
