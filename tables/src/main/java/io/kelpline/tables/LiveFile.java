package io.kelpline.tables;

/**
 * A data file as a version of the table has it, with what its format needs to remove it. It equals
 * that of another version if both have the same rows.
 */
public interface LiveFile {
  /** Without statistics, which are most of a file's size on the heap. */
  DataFile file();
}
