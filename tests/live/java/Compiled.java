package live;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The method is never inlined, and the test fails unless Seaway's code for it was entered. */
@Retention(RetentionPolicy.RUNTIME)
@interface Compiled {
    /** Whether that code is an OSR entry, which the VM is left to ask for. */
    boolean osr() default false;
}
