package dev.culebra.programs;

/** An exception as a result: equal to another as far as Java defines its class and message. */
record Thrown(Throwable exception) {
    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Thrown(Throwable theirs)) || theirs.getClass() != exception.getClass()) return false;
        return hasOpenMessage(exception)
                || hasOpenMessage(theirs)
                || message(exception).equals(message(theirs));
    }

    /** A segment's messages name its array or address, which differ between the copies of an input. */
    private static String message(Throwable exception) {
        return String.valueOf(exception.getMessage()).replaceAll("(@|0x|address: ?)\\p{XDigit}+x?\\p{XDigit}*", "");
    }

    /** Hot code throws one shared instance, with no trace and no message. */
    private static boolean hasOpenMessage(Throwable exception) {
        return exception instanceof NullPointerException
                || exception.getMessage() == null && exception.getStackTrace().length == 0;
    }

    /** With assertions on, the library throws what went wrong in its compiler as the cause of an error. */
    static boolean isCompilerFault(Throwable exception) {
        return exception instanceof AssertionError && exception.getCause() != null;
    }

    String withTrace() {
        StringBuilder text = new StringBuilder(exception.toString());
        text.setLength(Math.min(text.length(), 600));
        StackTraceElement[] trace = exception.getStackTrace();
        for (int k = 0; k < Math.min(trace.length, 6); k++)
            text.append("\n  at ").append(trace[k]);
        return text.toString();
    }

    @Override
    public int hashCode() {
        return exception.getClass().hashCode();
    }

    @Override
    public String toString() {
        return exception.toString();
    }
}
