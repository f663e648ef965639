package dev.culebra.classfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The bytes of a class file, and the way to each method's code. It is not thread-safe. */
final class ClassBytes extends ClassReader {
    private static final int VERSION_OFFSET = 6;

    /** The name of the source file, if the class has one. */
    @Nullable
    String source;

    @Nullable
    SourceMap sourceMap;

    private final byte[] bytes;
    private final char[] buffer = new char[getMaxStringLength()];
    /** Where each method's Code attribute has its contents, by name and descriptor. */
    private final Map<String, Integer> codeOffsets = new HashMap<>();

    private CodeReader reading = new CodeReader();

    ClassBytes(byte[] bytes) {
        super(withKnownVersion(bytes));
        this.bytes = bytes;
        // The flags, the class and its superclass come before the interfaces.
        int fields = header + 8 + 2 * readUnsignedShort(header + 6);
        int attributes = indexMembers(indexMembers(fields));
        int name = find("SourceFile", attributes);
        if (name >= 0) source = readUTF8(name, buffer);
        int map = find("SourceDebugExtension", attributes);
        if (map >= 0) sourceMap = new SourceMap(new String(bytes, map, readInt(map - 4), UTF_8));
    }

    /** ASM rejects versions that it has not seen, though the parts read here do not change between them. */
    private static byte[] withKnownVersion(byte[] bytes) {
        bytes[VERSION_OFFSET] = 0;
        bytes[VERSION_OFFSET + 1] = Opcodes.V22;
        return bytes;
    }

    /** Gives the end of the table of fields or methods that starts here. */
    private int indexMembers(int table) {
        int at = table + 2;
        for (int left = readUnsignedShort(table); left > 0; left--) {
            int code = find("Code", at + 6);
            if (code >= 0) codeOffsets.put(readUTF8(at + 2, buffer) + readUTF8(at + 4, buffer), code);
            int attributes = readUnsignedShort(at + 6);
            for (at += 8; attributes > 0; attributes--) at += 6 + readInt(at + 2);
        }
        return at;
    }

    /** Gives where the attribute has its contents in the table that starts here, or -1. */
    private int find(String attribute, int table) {
        int at = table + 2;
        for (int left = readUnsignedShort(table); left > 0; left--, at += 6 + readInt(at + 2)) {
            if (readUTF8(at, buffer).equals(attribute)) return at + 6;
        }
        return -1;
    }

    /** Gives the method's instructions as they are encoded; null if it has none here. */
    byte @Nullable [] codeOf(String name, String descriptor) {
        Integer at = codeOffsets.get(name + descriptor);
        // The sizes of the stack and the locals come before the length.
        return at == null ? null : Arrays.copyOfRange(bytes, at + 8, at + 8 + readInt(at + 4));
    }

    CodeReader parse(String wantedName, String wantedDescriptor) {
        reading = new CodeReader();
        reading.sourceMap = sourceMap;
        accept(
                new ClassVisitor(Opcodes.ASM9) {
                    @Override
                    public @Nullable MethodVisitor visitMethod(
                            int access, String name, String descriptor, String signature, String[] exceptions) {
                        return name.equals(wantedName) && descriptor.equals(wantedDescriptor) ? reading : null;
                    }
                },
                SKIP_FRAMES);
        return reading;
    }

    @Override
    protected void readBytecodeInstructionOffset(int offset) {
        reading.offset = offset;
    }
}
