package live;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Makes the agent take each of its steps many times, and then runs compiled code. */
public class Starved {
    static final MethodHandle ABS;

    static {
        try {
            ABS = MethodHandles.lookup().findStatic(Math.class, "abs", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Base {
        int value = 1;

        int get() {
            return value;
        }
    }

    static int first(Base base, Number number, Object any) throws Throwable {
        return (int) ABS.invokeExact(base.get()) + number.intValue() + (any instanceof Base ? new Base().value : 0);
    }

    static class Idle {
        static int value = 1;
    }

    Starved() {}

    Starved(int unused) {}

    static int second() {
        return Idle.value + 1;
    }

    static int third() {
        return Idle.value - 1;
    }

    static int fourth(Number any) {
        return any.intValue();
    }

    static long fifth(Number any) {
        return any.longValue();
    }

    static int last(Base base, List<?> list) {
        return base.get() + list.size();
    }

    public static void main(String[] arguments) throws Throwable {
        int sum = first(new Base(), 2, new Base()) + last(new Base(), List.of());
        // Each failure may cost a method.
        for (Method method : ArrayList.class.getDeclaredMethods()) {
            Vm.compile(method);
        }
        Vm.compile(Starved.class, "first");
        Idle.class.getDeclaredFields(); // Loads it, and leaves it uninitialised.
        for (Constructor<?> constructor : Starved.class.getDeclaredConstructors()) {
            Vm.compile(constructor);
        }
        Vm.compile(Starved.class, "second");
        Vm.compile(Starved.class, "third");
        Number[] numbers = {1, 1L, 1f, 1d};
        Vm.profile(Starved.class, "fourth");
        Vm.profile(Starved.class, "fifth");
        for (int i = 0; i < 1000; i++) {
            sum += (int) (fourth(numbers[i % 4]) - fifth(numbers[i % 4]));
        }
        Vm.compile(Starved.class, "fourth");
        Vm.compile(Starved.class, "fifth");
        Vm.profile(Starved.class, "last");
        for (int i = 0; i < 1000; i++) {
            sum += last(new Base(), i % 2 == 0 ? List.of() : new ArrayList<>());
        }
        Vm.compile(Starved.class, "last");
        System.out.println(sum + first(new Base(), 2, new Base()) + last(new Base(), List.of(1)));
    }
}
