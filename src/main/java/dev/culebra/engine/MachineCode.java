package dev.culebra.engine;
interface MachineCode { byte[] bytes(); int start(); int resume(); String listing(long address); }
