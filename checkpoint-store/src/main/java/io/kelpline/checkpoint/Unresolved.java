package io.kelpline.checkpoint;

/**
 * How many files wait for a person now.
 *
 * @param held versions, latest or not
 * @param failed with {@code skipped}: the paths that {@linkplain FileRecord#awaitsRetry await a
 *     retry}
 */
public record Unresolved(long held, long failed, long skipped) {}
