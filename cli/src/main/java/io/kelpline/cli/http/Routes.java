package io.kelpline.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What each path answers. */
final class Routes {
  /** Of each kind, so that a store that hangs leaves threads for the history and the probes. */
  static final int MOST_LOOKUPS = 4;

  private static final int LONGEST_QUERY = 4096;
  private static final int MOST_PATHS = 150;
  private static final Reply NO_JOB =
      Reply.text(404, "A notifier has no file history. Ask the process that runs the job.");
  private static final Reply NO_SUCH_PIPELINE =
      Reply.text(
          404, "This process has no pipeline of that name. Its overview lists those that it has.");

  /**
   * A GET request.
   *
   * @param trusted whether the client may see file names
   */
  record Query(String path, Map<String, String> parameters, boolean trusted) {
    String parameter(String name) {
      return parameters.getOrDefault(name, "");
    }

    /** Those of {@code path0}, {@code path1} and so on. */
    List<String> paths() {
      return IntStream.range(0, MOST_PATHS)
          .mapToObj(i -> parameter("path" + i))
          .filter(path -> !path.isEmpty())
          .toList();
    }

    /** The pipeline that it asks about. Without one, it asks about the whole process. */
    String pipeline() {
      return parameters.getOrDefault("pipeline", Metrics.LONE);
    }
  }

  private final Metrics metrics;
  private final Probes probes;
  private final Timelines timelines;
  private final Access access;
  private final Shown shown;
  private final Optional<ShownJob> job;
  private final Semaphore storeLookups = new Semaphore(MOST_LOOKUPS);
  private final Semaphore lookups = new Semaphore(MOST_LOOKUPS);
  private final Semaphore overviews = new Semaphore(MOST_LOOKUPS);

  Routes(Metrics metrics, Health shared, Timelines timelines, Access access, Shown shown) {
    this.metrics = metrics;
    this.timelines = timelines;
    this.access = access;
    this.shown = shown;
    job = shown instanceof ShownJob loading ? Optional.of(loading) : Optional.empty();
    probes = new Probes(shared, job);
  }

  Reply answer(Query query) throws IOException {
    return switch (query.path()) {
      case "/" -> asset("index.html", "text/html");
      case "/dashboard.css" -> asset("dashboard.css", "text/css");
      case "/dashboard.js",
          "/access.js",
          "/chart.js",
          "/chart.umd.min.js",
          "/files.js",
          "/overview.js",
          "/page.js",
          "/search.js" ->
          asset(query.path().substring(1), "text/javascript");
      case "/icon.svg" -> asset("icon.svg", "image/svg+xml");
      case "/metrics" ->
          new Reply(200, PrometheusText.CONTENT_TYPE, PrometheusText.of(probes.gauges(), metrics));
      case "/healthz" -> probes.isAlive() ? Reply.text(200, "ok") : Reply.text(503, "stopped");
      case "/readyz" -> readiness(query);
      case "/api/live" -> live(query);
      case "/api/pipelines" -> overview(query);
      case "/api/failed" -> lookUp(query, lookups, FileAnswers::unresolved);
      case "/api/file" -> search(query, lookups, (files, text) -> files.file(text, query.paths()));
      case "/api/search" ->
          search(query, lookups, (files, text) -> files.search(text, query.parameter("after")));
      case "/api/store" -> search(query, storeLookups, FileAnswers::inStore);
      default -> Reply.text(404, "Try /, /metrics, /healthz or /readyz.");
    };
  }

  private Reply readiness(Query query) {
    List<Wait> waits = probes.waitingFor();
    return waits.isEmpty()
        ? Reply.text(200, "ready")
        : Reply.text(503, PipelineState.lines("waiting", waits, query.trusted()));
  }

  private static Reply asset(String name, String type) throws IOException {
    return new Reply(
        200,
        type + "; charset=utf-8",
        Resources.toString(Resources.getResource(Routes.class, name), UTF_8));
  }

  private Optional<? extends ShownPipeline> find(Query query) {
    return job.stream()
        .flatMap(loading -> loading.pipelines().stream())
        .filter(pipeline -> pipeline.name().equals(query.pipeline()))
        .findFirst();
  }

  private Reply live(Query query) {
    Optional<? extends ShownPipeline> pipeline = find(query);
    boolean named = !query.pipeline().equals(Metrics.LONE);
    if (named && pipeline.isEmpty()) {
      return NO_SUCH_PIPELINE;
    }
    String view = job.isEmpty() ? "notifier" : pipeline.isEmpty() ? "overview" : "pipeline";
    ObjectNode json =
        timelines
            .json(query.pipeline())
            .put("view", view)
            .put("has_token", access.hasToken())
            .put("trusted", query.trusted());
    json.setAll(stateOf(pipeline.filter(any -> named)).json(query.trusted()));
    if (query.trusted() && shown instanceof Shown.Announcing notifier) {
      json.put("source", notifier.source())
          .put("topic", notifier.topic())
          .put("broker", notifier.broker());
    } else if (query.trusted()) {
      pipeline
          .flatMap(ShownPipeline::files)
          .ifPresent(files -> json.put("source", files.source()).put("table", files.table()));
    }
    return Reply.json(json);
  }

  private PipelineState stateOf(Optional<? extends ShownPipeline> oneOfSeveral) {
    Health shared = probes.shared();
    return oneOfSeveral.isPresent() && shared.isAlive()
        ? PipelineState.of(oneOfSeveral.get(), shared.waitingFor())
        : PipelineState.ofProcess(probes);
  }

  private Reply overview(Query query) {
    return job.map(
            loading ->
                limited(
                    overviews,
                    () ->
                        Reply.json(
                            new Overview(loading, timelines, probes.shared().waitingFor())
                                .json(query.trusted()))))
        .orElse(NO_JOB);
  }

  private Reply search(
      Query query,
      Semaphore permits,
      BiFunction<FileAnswers, String, Optional<ObjectNode>> question) {
    String text = query.parameter("q");
    if (text.isBlank() || text.length() > LONGEST_QUERY || text.contains("\0")) {
      return Reply.text(
          400, "Give a path or a part of one, of at most %d characters.".formatted(LONGEST_QUERY));
    }
    return lookUp(query, permits, files -> question.apply(files, text));
  }

  private Reply lookUp(
      Query query, Semaphore permits, Function<FileAnswers, Optional<ObjectNode>> question) {
    if (!query.trusted()) {
      return Reply.text(
          401, "File names are shown only on loopback, or with the token of KELPLINE_HTTP_TOKEN.");
    }
    Optional<? extends ShownPipeline> pipeline = find(query);
    if (pipeline.isEmpty()) {
      return job.isEmpty() ? NO_JOB : NO_SUCH_PIPELINE;
    }
    return limited(
        permits,
        () ->
            pipeline
                .get()
                .files()
                .flatMap(question)
                .map(Reply::json)
                .orElse(Reply.text(503, "The file history is not open now.")));
  }

  private static Reply limited(Semaphore permits, Supplier<Reply> work) {
    if (!permits.tryAcquire()) {
      return Reply.text(429, "Other searches are running. Try again in a moment.");
    }
    try {
      return work.get();
    } finally {
      permits.release();
    }
  }
}
