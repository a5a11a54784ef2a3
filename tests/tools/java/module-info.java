module shop {
    requires java.instrument;
    requires static java.management;
}
