package dev.culebra.classfile;

import dev.culebra.ir.Position;
import dev.culebra.ir.Span;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** A method's bytecode, cut into basic blocks. Only Java enters exception handlers, so they have no blocks. */
public final class MethodBody {
    /** Catches {@code type} from the instructions {@code start <= i < end}, and goes on at {@code target}. */
    public record Handler(int start, int end, int target, String type) {
        public boolean covers(int index) {
            return start <= index && index < end;
        }
    }

    /** A basic block: the instructions {@code start <= i < end}. */
    public static final class BasicBlock {
        public int start;
        public int end;
        /** These are the places, in the {@link LoopOrder}, of the blocks that may come next. */
        public int[] successors = {};

        public int predecessors;
        /** The locals that may be read before they are written. */
        public final BitSet live = new BitSet();
        /** Every way from here goes straight to a throw, so what is left to do is to make an exception. */
        public boolean isDoomed;
        /** Some way from here returns. */
        public boolean mayReturn;
    }

    /** The access flags of a method that the library has written. No method in a class file has them. */
    static final int GENERATED = Modifier.STATIC | Opcodes.ACC_MANDATED;

    public final Class<?> owner;
    public final String name;
    public final String descriptor;
    public final int access;
    /** This has a letter for each parameter, as {@link Bytecode#parameters} does. */
    public final String parameters;

    /** This is the letter of the result, as in {@link Bytecode#result}. */
    public final char result;

    public final String file;
    public final Bytecode[] code;
    public final List<Handler> handlers;
    public final int maxLocals;
    public final int maxStack;

    public final LoopOrder flow;
    /** These are the blocks, by their place in the {@link #flow}. */
    public final BasicBlock[] nodes;

    private final String title;
    private final @Nullable SourceMap sourceMap;
    private final int[] nodeOf;
    // These are worked out when first needed. A race only does that twice.
    private volatile @Nullable MethodFrames frames;
    private volatile @Nullable CallTree callTree;
    private volatile int @Nullable [] resumableHeaders;

    MethodBody(Class<?> owner, String file, int access, String name, String descriptor, CodeReader read) {
        this.owner = owner;
        this.file = file;
        this.access = access;
        this.name = name;
        this.descriptor = descriptor;
        title = Classes.nameOf(owner) + "." + name;
        parameters = (Modifier.isStatic(access) ? "" : "L") + Bytecode.parametersOf(descriptor);
        result = Bytecode.letterAt(descriptor, descriptor.indexOf(')') + 1);
        code = read.code.toArray(new Bytecode[0]);
        handlers = read.handlers;
        sourceMap = read.sourceMap;
        maxLocals = read.maxLocals;
        maxStack = read.maxStack;
        nodeOf = new int[code.length + 1];

        List<BasicBlock> cut = cutIntoBlocks();
        int[][] successors = new int[cut.size()][];
        for (int k = 0; k < successors.length; k++) successors[k] = successorsOf(cut.get(k));
        LoopOrder order = LoopOrder.of(successors);
        if (order == null) {
            throw new Refusal("a loop with two entries in " + title, "Write the loop in Java, whose loops have one.");
        }
        flow = order;
        nodes = new BasicBlock[flow.nodes.length];
        for (int place = 0; place < nodes.length; place++) {
            nodes[place] = cut.get(flow.nodes[place]);
            nodes[place].successors = successors[flow.nodes[place]];
        }
        for (BasicBlock node : nodes) {
            for (int k = 0; k < node.successors.length; k++) {
                node.successors[k] = flow.places[node.successors[k]];
                nodes[node.successors[k]].predecessors++;
            }
        }
        findDoomed();
        findLive();
        // Java may go on in a handler, so what that reads must be kept too.
        if (!handlers.isEmpty()) for (BasicBlock node : nodes) node.live.or(frames().liveAt(node.start));
    }

