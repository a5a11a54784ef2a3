package live;

/** Callers for which the test has given the VM orders, beside one for which it has not. None has a profile. */
final class Ordered {
    static final class Calls {
        static Object field;

        static Object once() {
            Object before = all();
            for (String name : new String[] {"plain", "commanded", "directed", "excluded", "nested", "store", "paired"}) {
                Vm.compile(Calls.class, name);
            }
            return Cases.all(before, all());
        }

        static Object all() {
            store("stored");
            return Cases.all(plain(3), commanded(4), directed(5, "text"), excluded(6), nested(7), paired(8), field);
        }

        @Compiled
        static int plain(int x) {
            return large(x) + tiny(x) + shunned(x);
        }

        @Compiled
        static int commanded(int x) {
            return wanted(x) + contested(x);
        }

        @Compiled
        static int directed(int x, CharSequence text) {
            return large(x) + tiny(x) + Math.abs(x) + text.length();
        }

        static int excluded(int x) {
            return x * x;
        }

        @Compiled
        static int nested(int x) {
            return middle(x);
        }

        @Compiled
        static void store(Object value) {
            field = value;
        }

        @Compiled
        static int paired(int x) {
            int[] pair = {x, x + 1};
            return pair[0] * pair[1];
        }

        static int middle(int x) {
            return tiny(x);
        }

        static int tiny(int x) {
            return x + 1;
        }

        static int shunned(int x) {
            return x + 2;
        }

        static int contested(int x) {
            return x + 3;
        }

        static int large(int x) {
            return (x * 3 ^ x >> 1) + (x * 5 ^ x >> 2) + (x * 7 ^ x >> 3) + (x * 9 ^ x >> 4) + (x * 11 ^ x >> 5);
        }

        static int wanted(int x) {
            return (x * 4 ^ x >> 1) + (x * 6 ^ x >> 2) + (x * 8 ^ x >> 3) + (x * 10 ^ x >> 4) + (x * 12 ^ x >> 5) + tiny(x);
        }
    }
}
