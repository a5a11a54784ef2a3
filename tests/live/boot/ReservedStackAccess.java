package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The JDK does not export its own, and the VM goes by the name alone. */
@Retention(RetentionPolicy.RUNTIME)
public @interface ReservedStackAccess {}