    private List<BasicBlock> cutIntoBlocks() {
        for (Bytecode instruction : code) for (int target : instruction.targets) code[target].isTarget = true;
        List<BasicBlock> cut = new ArrayList<>();
        for (int i = 0; i < code.length; i++) {
            if (i == 0 || code[i].isTarget || code[i - 1].endsBlock()) {
                cut.add(new BasicBlock());
                cut.getLast().start = i;
            }
            nodeOf[i] = cut.size() - 1;
            cut.getLast().end = i + 1;
        }
        return cut;
    }

    /** The next block comes first, which keeps the order close to the source's. */
    private int[] successorsOf(BasicBlock node) {
        Bytecode last = code[node.end - 1];
        int first = last.fallsThrough() ? 1 : 0;
        int[] successors = new int[first + last.targets.length];
        if (first == 1) successors[0] = nodeOf[node.end];
        for (int k = 0; k < last.targets.length; k++) successors[first + k] = nodeOf[last.targets[k]];
        return successors;
    }

    /** A loop that never returns may be the kernel's real work, so neither it nor the way to it is doomed. */
    private void findDoomed() {
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int place = nodes.length - 1; place >= 0; place--) {
                BasicBlock node = nodes[place];
                if (node.mayReturn) continue;
                node.mayReturn = code[node.end - 1].isReturn();
                for (int next : node.successors) node.mayReturn |= nodes[next].mayReturn;
                changed |= node.mayReturn;
            }
        }
        for (int place = nodes.length - 1; place >= 0; place--) {
            BasicBlock node = nodes[place];
            node.isDoomed = !node.mayReturn;
            for (int next : node.successors) node.isDoomed &= next > place && nodes[next].isDoomed;
        }
    }

    private void findLive() {
        BitSet live = new BitSet();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int place = nodes.length - 1; place >= 0; place--) {
                BasicBlock node = nodes[place];
                live.clear();
                for (int next : node.successors) live.or(nodes[next].live);
                for (int i = node.end - 1; i >= node.start; i--) {
                    if (code[i].isStore()) live.clear(code[i].operand);
                    else if (code[i].isLoad() || code[i].opcode == Opcodes.IINC) live.set(code[i].operand);
                }
                changed |= !live.equals(node.live);
                node.live.or(live);
            }
        }
    }

    /** Gives the locals that the loop with this header writes. */
    public BitSet assignedIn(int header) {
        BitSet assigned = new BitSet();
        for (int place = header; place <= flow.loopEnds[header]; place++) {
            for (int i = nodes[place].start; i < nodes[place].end; i++) {
                if (code[i].isStore() || code[i].opcode == Opcodes.IINC) assigned.set(code[i].operand);
            }
        }
        return assigned;
    }

    /**
     * Gives the locals that the loop with this header passes straight to {@code Jit.constant}, outside its inner loops.
     */
    public BitSet hintedIn(int header) {
        BitSet hinted = new BitSet();
        for (int place = header; place <= flow.loopEnds[header]; place++) {
            if (place > header && flow.loopEnds[place] >= 0) {
                place = flow.loopEnds[place];
                continue;
            }
            for (int i = nodes[place].start + 1; i < nodes[place].end; i++) {
                if (code[i].isHint() && code[i - 1].isLoad()) hinted.set(code[i - 1].operand);
            }
        }
        return hinted;
    }

    /** Tells whether it is the library's plumbing, which users' messages and reports leave out. */
    public boolean isHidden() {
        return access == MethodBody.GENERATED || (Classes.isOurs(owner) && !Classes.isMath(owner));
    }

    public Position position(int index, @Nullable Position caller) {
        // In these languages a plain loop may be a call into the library, and users look for it at their own line.
        if (caller != null
                && (owner.getName().startsWith("scala.") || owner.getName().startsWith("kotlin."))) return caller;
        // An instruction whose line the compiler made up belongs to the line before it.
        for (int k = index; k >= 0; k--) {
            Position raw = new Position(title, file, code[k].line, code[index].offset, caller);
            Position mapped = sourceMap == null ? raw : sourceMap.resolve(raw);
            if (mapped != null) return mapped;
        }
        return new Position(title, file, 0, code[index].offset, caller);
    }

    /** Gives a hash that is the same in every run, so that translation is too. */
    public long hash() {
        return (long) title.hashCode() << Integer.SIZE ^ descriptor.hashCode();
    }

    /** Gives the class and the name, as a {@link Position} has them. */
    public String title() {
        return title;
    }

    /** Adds a heading, and a line for each instruction. */
    public void list(List<Span> listing) {
        listing.add(new Span(title + descriptor + "\n", Position.NONE));
        int lastLine = 0;
        for (int i = 0; i < code.length; i++) {
            Position position = position(i, null);
            String note = position.line() == lastLine ? "" : "  // " + position;
            listing.add(new Span(BytecodePrinter.describe(code[i], code) + note + "\n", position));
            lastLine = position.line();
        }
    }

    /** Gives the instructions that can be reached from the block at this place. */
    public BitSet reachableFrom(int first) {
        BitSet instructions = new BitSet();
        List<Integer> places = new ArrayList<>(List.of(first));
        while (!places.isEmpty()) {
            BasicBlock node = nodes[places.removeLast()];
            if (instructions.get(node.start)) continue;
            instructions.set(node.start, node.end);
            for (int next : node.successors) places.add(next);
        }
        return instructions;
    }

    /** Gives the place of the block that holds an instruction, or -1 if only an exception leads there. */
    public int placeOf(int index) {
        return flow.places[nodeOf[index]];
    }

    public boolean hasLoop() {
        for (int end : flow.loopEnds) if (end >= 0) return true;
        return false;
    }

    /** Tells whether an instruction lies in the loop that starts with another. */
    public boolean loopContains(int header, int index) {
        return placeOf(header) <= placeOf(index) && placeOf(index) <= flow.loopEnds[placeOf(header)];
    }

    /** Tells whether the loop with this header has no other inside it. */
    public boolean isInnermost(int header) {
        for (int place = header + 1; place <= flow.loopEnds[header]; place++)
            if (flow.loopEnds[place] >= 0) return false;
        return true;
    }

    /** Tells whether the loop with this header starts by reading a local that it steps. */
    public boolean isCounted(int header) {
        Bytecode first = code[nodes[header].start];
        for (int place = header; place <= flow.loopEnds[header] && first.opcode == Opcodes.ILOAD; place++) {
            for (int i = nodes[place].start; i < nodes[place].end; i++) {
                if (code[i].opcode == Opcodes.IINC && code[i].operand == first.operand) return true;
            }
        }
        return false;
    }

    /** Gives the first instructions of the loops at which a frame is only its locals, in ascending order. */
    public int[] resumableHeaders() {
        int[] known = resumableHeaders;
        if (known != null) return known;
        int[] headers = new int[nodes.length];
        int count = 0;
        for (int place = 0; place < nodes.length; place++) {
            int start = nodes[place].start;
            if (flow.loopEnds[place] >= 0 && frames().depthAt(start) == 0 && !mayHoldLock(start))
                headers[count++] = start;
        }
        Arrays.sort(headers, 0, count);
        known = Arrays.copyOf(headers, count);
        resumableHeaders = known;
        return known;
    }

    /** Compilers cover a synchronized block with a handler that gives the lock back. */
    private boolean mayHoldLock(int index) {
        boolean locks = false;
        for (Bytecode instruction : code) locks |= instruction.opcode == Opcodes.MONITORENTER;
        for (Handler handler : handlers) if (locks && handler.covers(index)) return true;
        return false;
    }

    public MethodFrames frames() {
        MethodFrames known = frames;
        if (known == null) frames = known = new MethodFrames(this);
        return known;
    }

    public CallTree callTree() {
        CallTree known = callTree;
        if (known == null) callTree = known = new CallTree(this);
        return known;
    }

    public StackTraceElement traceElement(int index) {
        return new StackTraceElement(owner.getName(), name, file, code[index].line > 0 ? code[index].line : -1);
    }
}
