//! Answers Seaway's questions offline, from class files, jars and a JDK's module image.
