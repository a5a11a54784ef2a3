package objects;

import harness.Program;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;

/** For-each loops over the library's collections, their views, and iterables of the program's own. */
public final class Iterators implements Program {
    static final class Item {
        final int price;
        final int quantity;

        Item(int price, int quantity) {
            this.price = price;
            this.quantity = quantity;
        }
    }

    static final class Order implements Iterable<Item> {
        private final List<Item> items = new ArrayList<>();

        @Override
        public Iterator<Item> iterator() {
            return Collections.unmodifiableList(items).iterator();
        }
    }

    static final class Pages<T> implements Iterable<List<T>> {
        private final List<T> all;
        private final int size;

        Pages(List<T> all, int size) {
            this.all = all;
            this.size = size;
        }

        @Override
        public Iterator<List<T>> iterator() {
            return new Iterator<List<T>>() {
                private int start;

                @Override
                public boolean hasNext() {
                    return start < all.size();
                }

                @Override
                public List<T> next() {
                    if (!hasNext()) {
                        throw new NoSuchElementException();
                    }
                    int from = start;
                    start = Math.min(start + size, all.size());
                    return all.subList(from, start);
                }
            };
        }
    }

    private final List<Order> orders = new ArrayList<>();
    private final Map<String, Order> byCustomer = new LinkedHashMap<>();
    private final Deque<Item> returns = new ArrayDeque<>();

    public Iterators() {
        Random random = new Random(3);
        for (int i = 0; i < 150; i++) {
            Order order = new Order();
            for (int lines = 1 + random.nextInt(6); lines > 0; lines--) {
                order.items.add(new Item(100 + random.nextInt(900), 1 + random.nextInt(4)));
            }
            orders.add(order);
            byCustomer.put("customer" + i, order);
            returns.add(order.items.get(0));
        }
    }

    private static long total(Order order) {
        long total = 0;
        for (Item item : order) {
            total += (long) item.price * item.quantity;
        }
        return total;
    }

    @Override
    public long run() {
        long checksum = 0;
        for (List<Order> page : new Pages<>(orders, 8)) {
            long largest = 0;
            for (Order order : page) {
                largest = Math.max(largest, total(order));
            }
            checksum = checksum * 31 + largest;
        }
        for (Map.Entry<String, Order> entry : byCustomer.entrySet()) {
            for (Item item : entry.getValue().items) {
                if (item.quantity > 2) {
                    checksum += entry.getKey().length();
                }
            }
        }
        for (Item item : returns) {
            checksum -= item.price;
        }
        return checksum;
    }
}
