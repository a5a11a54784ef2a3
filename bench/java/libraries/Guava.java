package libraries;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import harness.Program;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Guava's strings, collections, cache and hashes. */
public final class Guava implements Program {
    private static final String TEXT = "the sea, the tide, a gull, the quay, a rope, the keel, a sail, the sea, "
            + "a buoy, the wind, a gull, the mast, an oar, the tide, a knot, the bow, a net, the hull";

    private final Splitter splitter = Splitter.on(',').trimResults().omitEmptyStrings();
    private final LoadingCache<String, Long> hashes = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(8)
            .build(CacheLoader.from(it -> Hashing.murmur3_128().hashString(it, StandardCharsets.UTF_8).asLong()));

    @Override
    public long run() {
        List<String> words = splitter.splitToList(TEXT);
        Multiset<String> counts = HashMultiset.create(words);
        ImmutableListMultimap<Integer, String> byLength = Multimaps.index(words, String::length);
        long sum = Joiner.on('/').join(ImmutableSortedSet.copyOf(words)).length();
        for (String word : words) {
            sum += hashes.getUnchecked(word) + counts.count(word) + byLength.get(word.length()).size();
        }
        return sum;
    }
}
