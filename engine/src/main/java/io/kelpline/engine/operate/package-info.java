/** What an operator can ask of a pipeline, running or not: retries, reloads and an audit. */
@NullMarked
package io.kelpline.engine.operate;

import org.jspecify.annotations.NullMarked;
