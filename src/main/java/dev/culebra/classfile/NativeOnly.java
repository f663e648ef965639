package dev.culebra.classfile;

/**
 * Marks a flow that is right only while its source does not change. Java could change that, so it is never given such a
 * flow, and has the JDK run the whole pipeline instead.
 */
public interface NativeOnly {}
