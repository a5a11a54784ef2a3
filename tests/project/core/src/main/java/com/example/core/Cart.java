package com.example.core;

public final class Cart {
    private final Item[] items;
    private final int[] counts;

    public Cart(Item[] items, int[] counts) {
        this.items = items;
        this.counts = counts;
    }

    public synchronized long total() {
        long cents = 0;
        for (int i = 0; i < items.length; i++) {
            cents += items[i].price().times(counts[i]).cents();
        }
        return cents;
    }
}
