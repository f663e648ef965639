package dev.culebra.bytecode;

final class Classes {
    private Classes() {}

    static boolean isLibraryMethod(String method) {
        return method.startsWith("java.");
    }

    static String nameOf(Class<?> type) {
        return type.getTypeName();
    }
}
