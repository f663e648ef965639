package dev.culebra.opt.nest;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.For.Pacing;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Statement.When;
import dev.culebra.opt.nest.model.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Emits a tree of statements as IR. It makes the loops and branches, and the parameters that pass variables along them. */
final class NestEmitter {
    private final Builder b;
    private final FormEmitter forms;
    private final ComputationEmitter values;
    /** Whether both arms of every choice by data run. */
    private boolean isFlat;

    NestEmitter(Builder b, FormEmitter forms, ComputationEmitter values) {
        this.b = b;
        this.forms = forms;
        this.values = values;
    }

    void emit(List<Statement> statements) {
        for (Statement statement : statements) {
            if (statement instanceof Assign assign) {
                values.assign(assign.target(), values.emit(assign.value()));
            } else if (statement instanceof When when) {
                branch(
                        b.op(Op.LE, b.i64(0), forms.emit(when.condition())),
                        List.of(b.block(), b.block()),
                        when.bodies());
            } else if (statement instanceof If choice) {
                emitIf(choice);
            } else if (statement instanceof For loop) {
                values.forgetWrittenIn(loop);
                if (loop.pacing() == Pacing.LANES) emitLanes(loop);
                else emitLoop(loop);
            }
        }
    }

    private void emitLanes(For loop) {
        KnownValues before = values.known;
        values.known = before.copy();
        values.known.variables.keySet().removeAll(variablesWrittenIn(loop, false));
        values.enterLanes(loop);
        isFlat = true;
        emit(loop.body());
        isFlat = false;
        values.leaveLanes();
        values.known = before;
    }

    private static Set<Storage> variablesWrittenIn(For loop, boolean onlyCarried) {
        Set<Storage> written = new LinkedHashSet<>();
        for (CellUse use : CellUse.in(loop)) {
            Cell cell = use.cell();
            if (use.isWrite() && cell.isVariable() && !(onlyCarried && cell.mentions(loop.counter())))
                written.add(cell.storage());
        }
        return written;
    }

    private void emitLoop(For loop) {
        Set<Storage> carried = variablesWrittenIn(loop, true);
        carried.retainAll(values.known.variables.keySet());
        b.at(loop.position());
        Value end = forms.end(loop);
        Value limit = b.op(Op.SUB, end, loop.rest().isEmpty() ? 0 : loop.size() - 1);
        boolean isOpen = loop.pacing() == Pacing.PLAIN && !values.isInLanes();
        Block header =
                b.loop(isOpen ? Block.Role.PLAIN : Block.Role.VECTOR, values.known.flatten(carried, forms.first(loop)));
        Value counter = header.params()[0];
        values.known.bind(carried, header.params(), 1);
        forms.open(loop.counter(), counter);
        Block body = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, counter, limit), body, done);

        KnownValues atHeader = values.known;
        values.known = atHeader.copy();
        b.enter(body);
        values.hasIntIndices = isOpen && loop.height() == 1 && mayGather(loop);
        emit(loop.body());
        values.hasIntIndices = false;
        b.at(loop.position());
        b.jump(header, values.known.flatten(carried, b.op(Op.ADD, counter, loop.size())));
        b.enter(done);
        values.known = atHeader;
        if (!loop.rest().isEmpty()) {
            branch(b.op(Op.LT, counter, end), List.of(b.block(), b.block()), List.of(loop.rest(), List.of()));
        }
        forms.close(loop.counter());
    }

    private static boolean mayGather(For loop) {
        for (CellUse use : CellUse.in(loop)) {
            Cell cell = use.cell();
            boolean isStrided = cell.mentions(loop.counter()) && cell.motionIn(loop.counter()) != Cell.Motion.UNIT;
            if (isStrided && !cell.isVariable() && cell.type().kind.bits < Long.SIZE) return true;
        }
        return false;
    }

    private void emitIf(If choice) {
        Value[] condition = values.emit(choice.condition());
        if (isFlat || choice.isFlat()) {
            emitFlat(choice, condition);
            return;
        }
        List<Block> ways = new ArrayList<>();
        for (int k = 0; k < 2; k++)
            ways.add(
                    choice.ways().isEmpty()
                            ? b.block()
                            : b.blockLike(choice.ways().get(k)));
        branch(condition[0], ways, choice.bodies());
    }

    private void branch(Value condition, List<Block> ways, List<List<Statement>> arms) {
        b.branch(condition, ways.get(0), ways.get(1));
        KnownValues before = values.known;
        List<KnownValues> results = new ArrayList<>();
        List<Block> ends = new ArrayList<>();
        for (int k = 0; k < 2; k++) {
            if (!b.tryEnter(ways.get(k))) continue;
            values.known = before.copy();
            emit(arms.get(k));
            results.add(values.known);
            ends.add(b.suspend());
        }
        KnownValues after = results.getFirst().copy();
        after.variables.keySet().retainAll(results.getLast().variables.keySet());
        after.loaded.entrySet().retainAll(results.getLast().loaded.entrySet());
        after.loaded.keySet().retainAll(before.loaded.keySet());
        List<Storage> merged = new ArrayList<>(after.variables.keySet());
        Block join = b.block();
        for (int k = 0; k < ends.size(); k++) {
            b.resume(ends.get(k));
            b.jump(join, results.get(k).flatten(merged));
        }
        after.bind(merged, b.enter(join), 0);
        values.known = after;
    }

    /** Runs both arms, each with its stores masked, and selects among their variables. */
    private void emitFlat(If choice, Value[] condition) {
        boolean wasFlat = isFlat;
        isFlat = true;
        Map<Storage, Value[]> before = new LinkedHashMap<>(values.known.variables);
        Value[] outerMask = values.mask;
        values.narrowMask(outerMask, condition);
        emit(choice.then());
        Map<Storage, Value[]> ifTrue = values.known.variables;
        values.known = new KnownValues(before, values.known.loaded);
        values.narrowMask(outerMask, values.apply(Op.NOT, condition));
        emit(choice.otherwise());
        values.known.variables.keySet().retainAll(ifTrue.keySet());
        for (Map.Entry<Storage, Value[]> each : values.known.variables.entrySet()) {
            Value[] other = Objects.requireNonNull(ifTrue.get(each.getKey()));
            if (other != each.getValue()) each.setValue(values.apply(Op.SELECT, condition, other, each.getValue()));
        }
        values.mask = outerMask;
        isFlat = wasFlat;
    }
}
