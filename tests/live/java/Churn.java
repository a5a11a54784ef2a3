package live;

import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/**
 * Threads keep loading variants of one class, having them compiled, and dropping them.
 *
 * <p>The arguments are the least number of classes and the least number of seconds. It prints each distinct result of
 * each variant, so the output does not depend on either.
 */
public final class Churn {
    private static final int THREADS = 3, VARIANTS = 8, CLASSES_PER_COLLECTION = 24;

    private static final Set<String> RESULTS = new ConcurrentSkipListSet<>();
    private static final AtomicInteger LOADED = new AtomicInteger(), RAN_COMPILED = new AtomicInteger();

    private Churn() {}

    public static void main(String[] arguments) throws Exception {
        int classes = Integer.parseInt(arguments[0]);
        long end = System.nanoTime() + Long.parseLong(arguments[1]) * 1_000_000_000;
        String template = template();
        List<Callable<Object>> tasks = new ArrayList<>();
        while (tasks.size() < THREADS) {
            tasks.add(() -> {
                while (LOADED.get() < classes || System.nanoTime() - end < 0) {
                    generation(template, LOADED.getAndIncrement());
                }
                return null;
            });
        }
        var pool = Executors.newFixedThreadPool(THREADS);
        var outcomes = pool.invokeAll(tasks);
        pool.shutdown();
        for (var outcome : outcomes) {
            outcome.get();
        }
        RESULTS.forEach(System.out::println);
        System.gc();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println("most were unloaded: " + (unloaded > LOADED.get() / 2));
        System.out.println("most ran compiled: " + (RAN_COMPILED.get() > LOADED.get() / 2));
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
        System.err.println(LOADED + " classes, " + RAN_COMPILED + " run compiled, " + heap + " KB of heap left");
    }

    private static String template() throws IOException {
        try (InputStream file = Churn.class.getResourceAsStream("Churn$Plugin.class")) {
            return new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    private static void generation(String template, int number) throws ReflectiveOperationException {
        String variant = "variant-" + number % VARIANTS;
        IntUnaryOperator plugin = new Loader().plugin(template.replace("variant-?", variant));
        Vm.profile(plugin.getClass(), "applyAsInt");
        int profiled = sweep(plugin, 0);
        var method = Vm.method(plugin.getClass(), "applyAsInt");
        Vm.compile(method);
        RAN_COMPILED.addAndGet(Vm.isCompiled(method) ? 1 : 0);
        // The first call goes straight to the new code. The negative numbers then make it trap.
        RESULTS.add(variant + " " + plugin.applyAsInt(7) + " " + profiled + " " + sweep(plugin, -3));
        if (number % CLASSES_PER_COLLECTION == 0) {
            System.gc();
        }
    }

    private static int sweep(IntUnaryOperator plugin, int from) {
        int sum = 0;
        for (int x = 150; x >= from; x--) {
            sum = 31 * sum + plugin.applyAsInt(x);
        }
        return sum;
    }

    private static final class Loader extends ClassLoader {
        IntUnaryOperator plugin(String file) throws ReflectiveOperationException {
            byte[] bytes = file.getBytes(StandardCharsets.ISO_8859_1);
            return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    public static final class Plugin implements IntUnaryOperator {
        private static final int SALT = "variant-?".hashCode();

        public Plugin() {}

        @Override
        public synchronized int applyAsInt(int x) {
            int[] digits = digits(x < 0 ? -x * SALT : x + SALT);
            int sum = 0;
            for (int digit : digits) {
                sum = mix(sum, digit);
            }
            return sum;
        }

        private static int[] digits(int x) {
            return new int[] {x & 15, x >> 4 & 15, x >>> 8};
        }

        private static int mix(int sum, int digit) {
            return sum * SALT + digit;
        }
    }
}
