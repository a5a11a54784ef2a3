import java.util.Arrays;

class Hardware {
    static Object shared;
    static boolean isReady;

    final int first;
    int sum;

    Hardware(int trips) {
        first = trips;
        for (int i = 0; i < trips; i++) sum += i;
    }

    static void cloneInts(int[] array) {
        shared = array.clone();
    }

    static void cloneStrings(String[] array) {
        shared = array.clone();
    }

    static void copyOfInts(int[] array, int length) {
        shared = Arrays.copyOf(array, length);
    }

    static void publish(Object object) {
        shared = object;
    }

    static double withSign(double magnitude, double sign) {
        return Math.copySign(magnitude, sign);
    }

    static void spin() {
        while (!isReady) Thread.onSpinWait();
    }

    static long multiplyAdd(long[] array, long a, long b) {
        return array[0] + a * b;
    }

    static long multiplySubtract(long[] array, long a, long b) {
        return array[0] - a * b;
    }

    static long remainder(long[] array, long a) {
        return array[0] % a;
    }
}
