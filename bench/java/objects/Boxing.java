package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;

/** Numbers that pass through generic code: lists, maps, pairs and reductions. */
public final class Boxing implements Program {
    record Pair<A, B>(A first, B second) {}

    private final List<Integer> readings = new ArrayList<>();
    private final Map<Integer, Double> calibration = new HashMap<>();

    public Boxing() {
        Random random = new Random(6);
        for (int i = 0; i < 200; i++) {
            readings.add(random.nextInt(1000));
        }
        for (int band = 0; band < 1000; band += 20) {
            calibration.put(band, 1 + random.nextInt(100) / 1000.0);
        }
    }

    private static Pair<Integer, Integer> split(int reading) {
        return new Pair<>(reading / 10 * 10, reading % 10);
    }

    private static <T> T reduce(List<T> values, T identity, BinaryOperator<T> operator) {
        T result = identity;
        for (T value : values) {
            result = operator.apply(result, value);
        }
        return result;
    }

    private static <T extends Comparable<T>> T larger(T a, T b) {
        return a.compareTo(b) >= 0 ? a : b;
    }

    @Override
    public long run() {
        List<Double> corrected = new ArrayList<>();
        Map<Integer, Integer> histogram = new HashMap<>();
        long peak = 0;
        for (int reading : readings) {
            Pair<Integer, Integer> parts = split(reading);
            corrected.add(reading * calibration.getOrDefault(parts.first(), 1.0));
            histogram.merge(parts.second(), 1, Integer::sum);
            peak = larger(peak, (long) reading * parts.second());
        }
        double total = reduce(corrected, 0.0, Double::sum);
        return (long) total * 31 + histogram.hashCode() + peak;
    }
}
