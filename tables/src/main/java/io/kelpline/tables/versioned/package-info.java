/**
 * What the table formats share: commits that go past other writers, and the merging of small files.
 */
@NullMarked
package io.kelpline.tables.versioned;

import org.jspecify.annotations.NullMarked;
