package live;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Runs a case over more inputs than can be printed, and keeps a checksum of the results under each label. */
final class Sweep {
    /** Every length up to two vectors' worth and a tail, and some that take the long loops more than once. */
    static final int[] LENGTHS =
            IntStream.concat(IntStream.rangeClosed(0, 70), IntStream.of(128, 129, 200)).toArray();

    private static final int MOST_ROUNDS = 30;
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    private final Map<String, long[]> sums = new TreeMap<>();
    private long[] sum;

    interface Body {
        void run(Sweep sweep) throws Throwable;
    }

    /**
     * Runs a body once to link it, and then with its methods compiled until no trap discards their code. Those are
     * the case's {@link Compiled} ones, and the JDK's callers of an intrinsic, as {@code pkg.Class::name/parameters}.
     */
    static Object run(Class<?> subject, Body body, String... callers) throws Throwable {
        List<Executable> methods = new ArrayList<>(List.of(subject.getDeclaredMethods()));
        methods.removeIf(method -> !method.isAnnotationPresent(Compiled.class));
        for (String caller : callers) {
            System.out.append("expects ").println(caller.substring(0, caller.indexOf('/')));
            methods.addAll(find(caller));
        }
        methods.sort(Comparator.comparing(Executable::getName));
        methods.forEach(method -> Vm.BOX.testSetDontInlineMethod0(method, true));
        Set<String> results = new LinkedHashSet<>(List.of(results(body)));
        for (int round = 0; Vm.HAS_COMPILER; round++) {
            methods.forEach(Vm::compile);
            results.add(results(body));
            if (methods.stream().allMatch(Vm::isCompiled)) {
                break;
            } else if (round == MOST_ROUNDS) {
                return "never kept its code";
            }
        }
        methods.forEach(method -> Vm.BOX.testSetDontInlineMethod0(method, false));
        return results;
    }

    /** Where to put the one element that differs: everywhere for some lengths, and near the ends for the rest. */
    static int[] places(int length) {
        boolean isThorough = length <= 18 || length == 33 || length == 70;
        int[] places = isThorough ? new int[length] : new int[] {0, length / 2, length - 9, length - 1};
        for (int i = 0; isThorough && i < length; i++) {
            places[i] = i;
        }
        return places;
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) ((i * i + length) * MULTIPLIER >> 40);
        }
        return bytes;
    }

    /** What is added from now on goes under this label. */
    Sweep under(String label) {
        sum = sums.get(label);
        if (sum == null) {
            sums.put(label, sum = new long[1]);
        }
        return this;
    }

    Sweep add(long value) {
        sum[0] = (sum[0] ^ sum[0] >>> 29) * MULTIPLIER + value + 1;
        return this;
    }

    Sweep add(boolean value) {
        return add(value ? 1 : 0);
    }

    /** Each value has a checksum of its own, so that a wrong one can be told by its number. */
    void addEach(String label, long[] values) {
        for (int i = 0; i < values.length; i++) {
            under(label.concat(Integer.toString(i))).add(values[i]);
        }
    }

    Sweep add(String text) {
        return add(text.toCharArray());
    }

    Sweep add(byte[] values) {
        long all = values.length;
        for (byte value : values) {
            all = all * MULTIPLIER + value;
        }
        return add(all);
    }

    Sweep add(char[] values) {
        long all = values.length;
        for (char value : values) {
            all = all * MULTIPLIER + value;
        }
        return add(all);
    }

    Sweep add(int[] values) {
        long all = values.length;
        for (int value : values) {
            all = all * MULTIPLIER + value;
        }
        return add(all);
    }

    Sweep add(long[] values) {
        long all = values.length;
        for (long value : values) {
            all = all * MULTIPLIER + value;
        }
        return add(all);
    }

    private static String results(Body body) throws Throwable {
        Sweep sweep = new Sweep();
        body.run(sweep);
        StringBuilder text = new StringBuilder();
        sweep.sums.forEach((label, sum) -> text.append(label).append('=').append(sum[0]).append(' '));
        return text.toString();
    }

    private static List<Executable> find(String caller) throws ClassNotFoundException {
        int colons = caller.indexOf("::"), slash = caller.indexOf('/');
        Class<?> holder = Class.forName(caller.substring(0, colons));
        String name = caller.substring(colons + 2, slash);
        int parameters = Integer.parseInt(caller.substring(slash + 1));
        boolean isConstructor = name.equals("<init>");
        Executable[] all = isConstructor ? holder.getDeclaredConstructors() : holder.getDeclaredMethods();
        List<Executable> found = new ArrayList<>(Arrays.asList(all));
        found.removeIf(it -> it.getParameterCount() != parameters || it.isSynthetic());
        found.removeIf(it -> !isConstructor && !it.getName().equals(name));
        return found;
    }
}
