package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** The constants that javac never loads with {@code ldc}: dynamic ones, method types and method handles. */
final class Constants {
    static final List<String> BOOTSTRAPS = new ArrayList<>();

    static Object bootstrap(MethodHandles.Lookup lookup, String name, Class<?> type) {
        BOOTSTRAPS.add(name.concat(" on ").concat(Thread.currentThread().getName()));
        return switch (name) {
            case "integer" -> -7;
            case "wide" -> 1L << 50;
            case "fraction" -> -0.0;
            case "object" -> new StringBuilder("made once");
            case "nothing" -> null;
            default -> throw new IllegalStateException(name);
        };
    }

    /** Each is compiled before it is resolved, which must not run its bootstrap method, and again after. */
    static final class Loaded {
        static Object once() throws Exception {
            Class<?> loader = MethodHandles.lookup().defineClass(new LoaderClass().bytes());
            List<Object> results = new ArrayList<>();
            for (String name : LoaderClass.NAMES) {
                Method load = Vm.method(loader, name);
                Vm.expect(load, false);
                for (int round = 0; round < 3; round++) {
                    Vm.compile(load);
                    results.add(BOOTSTRAPS.size());
                    results.add(outcome(() -> call(load)));
                }
            }
            Method object = Vm.method(loader, "object");
            return all(results, BOOTSTRAPS, call(object) == call(object));
        }

        static Object call(Method load) throws IllegalAccessException {
            try {
                return load.invoke(null);
            } catch (InvocationTargetException thrown) {
                return thrown.getCause().getClass();
            }
        }
    }
}

/** Writes the class {@code live.Loader}, each of whose methods returns one constant. */
final class LoaderClass {
    static final String[] NAMES = {"integer", "wide", "fraction", "object", "nothing", "failing", "type", "handle"};

    private static final int UTF8 = 1, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12, HANDLE = 15, TYPE = 16, DYNAMIC = 17;
    private static final int INVOKE_STATIC = 6, PUBLIC_STATIC = 9, LDC_W = 19, LDC2_W = 20;
    private static final int IRETURN = 172, LRETURN = 173, DRETURN = 175, ARETURN = 176;
    private static final String OBJECT = "Ljava/lang/Object;";

    private static final class Bytes extends DataOutputStream {
        Bytes() {
            super(new ByteArrayOutputStream());
        }

        void shorts(int... values) throws IOException {
            for (int value : values) {
                writeShort(value);
            }
        }

        byte[] array() {
            return ((ByteArrayOutputStream) out).toByteArray();
        }
    }

    private final Bytes pool = new Bytes(), methods = new Bytes();
    private int poolSize = 1;

    byte[] bytes() throws IOException {
        int bootstrap = entry(METHOD, entry(CLASS, text("live/Constants")), member("bootstrap",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;"));
        pool.write(new byte[] {HANDLE, INVOKE_STATIC});
        pool.shorts(bootstrap);
        int handle = poolSize++;

        dynamic("integer", "I", LDC_W, IRETURN);
        dynamic("wide", "J", LDC2_W, LRETURN);
        dynamic("fraction", "D", LDC2_W, DRETURN);
        for (String name : List.of("object", "nothing", "failing")) {
            dynamic(name, OBJECT, LDC_W, ARETURN);
        }
        method("type", OBJECT, LDC_W, entry(TYPE, text("(IJ)V")), ARETURN);
        method("handle", OBJECT, LDC_W, handle, ARETURN);
        int self = entry(CLASS, text("live/Loader")), parent = entry(CLASS, text("java/lang/Object"));
        int attribute = text("BootstrapMethods");

        Bytes file = new Bytes();
        file.shorts(0xcafe, 0xbabe, 0, 61, poolSize);
        file.write(pool.array());
        file.shorts(1, self, parent, 0, 0, NAMES.length);
        file.write(methods.array());
        file.shorts(1, attribute, 0, 6, 1, handle, 0);
        return file.array();
    }

    private void dynamic(String name, String type, int load, int exit) throws IOException {
        method(name, type, load, entry(DYNAMIC, 0, member(name, type)), exit);
    }

    private void method(String name, String result, int load, int constant, int exit) throws IOException {
        methods.shorts(PUBLIC_STATIC, text(name), text("()".concat(result)), 1);
        // The attribute's length, the stack, the locals and the code's length.
        methods.shorts(text("Code"), 0, 16, 2, 0, 0, 4);
        methods.write(new byte[] {(byte) load, (byte) (constant >> 8), (byte) constant, (byte) exit});
        methods.shorts(0, 0);
    }

    private int member(String name, String descriptor) throws IOException {
        return entry(NAME_AND_TYPE, text(name), text(descriptor));
    }

    private int entry(int tag, int... operands) throws IOException {
        pool.write(tag);
        pool.shorts(operands);
        return poolSize++;
    }

    private int text(String text) throws IOException {
        pool.write(UTF8);
        pool.writeUTF(text);
        return poolSize++;
    }
}
