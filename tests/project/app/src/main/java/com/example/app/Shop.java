package com.example.app;

import com.example.core.Cart;
import com.example.core.Item;
import org.acme.money.Money;

public final class Shop {
    private record Book(int pages) implements Item {
        @Override
        public Money price() {
            return new Money(3L * pages);
        }
    }

    private Shop() {}

    public static void main(String[] arguments) {
        Item[] items = new Item[100];
        int[] counts = new int[items.length];
        for (int i = 0; i < items.length; i++) {
            items[i] = new Book(i);
            counts[i] = i % 3;
        }
        Cart cart = new Cart(items, counts);
        long takings = 0;
        for (int sales = Integer.parseInt(arguments[0]); sales > 0; sales--) {
            takings += cart.total();
        }
        System.out.println(takings);
    }
}
