/** Static methods with each kind of parameter and outcome that `seaway run` knows. */
public class Calls {
    private static int calls;

    static double mix(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return z ? b + c + s + i + j + f + d : 0;
    }

    static int reverse(int[] numbers, String text, Object lock, String[] absent) {
        synchronized (lock) {
            for (int low = 0, high = numbers.length - 1; low < high; low++, high--) {
                int swapped = numbers[low];
                numbers[low] = numbers[high];
                numbers[high] = swapped;
            }
        }
        return absent == null ? text.length() : -1;
    }

    static int countedDivision(int divisor) {
        System.out.println(++calls);
        return 1 / divisor;
    }

    static long twoLoops(int first, int second) {
        long sum = 0;
        for (int i = 0; i < first; i++) {
            sum += i;
        }
        for (int i = 0; i < second; i++) {
            sum *= 3;
        }
        return sum;
    }

    static long clock() {
        return System.nanoTime();
    }

    int instance() {
        return 1;
    }

    public static void main(String[] arguments) {
        System.out.println(twoLoops(300_000, 0));
        System.exit(Integer.parseInt(arguments[0]));
    }
}
