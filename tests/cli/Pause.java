/** Makes one method hot, waits for the end of its input, and then makes another hot. */
public class Pause {
    static int before(int x) {
        return x + 1;
    }

    static int after(int x) {
        return x + 2;
    }

    public static void main(String[] arguments) throws Exception {
        int sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum = before(sum);
        }
        System.out.println(sum);
        System.in.read();
        for (int i = 0; i < 20_000; i++) {
            sum = after(sum);
        }
        System.out.println(sum);
    }
}
