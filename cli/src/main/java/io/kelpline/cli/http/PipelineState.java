package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.core.Wait;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Units;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a pipeline, or the process, is doing at one moment.
 *
 * @param why whole sentences that anyone may see
 * @param inFull the same with causes and names
 */
record PipelineState(Kind kind, String why, String inFull) {
  /** Worst first. */
  enum Kind {
    STOPPED,
    STUCK,
    WAITING,
    RUNNING,
    SUSPENDED
  }

  private PipelineState(Kind kind, String why) {
    this(kind, why, why);
  }

  static PipelineState of(ShownPipeline pipeline) {
    return of(pipeline, List.of());
  }

  /** With what the parts that it shares wait for. */
  static PipelineState of(ShownPipeline pipeline, List<Wait> shared) {
    if (pipeline.isSuspended()) {
      return new PipelineState(Kind.SUSPENDED, "It has “suspended: true” in its configuration.");
    }
    Optional<String> problem = pipeline.problem();
    if (problem.isPresent()) {
      String since = "Not running since %s. ".formatted(Units.inUtc(pipeline.idleSince()));
      // A problem is free text, so no part of it is known to be free of names.
      return new PipelineState(
          Kind.STOPPED,
          since + "The reason may name files, so it is hidden here; the log has it.",
          since + problem.get());
    }
    return pipeline.isAlive()
        ? waitingFor(Wait.merge(Stream.concat(pipeline.waitingFor().stream(), shared.stream())))
        : new PipelineState(
            Kind.STUCK,
            "It has long been unable to admit or commit files. Restart the process; nothing is lost.");
  }

  static PipelineState ofProcess(Health process) {
    return process.isAlive()
        ? waitingFor(process.waitingFor())
        : new PipelineState(
            Kind.STUCK,
            "A part of this process has stopped or is stuck. Restart it; nothing is lost.");
  }

  private static PipelineState waitingFor(List<Wait> waits) {
    return new PipelineState(
        waits.isEmpty() ? Kind.RUNNING : Kind.WAITING,
        lines("Waiting", waits, /* trusted= */ false),
        lines("Waiting", waits, /* trusted= */ true));
  }

  /** A line for each, with as much as this client may see. */
  static String lines(String verb, List<Wait> waits, boolean trusted) {
    return waits.stream()
        .map(
            wait ->
                "%s for %s since %s. %s"
                    .formatted(
                        verb, wait.what(), Units.inUtc(wait.since()), trusted ? wait.detail() : "")
                    .strip())
        .collect(Collectors.joining("\n"));
  }

  boolean isUp() {
    return kind == Kind.WAITING || kind == Kind.RUNNING;
  }

  ObjectNode json(boolean trusted) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("state", Option.spelling(kind))
        .put("why", trusted ? inFull : why);
  }
}
