/** Answers "where is my file?", for the dashboard and for {@code kelpline files}. */
@NullMarked
package io.kelpline.cli.find;

import org.jspecify.annotations.NullMarked;
