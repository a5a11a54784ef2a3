package live;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * Runs {@link VectorKernels} for each species that is named, as in {@code int:max} or {@code byte:64}. A species must
 * be a constant, so each gets a copy of that class. The first argument is the number of rounds. Only results that have
 * not been seen before are printed, so that one round under {@code -Xint} gives the same as any number.
 */
public final class Vectors {
    static final int LENGTH = 128;
    /** For the copy that is being initialised. */
    static VectorSpecies<?> species;

    private Vectors() {}

    public static void main(String[] arguments) throws Exception {
        byte[] code;
        try (InputStream stream = Vectors.class.getResourceAsStream("VectorKernels.class")) {
            code = stream.readAllBytes();
        }
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            String[] parts = name.split(":");
            List<Class<?>> types = List.of(byte.class, short.class, int.class, long.class, float.class, double.class);
            Class<?> type = types.stream().filter(it -> it.getName().equals(parts[0])).findAny().orElseThrow();
            species = parts[1].equals("max")
                ? VectorSpecies.ofPreferred(type)
                : VectorSpecies.of(type, VectorShape.forBitSize(Integer.parseInt(parts[1])));
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(code, true).lookupClass();
            IntFunction<?> kernels = (IntFunction<?>) copy.getDeclaredConstructor().newInstance();
            Set<Object> results = new LinkedHashSet<>();
            for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
                results.add(kernels.apply(0));
            }
            // This one takes a path that no round has, while vectors are live.
            results.add(kernels.apply(1));
            results.forEach(result -> System.out.append(name).append(' ').println(result));
        }
    }

    /** Random numbers, with the extremes of their type among them. */
    static Object numbers(Class<?> type, int seed) {
        Random random = new Random(seed);
        double[] unusual = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, 1e30, -3e9, 0.5};
        Object array = Array.newInstance(type, LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            long bits = random.nextInt(3) == 0 ? random.nextInt(5) - 2 : random.nextLong();
            double real = i > 40 && i % 5 == seed ? unusual[random.nextInt(unusual.length)] : (int) bits % 999 / 8.0;
            switch (type.getName()) {
                case "byte" -> Array.setByte(array, i, (byte) bits);
                case "short" -> Array.setShort(array, i, (short) bits);
                case "int" -> Array.setInt(array, i, (int) bits);
                case "long" -> Array.setLong(array, i, bits);
                case "float" -> Array.setFloat(array, i, (float) real);
                default -> Array.setDouble(array, i, real);
            }
        }
        return array;
    }

    /** A hash of each array, which takes all NaNs for one. */
    static List<Integer> hashes(Object... arrays) {
        List<Integer> hashes = new ArrayList<>();
        for (Object array : arrays) {
            hashes.add(java.util.Arrays.deepHashCode(new Object[] {array}));
        }
        return hashes;
    }
}
