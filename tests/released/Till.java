/** The program of which release 0.1.0 wrote the recording and the snapshots beside it. */
public class Till {
    interface Price {
        int cents();
    }

    record Item(int cents) implements Price {}

    static int total(Price[] prices) {
        int sum = 0;
        for (Price price : prices) {
            sum += price == null ? -1 : price.cents();
        }
        return sum;
    }

    static int doubled(int cents) {
        return cents + cents;
    }

    public static void main(String[] arguments) {
        Price[] prices = {new Item(3), new Item(4)};
        int sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += total(prices);
        }
        System.out.println(doubled(sum));
    }
}
