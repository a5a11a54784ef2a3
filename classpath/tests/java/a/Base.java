package a;

public class Base {
    public int inherited;

    void local() {}

    void widened() {}

    public void twice() {}

    public final void sealed() {}

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
        inherited = 0;
    }

    public static class Middle extends Base {
        @Override
        protected void widened() {}

        @Override
        public void twice() {}
    }

    static void callLocal(Base base) {
        base.local();
    }

    static void callWidened(Base base) {
        base.widened();
    }
}
