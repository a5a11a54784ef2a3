//! Runs Seaway as the top-tier JIT of a stock HotSpot.
