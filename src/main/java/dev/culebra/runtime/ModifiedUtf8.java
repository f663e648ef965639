package dev.culebra.runtime;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** The JVM's encoding of names. The data streams speak it, after a length of two bytes. */
final class ModifiedUtf8 {
    private ModifiedUtf8() {}

    static byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new DataOutputStream(bytes).writeUTF(text);
        } catch (IOException tooLong) {
            throw new UncheckedIOException(tooLong);
        }
        return Arrays.copyOfRange(bytes.toByteArray(), Short.BYTES, bytes.size());
    }

    static String decode(byte[] bytes) {
        byte[] counted = new byte[Short.BYTES + bytes.length];
        counted[0] = (byte) (bytes.length >> Byte.SIZE);
        counted[1] = (byte) bytes.length;
        System.arraycopy(bytes, 0, counted, Short.BYTES, bytes.length);
        try {
            return new DataInputStream(new ByteArrayInputStream(counted)).readUTF();
        } catch (IOException malformed) {
            throw new UncheckedIOException(malformed);
        }
    }
}
