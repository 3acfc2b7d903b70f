package io.kelpline.crash;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The filers that SOURCE names: the one inside {@code weed server}, or several that are each a
 * process with a metadata store of its own. Each kind of blow strikes them in turn.
 */
final class FilerSet implements AutoCloseable {
  private static final int TIMEOUT_SECONDS = 3;
  // A notifier leaves a frozen filer after three timeouts: its stream's, and those of two calls.
  private static final long LONG_FREEZE_MILLIS = 4_000L * TIMEOUT_SECONDS;
  private static final long DOWN_MILLIS = 2_000;

  private final SeaweedServer weed;
  private final List<SeaweedServer> peers = new ArrayList<>();
  private final Report report;
  private final Map<Integer, String> homes = new ConcurrentHashMap<>();
  private final Multiset<Fault.Blow> blows = HashMultiset.create();
  private volatile String struck = "";

  FilerSet(SeaweedServer weed, int count, WorkFolder folder, Report report) throws IOException {
    this.weed = weed;
    this.report = report;
    for (int number = 1; count > 1 && number <= count; number++) {
      peers.add(weed.startPeerFiler(folder.resolve("filer-" + number)));
    }
  }

  boolean areMany() {
    return !peers.isEmpty();
  }

  private List<SeaweedServer> all() {
    return areMany() ? peers : List.of(weed);
  }

  List<String> addresses() {
    return all().stream().map(SeaweedServer::filerAddress).toList();
  }

  /** For notifier and driver, which would otherwise sit out every freeze. */
  List<String> options() {
    return areMany() ? List.of("filerTimeout=" + TIMEOUT_SECONDS + "s") : List.of();
  }

  /**
   * The filer through which a file is written: any that is up at its first request, and then always
   * that one. Another might append to a version that is no longer the newest.
   */
  String homeOf(int id) {
    return homes.computeIfAbsent(
        id,
        first -> {
          String down = struck;
          List<String> up = addresses().stream().filter(each -> !each.equals(down)).toList();
          // Whether an id is even decides what its writer does to the file.
          return up.get(id / 2 % up.size());
        });
  }

  /** Whether it is down while others serve. */
  boolean isPassedOver(String address) {
    return struck.equals(address);
  }

  /** Returns when the filer is back. */
  void suffer(Fault.Blow blow, Random random) throws IOException, InterruptedException {
    int turn = blows.add(blow, 1) % all().size();
    SeaweedServer filer = all().get(turn);
    if (areMany()) {
      struck = filer.filerAddress();
      report.count("faults of filer " + (turn + 1), "it is the one at " + struck);
    }
    if (blow == Fault.Blow.FROZEN) {
      boolean isLong = areMany() && random.nextBoolean();
      Jvm.freezeFor(isLong ? LONG_FREEZE_MILLIS : Victim.freezeMillis(random), filer.pid());
    } else {
      filer.kill();
      Thread.sleep(areMany() ? DOWN_MILLIS : 0);
      filer.restart();
    }
    struck = "";
  }

  /** Leaves {@code weed server} to its owner. */
  @Override
  public void close() {
    peers.forEach(SeaweedServer::close);
  }
}
