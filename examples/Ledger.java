/**
 * A hot loop that runs with a monitor held.
 *
 * <p>When the interpreter hands this loop to compiled code, the lock on the ledger moves into the new frame along
 * with the locals, and it is the compiled code that releases it.
 */
public class Ledger {
    private final long[] accounts = new long[16];

    /** Posts this many entries to a new ledger, and gives the sum of the balances that they left. */
    static long total(int entries) {
        Ledger ledger = new Ledger();
        long total = 0;
        synchronized (ledger) {
            for (int entry = 0; entry < entries; entry++) {
                int account = entry & 15;
                ledger.accounts[account] += entry % 100;
                total += ledger.accounts[account];
            }
        }
        return total;
    }

    public static void main(String[] arguments) {
        System.out.println(total(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000));
    }
}
