package objects;

import harness.Program;
import java.util.Random;

/** Transfers that mostly succeed, under try-with-resources and finally. A few throw, near their handler or far. */
public final class Exceptions implements Program {
    /** An expected outcome, so it has no stack trace. */
    static final class Declined extends Exception {
        private static final long serialVersionUID = 1;
        final long shortfall;

        Declined(long shortfall) {
            super("insufficient funds", null, false, false);
            this.shortfall = shortfall;
        }
    }

    static final class Account {
        long balance = 2000;

        void withdraw(long amount) throws Declined {
            if (amount > balance) {
                throw new Declined(amount - balance);
            }
            balance -= amount;
        }
    }

    static final class Journal {
        int open;
        int committed;
        int abandoned;
    }

    static final class Transaction implements AutoCloseable {
        private final Journal journal;
        private boolean isCommitted;

        Transaction(Journal journal) {
            this.journal = journal;
            journal.open++;
        }

        void commit() {
            isCommitted = true;
            journal.committed++;
        }

        @Override
        public void close() {
            journal.open--;
            if (!isCommitted) {
                journal.abandoned++;
            }
        }
    }

    private final String[] amounts = new String[250];
    private final int[] payers = new int[amounts.length];

    public Exceptions() {
        Random random = new Random(11);
        for (int i = 0; i < amounts.length; i++) {
            amounts[i] = Integer.toString(random.nextInt(25) == 0 ? 50_000 : 1 + random.nextInt(300));
            payers[i] = random.nextInt(8);
        }
        amounts[100] = "12.50";
    }

    private static void transfer(Journal journal, Account from, Account to, long amount) throws Declined {
        try (Transaction transaction = new Transaction(journal)) {
            from.withdraw(amount);
            to.balance += amount;
            transaction.commit();
        }
    }

    @Override
    public long run() {
        Account[] accounts = new Account[8];
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = new Account();
        }
        Journal journal = new Journal();
        long checksum = 0;
        for (int i = 0; i < amounts.length; i++) {
            Account payer = accounts[payers[i]];
            try {
                transfer(journal, payer, accounts[i % accounts.length], Long.parseLong(amounts[i]));
            } catch (Declined declined) {
                checksum += declined.shortfall;
            } catch (NumberFormatException malformed) {
                checksum -= i;
            } finally {
                checksum = checksum * 31 + payer.balance;
            }
        }
        return checksum + journal.open + 1000L * journal.committed + journal.abandoned;
    }
}
