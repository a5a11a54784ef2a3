package modern;

import harness.Program;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Core reflection, which is built on method handles: through constants, and through tables as a mapper has them. */
public final class Reflection implements Program {
    public static final class Account {
        public int number;
        public long balance;
        public String owner = "nobody";

        public Account(int number) {
            this.number = number;
        }

        public long deposit(long amount) {
            return balance += amount;
        }

        public int getNumber() {
            return number;
        }

        public String getOwner() {
            return owner;
        }
    }

    private static final Constructor<Account> OPEN;
    private static final Method DEPOSIT;
    private static final Field BALANCE;

    static {
        try {
            OPEN = Account.class.getConstructor(int.class);
            DEPOSIT = Account.class.getMethod("deposit", long.class);
            BALANCE = Account.class.getField("balance");
        } catch (ReflectiveOperationException missing) {
            throw new LinkageError("Account has changed", missing);
        }
    }

    private final Method[] getters;
    private final Field[] fields;

    public Reflection() throws ReflectiveOperationException {
        getters = new Method[] {Account.class.getMethod("getNumber"), Account.class.getMethod("getOwner")};
        fields = new Field[] {Account.class.getField("number"), Account.class.getField("owner")};
    }

    private static long throughConstants(int number) throws ReflectiveOperationException {
        Account account = OPEN.newInstance(number);
        BALANCE.setLong(account, 500);
        return (Long) DEPOSIT.invoke(account, number * 3L) + BALANCE.getLong(account);
    }

    private long throughTables(Account from) throws ReflectiveOperationException {
        Account to = new Account(0);
        for (Field field : fields) {
            field.set(to, field.get(from));
        }
        long sum = 0;
        for (Method getter : getters) {
            sum += getter.invoke(to).hashCode();
        }
        return sum;
    }

    @Override
    public long run() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum += throughConstants(i);
        }
        for (int i = 0; i < 60; i++) {
            sum += throughTables(new Account(i));
        }
        return sum;
    }
}
