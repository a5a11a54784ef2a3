package live;

/** Calls compiled code before and after jdb has set breakpoints in what that has inlined, and once it is compiled anew. */
final class Stopped {
    static void ready() {}

    static int square(int side) {
        int area = side * side;
        return area;
    }

    static void consume(int consumed) {}

    static int measure(int width) {
        int doubled = 2 * width;
        return square(doubled) + 1;
    }

    static void feed(int food) {
        consume(food + 1);
    }

    static void compile() {
        for (String name : new String[] {"measure", "feed"}) {
            Vm.BOX.testSetDontInlineMethod0(Vm.method(Stopped.class, name), true);
            Vm.compile(Stopped.class, name);
        }
    }

    static void run(int input) {
        System.out.println(measure(input));
        feed(input);
    }

    public static void main(String[] arguments) {
        run(1);
        compile();
        run(2);
        ready();
        run(3);
        compile();
        run(4);
    }
}
