package dev.culebra.x86;

import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.SystemV;
import org.jspecify.annotations.Nullable;

/** System V with more vectors in registers, since all that a stencil keeps there is an argument of the next. */
final class StencilConvention implements CallingConvention {
    static final int VECTOR_ARGUMENTS = 12;

    private final CallingConvention systemV = new SystemV();

    @Override
    public Arguments arguments() {
        Arguments others = systemV.arguments();
        return new Arguments() {
            private int vectors;

            @Override
            public @Nullable Register inRegister(Bank bank) {
                if (bank != Bank.VECTOR) return others.inRegister(bank);
                return vectors < VECTOR_ARGUMENTS ? Register.numbered(Register.V0.number + vectors++) : null;
            }

            @Override
            public int onStack(int bytes) {
                return others.onStack(bytes);
            }

            @Override
            public int stackBytes() {
                return others.stackBytes();
            }
        };
    }

    @Override
    public Register result(Bank bank) {
        return systemV.result(bank);
    }

    @Override
    public long calleeSaved() {
        return systemV.calleeSaved();
    }
}
