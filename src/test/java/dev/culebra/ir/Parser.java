package dev.culebra.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link Printer} writes, for tests. Names are free, {@code ;} starts a comment, and a block must come after
 * the blocks that lead forward to it. The text goes through a {@link Builder}, so what can be folded is.
 */
public final class Parser {
    private final Map<String, Function> functions;
    private final Builder b;
    private final Map<String, Value> values = new HashMap<>();
    private final Map<String, Block> blocks = new HashMap<>();
    private final Map<String, Table> tables = new HashMap<>();
    private final Set<String> headers = new HashSet<>();
    private final Set<String> cold = new HashSet<>();
    private final Map<String, Double> probabilities = new HashMap<>();

    private Parser(Function function, Map<String, Function> functions) {
        this.functions = functions;
        this.b = new Builder(function);
    }

    /**
     * Reads one or more functions, the entry first. The program has every slot of the frame.
     *
     * @throws IllegalArgumentException quoting the line that makes no sense
     */
    public static Program parse(String text) {
        List<List<String>> sections = new ArrayList<>();
        for (String raw : text.lines().toList()) {
            String line = raw.replaceFirst("(^|\\s);.*", "").strip();
            if (line.isEmpty()) continue;
            if (sections.isEmpty() || line.matches("(pure )?function .*")) sections.add(new ArrayList<>());
            sections.getLast().add(line);
        }
        Map<String, Function> byName = new HashMap<>();
        List<Function> declared = sections.stream().map(Parser::declaration).toList();
        for (Function function : declared) byName.put(function.name, function);
        for (int k = 0; k < declared.size(); k++) {
            List<String> lines = sections.get(k);
            new Parser(declared.get(k), byName).body(lines.subList(1, lines.size()));
        }
        return new Program(declared, Frame.MAX_SLOTS);
    }

    private static Function declaration(List<String> lines) {
        String line = lines.get(0);
        if (!line.matches("(pure )?function .+ -> \\w+") || lines.size() < 2) throw unreadable(line, null);
        List<String> params = words(between(lines.get(1), '(', ')'));
        List<Type> types = new ArrayList<>();
        for (int k = 1; k < params.size(); k += 2) types.add(type(params.get(k)));
        int arrow = line.lastIndexOf(" -> ");
        String name = line.substring(line.indexOf("function ") + "function ".length(), arrow);
        return new Function(name, types, type(line.substring(arrow + " -> ".length())), line.startsWith("pure "));
    }

    private void body(List<String> lines) {
        Set<String> labels = new HashSet<>();
        for (String line : lines) {
            List<String> words = words(line);
            if (line.endsWith(":")) labels.add(labelName(line));
            if (line.endsWith(" cold:") || (line.endsWith(":") && words.contains("cold"))) cold.add(labelName(line));
            if (line.endsWith(":") && line.contains(" p=")) {
                probabilities.put(labelName(line), Double.valueOf(line.replaceFirst(".* p=([^ :]+).*", "$1")));
            }
            if (words.get(0).equals("jump") && labels.contains(words.getLast())) headers.add(words.getLast());
            if (words.get(0).equals("data")) tables.put(words.get(1), table(words.get(2), between(line, '[', ']')));
        }
        bindParameters(lines.get(0), b.parameters());
        for (String line : lines.subList(1, lines.size())) {
            try {
                if (line.endsWith(":")) label(line);
                else if (b.isOpen() && !line.startsWith("data ")) instruction(line);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw unreadable(line, e);
            }
        }
        b.finish();
    }

    private void label(String line) {
        String name = labelName(line);
        if (b.isOpen()) throw new IllegalArgumentException("the block before it is not ended");
        if (!b.isReached(block(name))) return;
        Value[] arguments = b.enter(block(name));
        if (headers.contains(name)) {
            Block.Role role = Block.Role.PLAIN;
            for (Block.Role each : Block.Role.values()) {
                if (line.endsWith(" " + each.name().toLowerCase(Locale.ROOT) + ":")) role = each;
            }
            Block header = b.loop(role, arguments);
            blocks.put(name, header);
            arguments = header.params;
        }
        bindParameters(line, arguments);
    }

    private void bindParameters(String label, Value[] arguments) {
        List<String> words = words(between(label, '(', ')'));
        for (int k = 0; 2 * k < words.size(); k++) values.put(words.get(2 * k), arguments[k]);
    }

