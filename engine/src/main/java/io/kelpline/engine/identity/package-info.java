/**
 * Every rule on what a version of a file is: new, the same, grown, renamed or replaced. The rules
 * are functions of the ledger's and the store's answers, and change nothing.
 */
@NullMarked
package io.kelpline.engine.identity;

import org.jspecify.annotations.NullMarked;
