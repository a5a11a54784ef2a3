package loops;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** Dynamic programming: edit distance, a knapsack and all shortest paths. */
public final class Tables implements Program {
    private final String draft = "the quick brown fox jumps over a dog";
    private final String revision = "a quick red fox leaps over the lazy dog";
    private final int[] weights = new Random(31).ints(16, 3, 40).toArray();
    private final int[] values = new Random(32).ints(16, 10, 200).toArray();
    private final int[][] roads = new int[14][];

    public Tables() {
        Random random = new Random(33);
        for (int i = 0; i < roads.length; i++) {
            roads[i] = random.ints(roads.length, 1, 100).toArray();
        }
    }

    private static int editDistance(String a, String b) {
        int[] previous = new int[b.length() + 1];
        int[] current = new int[b.length() + 1];
        for (int j = 0; j <= b.length(); j++) {
            previous[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            current[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = previous[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                current[j] = Math.min(replace, Math.min(previous[j], current[j - 1]) + 1);
            }
            int[] finished = current;
            current = previous;
            previous = finished;
        }
        return previous[b.length()];
    }

    private static int knapsack(int[] weights, int[] values, int capacity) {
        int[] best = new int[capacity + 1];
        for (int item = 0; item < weights.length; item++) {
            for (int room = capacity; room >= weights[item]; room--) {
                best[room] = Math.max(best[room], best[room - weights[item]] + values[item]);
            }
        }
        return best[capacity];
    }

    private static int[][] shortestPaths(int[][] roads) {
        int n = roads.length;
        int[][] distance = new int[n][];
        for (int i = 0; i < n; i++) {
            distance[i] = Arrays.copyOf(roads[i], n);
        }
        for (int via = 0; via < n; via++) {
            for (int from = 0; from < n; from++) {
                for (int to = 0; to < n; to++) {
                    if (distance[from][via] + distance[via][to] < distance[from][to]) {
                        distance[from][to] = distance[from][via] + distance[via][to];
                    }
                }
            }
        }
        return distance;
    }

    @Override
    public long run() {
        long checksum = editDistance(draft, revision) * 10_000L + knapsack(weights, values, 150);
        return checksum * 31 + Arrays.deepHashCode(shortestPaths(roads));
    }
}
