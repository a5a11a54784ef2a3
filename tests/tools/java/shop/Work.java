package shop;

/** Runs a method until it is hot, and prints its result and then the arguments. */
public class Work {
    public static int step(int value) {
        return value * 31 + 7;
    }

    public static int run() {
        int value = 0;
        for (int i = 0; i < 50_000; i++) {
            value = step(value);
        }
        return value;
    }

    public static void main(String[] arguments) {
        System.out.println(run());
        for (String argument : arguments) {
            System.out.println(argument);
        }
    }
}
