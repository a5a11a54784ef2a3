import java.io.IOException;

/** A program that calls its own methods. Tests find their lines by the comments. */
public class Own {
    private final int[] weights = {3, 5, 7};
    private long weighed;

    static final class Table {
        static final int[] SQUARES = {0, 1, 4, 9};

        static {
            System.out.println("table");
        }
    }

    long weigh(StringBuilder text) {
        int unused = text.length();
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += i;
        }
        synchronized (text) { // lock
            for (int i = 0; i < text.length(); i++) { // weigh
                sum += text.charAt(i) * weights[i % 3];
            }
        }
        return weighed += sum;
    }

    static int square(int number) {
        return Table.SQUARES[number & 3];
    }

    static int neverCalled() {
        return 1;
    }

    static int nest(int[][] rows) {
        int sum = 0;
        for (int[] row : rows) { // outer
            sum++; // between
            for (int cell : row) { // inner
                sum += cell; // body
            }
        }
        do { // do
            sum >>= 1;
        } while (sum > 9);
        while (sum < 5) sum += 2; while (sum > 6) sum--; // two
        return sum; // none
    }

    static int operand(int count) {
        return count + switch (count) {
            case 0 -> 0;
            default -> {
                int sum = 0;
                for (int i = 0; i < count; i++) { // operand
                    sum += i;
                }
                yield sum;
            }
        };
    }

    static void scale(int[] numbers, int factor) {
        for (int i = 0; i < numbers.length; i++) { // scale
            numbers[i] *= factor;
        }
    }

    static int identity() {
        return new Object().hashCode();
    }

    public static void main(String[] arguments) throws IOException {
        System.out.println("start");
        StringBuilder text = new StringBuilder(arguments[0]).append(new String(System.in.readAllBytes(), "UTF-8"));
        System.out.println(new Own().weigh(text));
        int squares = 0;
        for (int i = 0; i < 100; i++) {
            squares += square(i);
        }
        System.out.println(squares);
        System.exit(3);
    }
}
