package seaway;

/** Written by the test in {@code wire/tags.rs}, from the definitions there. Do not edit it. */
final class Wire {
    private Wire() {}

    interface Sent {
        int GREETING = 0;
        int REQUEST = 1;
        int ANSWER = 2;
        int PASSING_ERROR = 3;
        int REFUSAL = 4;
        int ERROR = 5;
    }

    interface Question {
        int DONE = 0;
        int SETTING = 1;
        int BOOT_CLASS = 2;
        int MAP_FILE = 3;
        int START_STRESS = 4;
        int BODY = 5;
        int RESOLVE = 6;
        int IS_INITIALIZED = 7;
        int SELECT_METHOD = 8;
        int ONLY_IMPLEMENTATION = 9;
        int ONLY_SUBTYPE = 10;
        int NO_FINALIZABLE_SUBCLASS = 11;
        int VTABLE_OFFSET = 12;
        int INSTALL_STUB = 13;
        int INSTALL_METHOD = 14;
        int VALUE_AT = 15;
        int LINKED_METHOD = 16;
        int INSTANCE_FIELDS = 17;
    }

    interface Source {
        int OFFSET = 0;
        int VALUE = 1;
        int CONSTANT = 2;
        int ADDRESS = 3;
        int SWITCH = 4;
        int NUMERIC_FLAG = 5;
        int TEXT_FLAG = 6;
        int FIRST_ELEMENT = 7;
    }

    interface Definition {
        int CLASS = 0;
        int METHOD = 1;
        int OBJECT = 2;
        int FORGET = 3;
    }

    interface ItemKind {
        int LDC = 18;
        int GET_STATIC = 178;
        int PUT_STATIC = 179;
        int GET_FIELD = 180;
        int PUT_FIELD = 181;
        int INVOKE_VIRTUAL = 182;
        int INVOKE_SPECIAL = 183;
        int INVOKE_STATIC = 184;
        int INVOKE_INTERFACE = 185;
        int INVOKE_DYNAMIC = 186;
        int CLASS = 187;
        int NEW_ARRAY = 188;
        int NEW_REFERENCE_ARRAY = 189;
        int PARAMETER = 256;
        int PROFILE_ROW = 257;
    }

    interface Datum {
        int INT = 0;
        int LONG = 1;
        int FLOAT = 2;
        int DOUBLE = 3;
        int NULL = 4;
        int OBJECT = 5;
        int DEAD = 6;
        int REGISTER = 7;
        int STACK = 8;
        int LOCK = 9;
        int VIRTUAL = 10;
    }

    interface Assumed {
        int NO_SUBCLASS = 0;
        int ONLY_SUBTYPE = 1;
        int ONLY_IMPLEMENTATION = 2;
        int NO_FINALIZABLE_SUBCLASS = 3;
        int CALL_SITE_TARGET = 4;
    }

    interface SiteTag {
        int MARK = 0;
        int OBJECT = 1;
        int CLASS = 2;
        int JAVA_CALL = 3;
        int HANDLER = 4;
        int FOREIGN_CALL = 5;
        int POLL = 6;
        int NULL_CHECK = 7;
        int ENTRY_GUARD = 8;
    }

    interface Kind {
        int BOOLEAN = 0;
        int BYTE = 1;
        int CHAR = 2;
        int SHORT = 3;
        int INT = 4;
        int LONG = 5;
        int FLOAT = 6;
        int DOUBLE = 7;
        int REFERENCE = 8;
    }

    interface ValueKind {
        int INT = 0;
        int LONG = 1;
        int FLOAT = 2;
        int DOUBLE = 3;
        int OOP = 4;
        int NARROW_OOP = 5;
    }

    interface Resume {
        int REEXECUTE = 0;
        int AFTER_CALL = 1;
        int RETHROW = 2;
    }
}
