package io.kelpline.cli.http;

import static io.kelpline.cli.http.Web.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.cli.Cli;
import io.kelpline.cli.config.CheckpointFlag;
import io.kelpline.cli.service.Service;
import io.kelpline.core.options.Options;
import io.kelpline.core.options.ShellWord;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.Pipeline;
import io.kelpline.notifier.Topic;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A pipeline in its second life, with its endpoint. Three files failed in its first. */
final class WatchedPipeline implements AutoCloseable {
  static final String TOKEN = "open-sesame";
  static final String BROKEN = "[{\"id\":1},";
  static final String LIKE_HTML = "<img src=x onerror=\"document.title='run'\">&amp;.json";

  final LandingZone zone;
  final PipelineSpec spec;
  final Service service;
  final String url;
  private int files;

  WatchedPipeline(Path folder) throws IOException {
    this(folder, LandingZone.folder(folder.resolve("in")), Map.of("quietPeriod", "0"), zone -> {});
  }

  /**
   * Its first life has no quiet period. The checkpoint is where no command would look by itself.
   */
  WatchedPipeline(
      Path folder,
      LandingZone zone,
      Map<String, String> settings,
      Consumer<LandingZone> whileStopped)
      throws IOException {
    this.zone = zone;
    Location table = Location.parse("TABLE", folder.resolve("Bob's table").toString());
    Location checkpoint = Location.parse("The checkpoint", folder.resolve("state").toString());
    Options options = Options.of(settings).with("minCommitInterval", "0");
    spec = new PipelineSpec(zone.source(), table, checkpoint, options);
    zone.put("early/Orders.json", "{\"id\":1}\n{\"id\":2}\n");
    zone.put("early/notes.json.tmp", "{}");
    List.of(LIKE_HTML, "early/cut-1.json", "early/cut-2.json")
        .forEach(name -> zone.put(name, BROKEN));
    try (var first =
        new Service(
            spec.with(options.with("quietPeriod", "0")),
            Service.Parts.JOB_ONCE,
            (landed, at) -> {})) {
      start(first).join();
    }
    whileStopped.accept(zone);
    service = new Service(spec, Service.Parts.JOB_AND_NOTIFIER, (landed, at) -> {});
    url = service.serve(new Endpoint("127.0.0.1", 0, Optional.of(TOKEN)));
    var unused = start(service);
    eventually(() -> assertThat(metric("kelpline_ready")).isOne());
    eventually(() -> assertThat(running().scanProgress().orElseThrow().listingDone()).isTrue());
  }

  private CompletableFuture<?> start(Service life) throws IOException {
    return life.start(Optional.empty(), servers -> new Topic(servers, "files", spec.options()));
  }

  /** Writes a file, and waits for its row. */
  void land() throws IOException, InterruptedException {
    double before = metric("kelpline_rows_total");
    zone.put("live-%d.json".formatted(++files), "{\"id\":3}\n");
    eventually(() -> assertThat(metric("kelpline_rows_total")).isGreaterThan(before));
  }

  /** Runs a command on its table. */
  Cli.Result command(String name, String... more) throws IOException, InterruptedException {
    return Cli.paste(
        ShellWord.command(name, CheckpointFlag.words(spec.table(), spec.checkpoint()), more));
  }

  LedgerView ledger() {
    return running().ledger().orElseThrow();
  }

  /** Writes a file, and waits until the history has one more version of it. */
  FileRecord record(String name, String content) {
    long next = ledger().latest(zone.path(name)).map(latest -> latest.sequence() + 1).orElse(0L);
    zone.put(name, content);
    eventually(
        () ->
            assertThat(ledger().latest(zone.path(name)).map(FileRecord::sequence)).contains(next));
    return ledger().latest(zone.path(name)).orElseThrow();
  }

  Pipeline running() {
    return service.roster().tables().get(0).pipeline().orElseThrow();
  }

  String metrics() throws IOException, InterruptedException {
    return Web.get(url + "metrics").body();
  }

  double metric(String start) throws IOException, InterruptedException {
    return metrics()
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Override
  public void close() throws IOException {
    service.close();
  }
}
