package idioms;

import harness.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Statistics, geometry and pictures. */
public final class Measurements {
    private Measurements() {}

    public static Program runningVariance() {
        float[] samples = Data.floats(1000);
        return () -> {
            double mean = 0;
            double squares = 0;
            int count = 0;
            for (float sample : samples) {
                double delta = sample - mean;
                mean += delta / ++count;
                squares += delta * (sample - mean);
            }
            return (long) (1e6 * Math.sqrt(squares / count));
        };
    }

    public static Program cosineSimilarity() {
        float[] all = Data.floats(384 * 5);
        float[][] vectors = new float[5][];
        Arrays.setAll(vectors, i -> Arrays.copyOfRange(all, 384 * i, 384 * (i + 1)));
        return () -> {
            double total = 0;
            for (float[] vector : vectors) {
                float dot = 0;
                float left = 0;
                float right = 0;
                for (int i = 0; i < vector.length; i++) {
                    dot += vector[i] * vectors[0][i];
                    left += vector[i] * vector[i];
                    right += vectors[0][i] * vectors[0][i];
                }
                total += dot / Math.sqrt(left * right);
            }
            return (long) (1e6 * total);
        };
    }

    public static Program percentiles() {
        int[] latencies = Data.ints(300, 5000);
        return () -> {
            int[] sorted = latencies.clone();
            Arrays.sort(sorted);
            return sorted[sorted.length / 2] + sorted[sorted.length * 99 / 100] + Arrays.binarySearch(sorted, 2500);
        };
    }

    public static Program softmax() {
        float[] scores = Data.floats(200);
        double[] weights = new double[scores.length];
        return () -> {
            double sum = 0;
            for (int i = 0; i < scores.length; i++) {
                weights[i] = Math.exp(scores[i] / 100);
                sum += weights[i];
            }
            for (int i = 0; i < weights.length; i++) {
                weights[i] /= sum;
            }
            return (long) (1e6 * weights[17]);
        };
    }

    private record Point(double x, double y) {
        Point minus(Point other) {
            return new Point(x - other.x, y - other.y);
        }

        double cross(Point other) {
            return x * other.y - y * other.x;
        }
    }

    public static Program polygonArea() {
        float[] coordinates = Data.floats(600);
        List<Point> corners = new ArrayList<>();
        for (int i = 0; i < coordinates.length; i += 2) {
            corners.add(new Point(coordinates[i], coordinates[i + 1]));
        }
        return () -> {
            double area = 0;
            Point origin = corners.get(0);
            for (int i = 0; i < corners.size(); i++) {
                area += corners.get(i).minus(origin).cross(corners.get((i + 1) % corners.size()).minus(origin));
            }
            return (long) area;
        };
    }

    public static Program interleaveChannels() {
        int[] noise = Data.ints(1000, 30_000);
        short[] left = new short[noise.length];
        short[] right = new short[noise.length];
        for (int i = 0; i < noise.length; i++) {
            left[i] = (short) noise[i];
            right[i] = (short) -noise[i];
        }
        short[] stereo = new short[2 * noise.length];
        return () -> {
            for (int i = 0; i < left.length; i++) {
                stereo[2 * i] = left[i];
                stereo[2 * i + 1] = right[i];
            }
            return stereo[10] + stereo[1999];
        };
    }

    public static Program rotateImage() {
        int width = 48;
        int height = 40;
        int[] pixels = Data.ints(width * height, 1 << 24);
        return () -> {
            int[] rotated = new int[pixels.length];
            for (int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) {
                    rotated[x * height + height - 1 - y] = pixels[y * width + x];
                }
            }
            return rotated[100];
        };
    }

    public static Program sparseProduct() {
        int[] columns = Data.ints(1500, 200);
        float[] values = Data.floats(columns.length);
        float[] vector = Data.floats(200);
        int[] rowStarts = new int[201];
        Arrays.setAll(rowStarts, row -> row * 15 / 2);
        double[] product = new double[200];
        return () -> {
            for (int row = 0; row < product.length; row++) {
                product[row] = 0;
                for (int k = rowStarts[row]; k < rowStarts[row + 1]; k++) {
                    product[row] += values[k] * vector[columns[k]];
                }
            }
            return (long) (1000 * product[77]);
        };
    }

    public static Program bucketTimes() {
        int[] times = Data.ints(800, 20_000);
        long[] bounds = {10, 50, 100, 500, 1000, 5000, 10_000};
        return () -> {
            long[] counts = new long[bounds.length + 1];
            for (int time : times) {
                int bucket = 0;
                while (bucket < bounds.length && time > bounds[bucket]) {
                    bucket++;
                }
                counts[bucket]++;
            }
            return counts[5] * 1000 + counts[7];
        };
    }
}
