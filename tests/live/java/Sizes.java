package live;

/** {@code Instrumentation.getObjectSize}, with {@link Watched} as the agent. */
final class Sizes {
    static final class Objects {
        static Object once() throws Throwable {
            return Sweep.run(Objects.class, sweep -> {
                for (Object object : new Object[] {new Object(), "text", 1L, Object.class, Sweep.class, int.class}) {
                    sweep.under("instances").add(size(object));
                }
                for (int length = 0; length < 10; length++) {
                    sweep.under("arrays").add(size(new byte[length])).add(size(new char[length]));
                    sweep.add(size(new long[length])).add(size(new String[length]));
                }
                sweep.under("null").add(size(null));
            }, "sun.instrument.InstrumentationImpl::getObjectSize/1");
        }

        static long size(Object object) {
            try {
                return Watched.instrumentation.getObjectSize(object);
            } catch (NullPointerException refusal) {
                return -1;
            }
        }
    }
}
