class LivenessTest {
  @Test
  void healthzFailsWhileTheDriverIsStuckInACommit(@TempDir Path folder) throws Exception {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    zone.put("a.json", "{\"id\":1}\n");
    Location table = Location.parse("TABLE", folder.resolve("table").toString());
    Options options = Options.of(Map.of("quietPeriod", "0", "stuckAfter", "500ms"));
    var spec = new PipelineSpec(zone.source(), table, PipelineSpec.defaultCheckpoint(table), options);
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
