package ibrik.platform;

import ibrik.vm.LeftOutError;

/** Which of Unicode's larger tables the image holds for the sake of code that rarely needs them. */
public final class Unicode {
    static final String NAMES = "java/lang/uniName.dat";

    /** Whether a regular expression can have {@code \N}. */
    public static boolean hasNames;
    /** Whether a locale of the image changes case by the marks around a letter. */
    public static boolean hasCasingByMarks;

    private Unicode() {}

    static void onConstants(Class<?> user, Object[] constants) {
        for (int index = 0; ClassPath.holds(user) && index < constants.length; index++) {
            hasNames |= constants[index] instanceof String text && text.contains("\\N{");
        }
    }

    public static LeftOutError withoutNames() {
        return new LeftOutError("The table of the names of characters", "--resources " + NAMES);
    }
}
