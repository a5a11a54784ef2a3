package libraries;

import harness.Program;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** The H2 database, in memory: an update, a lookup by key, and a grouped range scan. */
public final class H2 implements Program {
    private final PreparedStatement update;
    private final PreparedStatement lookup;
    private final PreparedStatement totals;

    public H2() throws SQLException {
        Connection connection = new org.h2.Driver().connect("jdbc:h2:mem:bench", new Properties());
        try (Statement statement = connection.createStatement()) {
            statement.execute("create table orders(id int primary key, customer varchar(20), amount int)");
            statement.execute("insert into orders select x, 'c' || mod(x, 7), mod(x * 37, 100) from system_range(1, 300)");
        }
        update = connection.prepareStatement("update orders set amount = ? where id = ?");
        lookup = connection.prepareStatement("select customer, amount from orders where id = ?");
        totals = connection.prepareStatement(
                "select customer, sum(amount) from orders where id between ? and ? group by customer order by 1");
    }

    private static long read(PreparedStatement query) throws SQLException {
        long sum = 0;
        try (ResultSet rows = query.executeQuery()) {
            while (rows.next()) {
                sum = sum * 31 + rows.getString(1).hashCode() + rows.getInt(2);
            }
        }
        return sum;
    }

    @Override
    public long run() throws SQLException {
        update.setInt(1, 55);
        update.setInt(2, 110);
        long sum = update.executeUpdate();
        for (int id = 10; id < 300; id += 100) {
            lookup.setInt(1, id);
            sum += read(lookup);
        }
        totals.setInt(1, 100);
        totals.setInt(2, 130);
        return sum + read(totals);
    }
}
