package ibrik.vm;

/** Offsets and flags of the records in {@code image/}. A test holds each against its definition. */
public final class Layout {
    private Layout() {}

    public static final int OBJECT_STATUS = 4;
    public static final int OBJECT_FIELDS = 8;
    public static final int ARRAY_LENGTH = 8;
    public static final int ARRAY_ELEMENTS = 12;
    public static final int ARRAY_WIDE_ELEMENTS = 16;
    public static final int REFERENCE_SHIFT = 2;

    public static final int STATUS_TAG_MASK = 3;
    public static final int STATUS_TAG_HASH = 1;
    public static final int STATUS_HASH_SHIFT = 2;
    public static final int STATUS_THIN_STEP = 4;
    public static final int STATUS_THIN_COUNT_MASK = 1020;

    public static final int CLASS_SIZE = 0;
    public static final int CLASS_TRAITS = 4;
    public static final int CLASS_DEPTH = 8;
    public static final int CLASS_INTERFACE_MASK = 12;
    public static final int CLASS_INTERFACES = 16;
    public static final int CLASS_INTERFACE_ID = 20;
    public static final int CLASS_COMPONENT = 32;
    public static final int CLASS_MIRROR = 36;
    public static final int CLASS_INIT = 40;
    public static final int CLASS_NAME = 44;
    public static final int CLASS_VTABLE = 48;
    public static final int DISPLAY_MINIMUM = 6;

    public static final int TRAIT_ARRAY = 1;
    public static final int TRAIT_REFERENCE_ARRAY = 2;
    public static final int TRAIT_INTERFACE = 4;
    public static final int TRAIT_PRIMITIVE = 8;
    public static final int TRAIT_IN_DISPLAY = 16;
    public static final int TRAIT_LOADED = 32768;

    public static final int INIT_STATE = 0;
    public static final int INITIALIZED = 0;

    public static final int THREAD_LOCK_WORD = 16;
    public static final int THREAD_JAVA_THREAD = 20;
    public static final int THREAD_PROFILE_SITE = 28;

    public static final int METHOD_HIDDEN = 1;
    public static final int METHOD_CONSTRUCTOR = 2;
    public static final int METHOD_NATIVE = 4;

    public static final int SPAN_START = 0;
    public static final int SPAN_BYTES = 4;
    public static final int LAUNCH_STACK_BYTES = 8;
    public static final int LAUNCH_ARGUMENTS = 12;
    public static final int LAUNCH_PROPERTIES = 20;
}
