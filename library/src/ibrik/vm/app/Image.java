package ibrik.vm.app;

import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import ibrik.vm.Bytes;
import ibrik.vm.Items;
import ibrik.vm.Signatures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * An app image that is whole, is for this firmware and has any signature that this needs, as
 * {@code builder/src/app_image/format.rs} wrote it. That says nothing of its classes.
 */
final class Image {
    private static final String MAGIC = "ibrikapp";
    private static final int VERSION = 1;

    private static final int VERSION_AT = 8;
    private static final int LENGTH_AT = 12;
    private static final int BUILD_ID_AT = 16;
    private static final int BODY_LENGTH_AT = 32;
    private static final int HEADER_BYTES = 36;

    private static final int MAX_BODY_BYTES = 256 << 20;
    private static final int MAX_NAME_BYTES = 255;

    /** With its signature, if it has one. */
    final byte[] file;
    final String name;
    final String mainClass;
    final String[] arguments;
    final String[] assertions;
    /** Internal names, sorted. */
    final List<String> classNames = new ArrayList<>();
    /** Classes among them. Several resources may have one name. */
    volatile HashMap<String, List<Items>> files = new HashMap<>();
    final Items code;

    /** {@code purpose} is what it must have been signed for. */
    Image(byte[] file, int purpose) {
        this.file = file;
        int end = check(file);
        Signatures.check(purpose, file);
        byte[] buildId = Registry.buildId();
        if (!Arrays.equals(file, BUILD_ID_AT, BODY_LENGTH_AT, buildId, 0, buildId.length)) {
            throw new AppException(Reason.INCOMPATIBLE, "the app image was built for another firmware, "
                    + hex(file, BUILD_ID_AT) + ", and this is " + hex(buildId, 0)
                    + "; build it again with --app-for and this firmware's file");
        }
        try {
            byte[] body = inflate(file, end);
            Items sections = new Items(body, 0, body.length);
            name = sections.nextText();
            sections.next(); // the board's name, which is for the host
            mainClass = sections.nextText();
            arguments = sections.next().texts();
            assertions = sections.next().texts();
            for (Items classes = sections.next(); classes.hasNext(); ) {
                String internalName = classes.nextText();
                classNames.add(internalName);
                addFile(internalName + ".class", classes.next());
            }
            for (Items resources = sections.next(); resources.hasNext(); ) {
                addFile(resources.nextText(), resources.next());
            }
            code = sections.next();
        } catch (DataFormatException | IllegalArgumentException malformed) {
            throw damaged("is malformed");
        }
        if (!isName(name)) {
            throw damaged("has no name that an app may have");
        }
    }

    /** A build id, as {@code ibrik inspect} shows it. */
    static String hex(byte[] bytes, int start) {
        StringBuilder text = new StringBuilder();
        for (int at = start; at < start + BODY_LENGTH_AT - BUILD_ID_AT; at++) {
            text.append(Integer.toHexString(bytes[at] & 0xff | 0x100), 1, 3);
        }
        return text.toString();
    }

    /** Gives where the checksum lies. */
    private static int check(byte[] file) {
        if (!Bytes.startsWith(file, MAGIC)) {
            throw new AppException(Reason.DAMAGED,
                    "the bytes are no app image; make one with `ibrik build --app-for FIRMWARE`");
        }
        if (file.length < HEADER_BYTES) {
            throw damaged("is cut short");
        }
        int version = Bytes.getInt(file, VERSION_AT);
        if (version != VERSION) {
            throw new AppException(Reason.INCOMPATIBLE, "the app image has format version " + version
                    + ", and this firmware reads version " + VERSION
                    + "; build it with the ibrik that built the firmware");
        }
        int length = Bytes.getInt(file, LENGTH_AT);
        if (length > file.length) {
            throw damaged("is cut short: " + file.length + " of " + length + " bytes are there");
        }
        int end = length - 4;
        if (length < HEADER_BYTES + 4 || Bytes.crc(file, 0, end) != Bytes.getInt(file, end)) {
            throw damaged("is damaged: it fails its checksum");
        }
        return end;
    }

    private static byte[] inflate(byte[] file, int end) throws DataFormatException {
        int length = Bytes.getInt(file, BODY_LENGTH_AT);
        if (length < 0 || length > MAX_BODY_BYTES) {
            throw new DataFormatException();
        }
        byte[] body = new byte[length];
        Inflater inflater = new Inflater(true);
        inflater.setInput(file, HEADER_BYTES, end - HEADER_BYTES);
        for (int at = 0, count; at < length; at += count) {
            count = inflater.inflate(body, at, length - at);
            if (count == 0) {
                throw new DataFormatException();
            }
        }
        return body;
    }

    private void addFile(String fileName, Items contents) {
        files.putIfAbsent(fileName, new ArrayList<>(1));
        files.get(fileName).add(contents);
    }

    private static boolean isName(String name) {
        byte[] bytes = Items.utf8(name);
        boolean is = bytes.length > 0 && bytes.length <= MAX_NAME_BYTES;
        for (byte unit : bytes) {
            is &= unit < 0 || unit > ' ' && unit != 0x7f;
        }
        return is;
    }

    private static AppException damaged(String predicate) {
        return new AppException(Reason.DAMAGED, "the app image " + predicate + "; build or send it again");
    }
}