    /** {@code [name type =] op operands [#imm] [[aux]] [@callee] [-> targets]} */
    private void instruction(String line) {
        String[] aroundCallee = line.split(" @", 2);
        String[] aroundArrow = aroundCallee[0].split("->", 2);
        List<String> inBrackets = words(between(aroundArrow[0], '[', ']'));
        List<String> words = words(aroundArrow[0].replaceFirst("\\[.*", ""));
        boolean hasResult = words.size() > 2 && words.get(2).equals("=");
        String name = words.get(0);
        Type type = hasResult ? type(words.get(1)) : Type.VOID;
        if (hasResult) words.subList(0, 3).clear();
        Op op = constant(Op.class, words.removeFirst());
        long imm = !words.isEmpty() && words.getLast().startsWith("#")
                ? Long.parseLong(words.removeLast().substring(1))
                : 0;
        Value[] args = words.stream().map(this::operand).toArray(Value[]::new);
        Block[] targets = words(aroundArrow.length > 1 ? aroundArrow[1] : "").stream()
                .map(this::block)
                .toArray(Block[]::new);
        switch (op) {
            case JUMP -> b.jump(targets[0], args);
            case BRANCH -> b.branch(args[0], targets[0], targets[1]);
            case SWITCH -> b.switchOn(args[0], numbers(inBrackets), targets);
            case RETURN -> b.ret(args);
            case EXIT -> {
                if (inBrackets.isEmpty()) b.exit((int) imm, args);
                else b.returnBy((int) imm, args);
            }
            case CHECK -> b.check(args[0], (int) imm, Arrays.copyOfRange(args, 1, args.length));
            default -> {
                Object aux = switch (op) {
                    case LOAD, STORE -> access(inBrackets);
                    case SHUFFLE, VECTOR -> numbers(inBrackets);
                    case REDUCE -> constant(Op.class, inBrackets.get(0));
                    case CALL -> named(functions, aroundCallee[1]);
                    case TABLE -> named(tables, name);
                    default -> null;
                };
                Value result = b.emit(op, type, imm, aux, args);
                if (hasResult) values.put(name, result);
            }
        }
    }

    private Block block(String name) {
        return blocks.computeIfAbsent(name, _ -> {
            Block block = b.block(probabilities.getOrDefault(name, Double.NaN));
            block.isCold = cold.contains(name);
            return block;
        });
    }

    private Value operand(String word) {
        if (!word.matches("(-?(\\d|Infinity)|NaN|true\\b|false\\b).*")) return named(values, word);
        String[] parts = word.split(":x", 2);
        Kind kind = kindOf(parts[0]);
        return b.constant(Type.of(kind, parts.length > 1 ? Integer.parseInt(parts[1]) : 1), bits(kind, parts[0]));
    }

    private static Kind kindOf(String literal) {
        if (literal.equals("true") || literal.equals("false")) return Kind.BOOL;
        if (literal.endsWith("f")) return Kind.F32;
        if (literal.endsWith("b")) return Kind.I8;
        if (literal.endsWith("s")) return Kind.I16;
        if (literal.endsWith("L")) return Kind.I64;
        return literal.matches("-?\\d+") ? Kind.I32 : Kind.F64;
    }

    private static long bits(Kind kind, String literal) {
        String digits = literal.replaceFirst("[fLbs]$", "");
        if (digits.startsWith("NaN/")) return Long.parseLong(digits.substring("NaN/".length()));
        return switch (kind) {
            case VOID, BOOL -> literal.equals("true") ? 1 : 0;
            case I8, I16, I32, I64 -> Long.parseLong(digits);
            case F32 -> Float.floatToRawIntBits(Float.parseFloat(digits));
            case F64 -> Double.doubleToRawLongBits(Double.parseDouble(digits));
        };
    }

    private static Table table(String elementName, String entries) {
        Element element = constant(Element.class, elementName);
        return new Table(
                element,
                words(entries).stream()
                        .mapToLong(word -> bits(element.kind, word))
                        .toArray());
    }

    private static Access access(List<String> words) {
        Element element = constant(Element.class, words.get(0));
        int scale = element.bytes;
        int displacement = 0;
        for (String word : words.subList(2, words.size())) {
            if (word.startsWith("*")) scale = Integer.parseInt(word.substring(1));
            else displacement = Integer.parseInt(word);
        }
        return new Access(element, constant(Region.class, words.get(1)), scale, displacement);
    }

    private static int[] numbers(List<String> words) {
        return words.stream().mapToInt(Integer::parseInt).toArray();
    }

    private static Type type(String word) {
        String[] parts = word.split("x", 2);
        return Type.of(constant(Kind.class, parts[0]), parts.length > 1 ? Integer.parseInt(parts[1]) : 1);
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
    }

    private static <T> T named(Map<String, T> names, String name) {
        T found = names.get(name);
        if (found == null) throw new IllegalArgumentException(name + " is not defined");
        return found;
    }

    private static String labelName(String line) {
        return line.replaceFirst("[ (:].*", "");
    }

    private static String between(String line, char open, char close) {
        int start = line.indexOf(open);
        return start < 0 ? "" : line.substring(start + 1, line.lastIndexOf(close));
    }

    private static List<String> words(String text) {
        return new ArrayList<>(text.isBlank() ? List.of() : List.of(text.strip().split("[,\\s]+")));
    }

    private static IllegalArgumentException unreadable(String line, @Nullable Exception cause) {
        return new IllegalArgumentException(
                "cannot read `" + line + "`" + (cause == null ? "" : ": " + cause.getMessage()), cause);
    }
}
