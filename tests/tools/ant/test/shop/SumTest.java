package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SumTest {
    @Test
    public void sumOfMany() {
        assertEquals(9_900_000, Prices.sum(200_000));
    }
}
