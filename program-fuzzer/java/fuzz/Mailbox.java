package fuzz;

import java.util.concurrent.atomic.AtomicLong;

/** All that a program shares with another thread. */
public final class Mailbox {
    public int value;
    public Pair item;
    public volatile boolean isAsked;
    public volatile boolean isReady;
    public final AtomicLong counter = new AtomicLong();

    public synchronized void add(int step) {
        value += step;
    }

    public synchronized boolean isReady() {
        return isReady;
    }
}
