package dev.culebra.classfile;

/** Marks a class of the library whose plain Java is translated in place of the JDK's, and never runs as Java. */
public interface Snippets {}
