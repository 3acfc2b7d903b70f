package io.kelpline.tables;

/** A way to give a table's column a wider type. */
public enum Widening {
  /** Every data file is written again, so the table asks nothing new of its readers. */
  REWRITE,
  /** By {@link TableLayout#widenedTo}: the data files stay, and readers have to convert them. */
  IN_PLACE
}
