package idioms;

import harness.Program;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** What the methods of Object, Class and java.lang.reflect do for everyday code. */
public final class Introspection {
    private static Object kept;

    private Introspection() {}

    private static class Setting implements Cloneable {
        int level = 3;
        String name = "plain";

        Setting copy() throws CloneNotSupportedException {
            return (Setting) clone();
        }
    }

    private static final class Limit extends Setting {
        long most = 9;
    }

    private static final class Route extends Setting {
        Object from = "a";
        Object to = "b";
    }

    public static Program clonePrototypes() {
        Setting[] prototypes = {new Setting(), new Limit(), new Route()};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 60; i++) {
                Setting copy = prototypes[i % 3].copy();
                kept = copy;
                sum += copy.level;
            }
            return sum;
        };
    }

    public static Program cloneRows() {
        Object[][] rows = {Data.words(6), new Integer[] {1, 2, 3}, new Object[9], new Number[4]};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 60; i++) {
                Object[] copy = rows[i & 3].clone();
                kept = copy;
                sum += copy.length;
            }
            return sum;
        };
    }

    public static Program mixedHashCodes() {
        Object[] keys = {new Object(), "text", new Limit(), 7, new int[1], new Route(), 2.5, String.class};
        int[] hashes = Arrays.stream(keys).mapToInt(Object::hashCode).toArray();
        return () -> {
            long same = 0;
            for (int i = 0; i < 200; i++) {
                same += keys[i & 7].hashCode() == hashes[i & 7] ? 1 : 0;
            }
            return same;
        };
    }

    public static Program reflectiveArrays() {
        Class<?>[] components = {int.class, String.class, byte.class, double.class};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 60; i++) {
                kept = Array.newInstance(components[i & 3], i & 15);
                sum += Array.getLength(kept);
            }
            return sum;
        };
    }

    public static Program typedToArray() {
        List<String> words = new ArrayList<>(List.of(Data.words(8)));
        List<Integer> numbers = new ArrayList<>(List.of(1, 2, 3, 4, 5));
        return () -> {
            long sum = 0;
            for (int i = 0; i < 20; i++) {
                sum += words.toArray(new String[0]).length + numbers.toArray(Integer[]::new).length;
            }
            return sum;
        };
    }

    public static Program copyFields() throws Exception {
        Field[] fields = {
            Setting.class.getDeclaredField("level"), Setting.class.getDeclaredField("name"),
            Limit.class.getDeclaredField("most")
        };
        Limit from = new Limit();
        Limit to = new Limit();
        return () -> {
            for (int i = 0; i < 10; i++) {
                for (Field field : fields) {
                    field.set(to, field.get(from));
                }
            }
            return to.most + to.level;
        };
    }

    public static Program dynamicProxy() {
        IntUnaryOperator twice = (IntUnaryOperator) Proxy.newProxyInstance(
                Introspection.class.getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class},
                (proxy, method, arguments) -> 2 * (Integer) arguments[0]);
        return () -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                sum += twice.applyAsInt(i);
            }
            return sum;
        };
    }

    public static Program handlersByClass() {
        Object[] values = {"a", 1, 2L, new Limit(), new Route(), new int[0], 2.5f, List.of()};
        Map<Class<?>, Integer> handlers =
                new HashMap<>(Map.of(String.class, 1, Number.class, 2, Setting.class, 3, Object.class, 4));
        return () -> {
            long sum = 0;
            for (int i = 0; i < 64; i++) {
                Class<?> type = values[i & 7].getClass();
                while (!handlers.containsKey(type)) {
                    type = type.getSuperclass();
                }
                sum += handlers.get(type) + (type.isInstance(values[i & 7]) ? 10 : 0);
            }
            return sum;
        };
    }

    public static Program interfaceTests() {
        Object[] values = {"a", 1, List.of(1), Map.of(), new StringBuilder(), new ArrayList<>(), new Limit(), 2.5};
        return () -> {
            long sum = 0;
            for (int i = 0; i < 120; i++) {
                Object value = values[i & 7];
                if (value instanceof Map) {
                    sum += 1;
                } else if (value instanceof Iterable) {
                    sum += 2;
                } else if (value instanceof CharSequence) {
                    sum += 3;
                } else if (value instanceof Comparable) {
                    sum += 4;
                }
            }
            return sum;
        };
    }

    private record Key(int row, long column, String sheet) {}

    public static Program recordKeys() {
        String[] sheets = Data.words(4);
        Key[] keys = new Key[100];
        Arrays.setAll(keys, i -> new Key(i / 3, i % 2, sheets[i & 3]));
        return () -> {
            long sum = 0;
            for (int i = 4; i < keys.length; i++) {
                sum += keys[i].hashCode() + (keys[i].equals(keys[i - 4]) ? 1 : 0);
            }
            return sum;
        };
    }

    private enum Day { MON, TUE, WED, THU, FRI, SAT, SUN }

    public static Program enumValues() {
        int[] ordinals = Data.ints(100, 7);
        return () -> {
            long sum = 0;
            for (int ordinal : ordinals) {
                sum += Day.values()[ordinal].name().length();
            }
            for (Day day : Day.values()) {
                sum += day.ordinal();
            }
            return sum;
        };
    }
}
