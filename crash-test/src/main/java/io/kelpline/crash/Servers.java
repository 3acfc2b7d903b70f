package io.kelpline.crash;

import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The filers and the broker. Were both struck at once, the pipeline would hardly ever move. */
final class Servers implements Victim {
  private final FilerSet filers;
  private final WorkFolder folder;
  private final Report report;
  private final int brokerPort = EmbeddedKafka.Ports.free().broker();
  private volatile Jvm broker;
  private volatile Instant lastOutage = Instant.MIN;
  private volatile boolean serving = true;
  private boolean brokerIsReady;

  Servers(FilerSet filers, WorkFolder folder, Report report) throws IOException {
    this.filers = filers;
    this.folder = folder;
    this.report = report;
    broker = launchBroker();
  }

  String kafka() {
    return SeaweedServer.HOST + ":" + brokerPort;
  }

  boolean haveServedSince(Instant time) {
    return lastOutage.isBefore(time);
  }

  /** Kelpline refuses to start without the broker and one filer. */
  boolean areServing() {
    return serving;
  }

  @Override
  public void keepUp() throws IOException, InterruptedException {
    Patience.await(
        "the broker to start",
        () -> {
          if (!broker.isAlive()) {
            throw new IOException("the broker ended by itself: " + broker.lastWords());
          }
          brokerIsReady = brokerIsReady || broker.hasSaid(Broker.READY);
          return brokerIsReady;
        });
  }

  @Override
  public long restMillis(Random random) {
    return random.nextLong(5_000, 13_000);
  }

  @Override
  public void suffer(Fault fault, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    boolean filer = fault.part() == Fault.Part.FILER;
    lastOutage = Instant.MAX;
    serving = filer && filers.areMany();
    report.fired(fault);
    if (filer) {
      filers.suffer(fault.blow(), random);
    } else if (fault.blow() == Fault.Blow.FROZEN) {
      Jvm.freezeFor(Victim.freezeMillis(random), broker.pid());
    } else {
      broker.close();
      broker = launchBroker();
      brokerIsReady = false;
      keepUp();
    }
    lastOutage = Instant.now();
    serving = true;
    report.note(filer ? "the filer is back" : "the broker is back");
  }

  private Jvm launchBroker() throws IOException {
    return folder.launch(
        "broker",
        List.of(
            Broker.class.getName(),
            folder.resolve("kafka").toString(),
            String.valueOf(brokerPort)));
  }

  /** Leaves the filers to their owner. */
  @Override
  public void close() {
    broker.close();
  }
}
