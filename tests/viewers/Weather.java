/** A method for each thing that the page must show. */
public class Weather {
    static native void report(long value);

    /** The second loop is the hotter, and its call makes it spill. */
    static long mix(int[] days, int limit) {
        long total = 0;
        for (int day = 0; day < days.length; day++) {
            total += days[day] / limit;
        }
        for (int year = 0; year < limit; year++) {
            for (int day = 0; day < limit; day++) {
                total = total * 31 + days[day * day];
                report(total);
            }
        }
        return total + new int[] {limit}[0];
    }

    static int clamp(int degrees) {
        if (degrees < 0) {
            return 0;
        }
        return degrees;
    }

    /** It is compiled before the first frost, traps in the method that it inlined, and is compiled again. */
    static int warmth(int degrees) {
        int sum = 0;
        for (int hour = 0; hour < 4; hour++) {
            sum += clamp(degrees + hour);
        }
        return sum;
    }

    static int sign(int degrees) {
        return (degrees & 1) == 0 ? 1 : -1;
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int day = 0; day < 50_000; day++) {
            sum += warmth(day < 20_000 ? day : -day) + sign(day);
        }
        System.out.println(sum);
    }
}
