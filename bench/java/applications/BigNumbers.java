package applications;

import harness.Program;
import java.math.BigInteger;
import java.util.Random;

/** BigInteger at work: a series for e, fractions, a modular power, and decimal conversion both ways. */
public final class BigNumbers implements Program {
    private final BigInteger modulus = new BigInteger(256, new Random(42)).setBit(255).setBit(0);
    private final BigInteger exponent = BigInteger.valueOf(65_537);
    private final BigInteger scale = BigInteger.TEN.pow(80);

    private BigInteger scaledE() {
        BigInteger sum = BigInteger.ZERO;
        BigInteger term = scale;
        for (int n = 1; term.signum() > 0; n++) {
            sum = sum.add(term);
            term = term.divide(BigInteger.valueOf(n));
        }
        return sum;
    }

    private static BigInteger harmonicNumerator(int terms) {
        BigInteger numerator = BigInteger.ZERO;
        BigInteger denominator = BigInteger.ONE;
        for (int n = 1; n <= terms; n++) {
            BigInteger next = BigInteger.valueOf(n);
            numerator = numerator.multiply(next).add(denominator);
            denominator = denominator.multiply(next);
        }
        return numerator.divide(numerator.gcd(denominator));
    }

    @Override
    public long run() {
        BigInteger e = new BigInteger(scaledE().toString());
        BigInteger message = e.pow(3).multiply(harmonicNumerator(24)).shiftRight(5).mod(modulus);
        return message.modPow(exponent, modulus).hashCode();
    }
}
