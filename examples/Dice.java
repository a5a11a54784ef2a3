/**
 * A loop that keeps a range check which looks needless. {@code seaway compile --print remarks} says why it is not.
 */
public class Dice {
    /** How often each face comes up in this many throws. */
    static int[] roll(int seed, int times) {
        int[] counts = new int[6];
        for (int i = 0; i < times; i++) {
            seed = next(seed);
            int face = Math.abs(seed) % 6;
            counts[face]++;
        }
        return counts;
    }

    static int next(int seed) {
        return seed * 1103515245 + 12345;
    }

    public static void main(String[] arguments) {
        System.out.println(java.util.Arrays.toString(roll(1, 1_000_000)));
    }
}
