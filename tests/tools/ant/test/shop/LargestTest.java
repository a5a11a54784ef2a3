package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LargestTest {
    @Test
    public void largestOfMany() {
        assertEquals(999, Prices.largest(200_000));
    }
}
