import com.google.protobuf.*;
import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import telemetry.*;

/** Telemetry on the wire, through generated classes and through descriptors. */
public class Main {
    public static void main(String[] args) throws Exception {
        Batch batch = Batch.newBuilder().setDevice(-2L).putErrors("crc", 3).putErrors("timeout", -1).setNote("Größe ✓")
            .addReadings(Reading.newBuilder().setChannel("flow").setAnalog(12.75).addAllHistory(List.of(1f, 2.5f, Float.NaN)))
            .addReadings(Reading.newBuilder().setChannel("pulses").setCount(-1L << 40).setQuality(Reading.Quality.STALE))
            .addReadings(Reading.newBuilder().setRaw(ByteString.copyFromUtf8("\0\1ab")))
            .build();
        byte[] wire = batch.toByteArray();
        System.out.println(HexFormat.of().formatHex(wire));
        System.out.println(batch);
        ByteBuffer direct = ByteBuffer.allocateDirect(wire.length).put(wire).flip();
        System.out.println(Batch.parseFrom(direct).equals(batch) + " " + Batch.parseFrom(wire).getReadings(1).getValueCase());

        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (Reading reading : batch.getReadingsList()) reading.writeDelimitedTo(stream);
        InputStream in = new ByteArrayInputStream(stream.toByteArray());
        for (Reading reading; (reading = Reading.parseDelimitedFrom(in)) != null; ) System.out.println(TextFormat.shortDebugString(reading));

        Batch.Builder edited = batch.toBuilder().clearReadings();
        TextFormat.merge("readings { channel: 'typed' count: 5 } errors { key: 'crc' value: 4 }", edited);
        edited.setField(Batch.getDescriptor().findFieldByName("device"), 9L);
        DynamicMessage dynamic = DynamicMessage.parseFrom(Batch.getDescriptor(), edited.build().toByteString());
        dynamic.getAllFields().forEach((field, value) -> System.out.println(field.getFullName() + " " + field.getType()));
        System.out.println(TextFormat.shortDebugString(Any.pack(edited.build()).unpack(Batch.class)));
        System.out.println(TextFormat.shortDebugString(Timestamp.parseFrom(wire)));
        try {
            Batch.parseFrom(Arrays.copyOf(wire, 20));
        } catch (InvalidProtocolBufferException e) {
            System.out.println(e.getMessage());
        }
    }
}
