package idioms;

import harness.Program;
import java.util.Arrays;

/** Tables of numbers, in games, solvers and column stores. */
public final class Grids {
    private Grids() {}

    public static Program gameOfLife() {
        int side = 14;
        int[] noise = Data.ints(side * side, 3);
        boolean[][] cells = new boolean[side][side];
        for (int i = 0; i < noise.length; i++) {
            cells[i / side][i % side] = noise[i] == 0;
        }
        return () -> {
            int alive = 0;
            for (int y = 0; y < side; y++) {
                for (int x = 0; x < side; x++) {
                    int neighbours = 0;
                    for (int dy = -1; dy <= 1; dy++) {
                        for (int dx = -1; dx <= 1; dx++) {
                            if ((dx != 0 || dy != 0) && cells[(y + dy + side) % side][(x + dx + side) % side]) {
                                neighbours++;
                            }
                        }
                    }
                    alive += neighbours == 3 || neighbours == 2 && cells[y][x] ? 1 : 0;
                }
            }
            return alive;
        };
    }

    public static Program allShortestPaths() {
        int count = 16;
        int[] lengths = Data.ints(count * count, 100);
        return () -> {
            int[][] distance = new int[count][];
            for (int i = 0; i < count; i++) {
                distance[i] = Arrays.copyOfRange(lengths, i * count, (i + 1) * count);
            }
            for (int k = 0; k < count; k++) {
                for (int i = 0; i < count; i++) {
                    for (int j = 0; j < count; j++) {
                        if (distance[i][k] + distance[k][j] < distance[i][j]) {
                            distance[i][j] = distance[i][k] + distance[k][j];
                        }
                    }
                }
            }
            return distance[3][11] + distance[9][2];
        };
    }

    public static Program eliminate() {
        int count = 16;
        double[] entries = Data.doubles(count * count);
        return () -> {
            double[][] rows = new double[count][count];
            for (int i = 0; i < count; i++) {
                System.arraycopy(entries, i * count, rows[i], 0, count);
                rows[i][i] += 10_000;
            }
            for (int pivot = 0; pivot < count; pivot++) {
                for (int i = pivot + 1; i < count; i++) {
                    double factor = rows[i][pivot] / rows[pivot][pivot];
                    for (int j = pivot; j < count; j++) {
                        rows[i][j] -= factor * rows[pivot][j];
                    }
                }
            }
            return (long) rows[count - 1][count - 1];
        };
    }

    public static Program queens() {
        return () -> place(new int[6], 0);
    }

    private static int place(int[] columns, int row) {
        if (row == columns.length) {
            return 1;
        }
        int solutions = 0;
        candidates:
        for (int column = 0; column < columns.length; column++) {
            for (int earlier = 0; earlier < row; earlier++) {
                if (columns[earlier] == column || Math.abs(columns[earlier] - column) == row - earlier) {
                    continue candidates;
                }
            }
            columns[row] = column;
            solutions += place(columns, row + 1);
        }
        return solutions;
    }

    public static Program selectRows() {
        int[] prices = Data.ints(1500, 1000);
        byte[] regions = Data.bytes(1500);
        int[] selected = new int[prices.length];
        return () -> {
            int count = 0;
            for (int row = 0; row < prices.length; row++) {
                if (prices[row] >= 200 && prices[row] < 700 && regions[row] > 0) {
                    selected[count++] = row;
                }
            }
            long total = 0;
            for (int i = 0; i < count; i++) {
                total += prices[selected[i]];
            }
            return total;
        };
    }

    public static Program deltaEncode() {
        long[] times = Data.longs(1000);
        long[] deltas = new long[times.length];
        return () -> {
            long previous = 0;
            for (int i = 0; i < times.length; i++) {
                long delta = times[i] - previous;
                deltas[i] = delta << 1 ^ delta >> 63;
                previous = times[i];
            }
            return deltas[500];
        };
    }

    public static Program movingAverage() {
        double[] prices = Data.doubles(800);
        double[] averages = new double[prices.length];
        double[] window = new double[20];
        return () -> {
            Arrays.fill(window, 0);
            double sum = 0;
            for (int i = 0; i < prices.length; i++) {
                sum += prices[i] - window[i % window.length];
                window[i % window.length] = prices[i];
                averages[i] = sum / Math.min(i + 1, window.length);
            }
            return (long) (1000 * averages[700]);
        };
    }

    public static Program argumentOfMaximum() {
        float[] scores = Data.floats(2000);
        return () -> {
            int best = 0;
            for (int i = 1; i < scores.length; i++) {
                if (scores[i] > scores[best]) {
                    best = i;
                }
            }
            return best;
        };
    }

    public static Program radixSort() {
        int[] keys = Data.ints(400, 1 << 16);
        return () -> {
            int[] from = keys.clone();
            int[] to = new int[from.length];
            for (int shift = 0; shift < 16; shift += 8) {
                int[] starts = new int[257];
                for (int key : from) {
                    starts[(key >> shift & 255) + 1]++;
                }
                for (int i = 1; i < starts.length; i++) {
                    starts[i] += starts[i - 1];
                }
                for (int key : from) {
                    to[starts[key >> shift & 255]++] = key;
                }
                int[] sorted = to;
                to = from;
                from = sorted;
            }
            return from[200];
        };
    }

    public static Program bilinearSamples() {
        int side = 32;
        float[] heights = Data.floats(side * side);
        return () -> {
            float sum = 0;
            for (float t = 0; t < side - 2; t += 0.125f) {
                float u = (side - 2) - t * 0.9f;
                int x = (int) Math.floor(t);
                int y = (int) Math.floor(u);
                float top = heights[y * side + x] * (1 - (t - x)) + heights[y * side + x + 1] * (t - x);
                float bottom = heights[(y + 1) * side + x] * (1 - (t - x)) + heights[(y + 1) * side + x + 1] * (t - x);
                sum += top + (bottom - top) * (u - y);
            }
            return (long) (100 * sum);
        };
    }
}
