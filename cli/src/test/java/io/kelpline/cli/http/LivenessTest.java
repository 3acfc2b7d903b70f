package io.kelpline.cli.http;

import static org.awaitility.Awaitility.await;

import io.kelpline.cli.service.Service;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Topic;
import io.kelpline.testkit.LandingZone;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LivenessTest {
  @Test
  void healthzFailsWhileTheDriverIsStuckInACommit(@TempDir Path folder) throws Exception {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    zone.put("a.json", "{\"id\":1}\n");
    Location table = Location.parse("TABLE", folder.resolve("table").toString());
    Options options = Options.of(Map.of("quietPeriod", "0", "stuckAfter", "500ms"));
    var spec =
        new PipelineSpec(zone.source(), table, PipelineSpec.defaultCheckpoint(table), options);
    var gate = new CompletableFuture<Void>();
    try (var service = new Service(spec, Service.Parts.JOB, (landed, at) -> gate.join())) {
      String probe = service.serve(new Endpoint("127.0.0.1", 0, Optional.empty())) + "healthz";
      var unused = service.start(Optional.empty(), servers -> new Topic(servers, "files", options));
      try {
        await().atMost(Duration.ofMinutes(2)).until(() -> Web.get(probe).statusCode() == 503);
      } finally {
        gate.complete(null);
      }
      await().atMost(Duration.ofMinutes(2)).until(() -> Web.get(probe).statusCode() == 200);
    }
  }
}
