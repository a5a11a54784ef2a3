package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** Closures, composed functions, comparator chains and Optional. */
public final class Lambdas implements Program {
    record Address(String city, int zone) {}

    record Parcel(int grams, int priority, Address address) {
        Optional<Address> destination() {
            return Optional.ofNullable(address);
        }
    }

    record Quote(int cents) {
        Quote plus(int extra) {
            return new Quote(cents + extra);
        }
    }

    private static final Comparator<Parcel> LOADING_ORDER =
            Comparator.comparingInt(Parcel::priority).reversed().thenComparingInt(Parcel::grams);

    private final List<Parcel> parcels = new ArrayList<>();
    private final List<Predicate<Parcel>> rules = List.of(p -> p.grams() < 1900, p -> p.priority() > 0);

    public Lambdas() {
        Random random = new Random(5);
        for (int i = 0; i < 150; i++) {
            Address address = random.nextInt(8) == 0 ? null : new Address("city" + i, random.nextInt(5));
            parcels.add(new Parcel(50 + random.nextInt(2000), random.nextInt(4), address));
        }
    }

    private static <T, A> A fold(List<T> items, A start, BiFunction<A, T, A> step) {
        A result = start;
        for (T item : items) {
            result = step.apply(result, item);
        }
        return result;
    }

    private static Quote quote(Parcel parcel) {
        int surcharge = parcel.destination().map(Address::zone).filter(zone -> zone > 1).map(zone -> zone * 20).orElse(0);
        Function<Parcel, Quote> byWeight = p -> new Quote(200 + p.grams() / 10);
        return byWeight.andThen(quote -> quote.plus(surcharge)).apply(parcel);
    }

    @Override
    public long run() {
        Predicate<Parcel> accepted = rules.get(0).and(rules.get(1));
        List<Parcel> urgent = new ArrayList<>();
        parcels.forEach(parcel -> {
            if (accepted.test(parcel) && parcel.grams() < 700) {
                urgent.add(parcel);
            }
        });
        urgent.sort(LOADING_ORDER);
        Quote total = fold(parcels, new Quote(0), (sum, parcel) -> sum.plus(quote(parcel).cents()));
        return total.cents() + fold(urgent, 0L, (hash, parcel) -> hash * 31 + parcel.grams());
    }
}
