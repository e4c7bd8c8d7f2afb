package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import java.util.ArrayList;
import java.util.List;

/** Makes the record of a class that has its parent's fields and tables, and further interfaces. */
public final class Subclasses {
    private Subclasses() {}

    /** The parent is shallower than the shortest display, and overrides only methods of Object. */
    public static int newRecord(Class<?> parentClass, String name, Class<?>[] interfaces) {
        int parent = ClassPatch.of(parentClass).record;
        int displayBytes = 4 * Layout.DISPLAY_MINIMUM;
        int recordBytes = Layout.CLASS_VTABLE + 4 * ArrayClasses.VTABLE_SLOTS;
        int record = ArrayClasses.allocate(null, displayBytes + recordBytes) + displayBytes;
        for (int offset = -displayBytes; offset < recordBytes; offset += 4) {
            Raw.pokeInt(record + offset, Raw.peekInt(parent + offset));
        }
        int depth = Records.depth(parent) + 1;
        Raw.pokeInt(record - 4 * depth, record);
        Raw.pokeInt(record + Layout.CLASS_DEPTH, depth);
        Raw.pokeInt(record + Layout.CLASS_NAME, Texts.write(null, name));

        List<Class<?>> all = new ArrayList<>();
        addSupertypes(all, interfaces);
        for (Class<?> above = parentClass; above != null; above = above.getSuperclass()) {
            addSupertypes(all, above.getInterfaces());
        }
        writeInterfaceTable(record, all);
        return record;
    }

    public static void setMirror(int record, ClassPatch mirror) {
        Raw.pokeReference(record + Layout.CLASS_MIRROR, mirror);
        Kernel.addRoot(record + Layout.CLASS_MIRROR);
        Raw.releaseFence();
    }

    private static void addSupertypes(List<Class<?>> all, Class<?>[] interfaces) {
        for (Class<?> type : interfaces) {
            if (!all.contains(type)) {
                all.add(type);
                addSupertypes(all, type.getInterfaces());
            }
        }
    }

    private static void writeInterfaceTable(int record, List<Class<?>> interfaces) {
        char[] table = null;
        for (int size = 1; table == null; size *= 2) {
            table = withoutCollisions(interfaces, size);
        }
        int address = ArrayClasses.allocate(null, 2 * table.length);
        for (int index = 0; index < table.length; index++) {
            Raw.pokeChar(address + 2 * index, table[index]);
        }
        Raw.pokeInt(record + Layout.CLASS_INTERFACES, address);
        Raw.pokeInt(record + Layout.CLASS_INTERFACE_MASK, 2 * table.length - 2);
    }

    /** Null if two of the ids need the same entry. */
    private static char[] withoutCollisions(List<Class<?>> interfaces, int size) {
        char[] table = new char[size];
        for (Class<?> type : interfaces) {
            int id = Raw.peekInt(ClassPatch.of(type).record + Layout.CLASS_INTERFACE_ID);
            if (table[id / 2 % size] != 0) {
                return null;
            }
            table[id / 2 % size] = (char) id;
        }
        return table;
    }
}
