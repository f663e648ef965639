/** A mistake in a script's text. */
class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1;

    ScriptException(int line, String problem) {
        super(line + ": " + problem);
    }
}
