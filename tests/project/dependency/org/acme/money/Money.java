package org.acme.money;

/** Stands for a library that Maven would fetch. */
public record Money(long cents) {
    public Money times(int count) {
        return new Money(cents * count);
    }
}
