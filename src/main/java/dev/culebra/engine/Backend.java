package dev.culebra.engine;
final class Backend { static MachineCode compile(dev.culebra.ir.Program p, dev.culebra.ir.Target t) { throw new UnsupportedOperationException(); } }
