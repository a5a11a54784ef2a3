package live;

import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/**
 * Changes a class while the compiler, which the test holds up, is in the middle of a method that uses it.
 *
 * <p>The compiler creates {@code METHOD.compiling} in the directory that the argument names, and then waits for
 * {@code METHOD.changed}.
 */
public final class Overtaken {
    private static Path signals;

    private Overtaken() {}

    public static void main(String[] arguments) throws Throwable {
        signals = Path.of(arguments[0]);

        WeakReference<Object> loader = profileWithPlugin();
        duringCompilation("supply", () -> {
            System.gc();
            return null;
        });
        System.out.println(supply(() -> 5));
        System.gc();
        System.out.println(loader.refersTo(null));

        System.out.println(name());
        duringCompilation("name", () -> {
            Watched.Redefinition.redefine(true);
            return null;
        });
        System.out.println(name());
    }

    static int supply(IntSupplier supplier) {
        return supplier.getAsInt();
    }

    static String name() {
        return Watched.Version.name();
    }

    private static WeakReference<Object> profileWithPlugin() throws Exception {
        var loader = new Interruptions.Unloading.Loader();
        IntSupplier plugin = loader.plugin();
        Vm.profile(Overtaken.class, "supply");
        for (int i = 0; i < 1000; i++) {
            supply(plugin);
        }
        return new WeakReference<>(loader);
    }

    /** Leaves the method compiled, by that compilation or by a later one. */
    private static void duringCompilation(String name, Cases.Action change) throws Throwable {
        Method method = Vm.method(Overtaken.class, name);
        Vm.expect(method, false);
        Thread requester = new Thread(() -> Vm.compile(method));
        requester.start();
        while (Vm.HAS_COMPILER && !Files.exists(signals.resolve(name + ".compiling"))) {
            Thread.sleep(10);
        }
        change.run();
        Files.write(signals.resolve(name + ".changed"), new byte[0]);
        requester.join();
    }
}
