package io.kelpline.notifier;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kelpline.core.Outages;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * One admin client for all calls. After a failed call it is replaced, since a client remembers
 * addresses, leaders and refusals that may no longer hold.
 */
final class SharedAdmin implements AutoCloseable {
  private final Outages.Call<Admin> connect;

  /** The client of each call under way. One that was replaced is closed by its last caller. */
  private final Multiset<Admin> inUse = HashMultiset.create();

  private @Nullable Admin current;
  private boolean closed;

  SharedAdmin(Outages.Call<Admin> connect) {
    this.connect = connect;
  }

  <T> T call(Topic.AdminCall<T> call) throws IOException, ExecutionException, InterruptedException {
    Admin admin = borrow();
    try {
      return call.call(admin);
    } catch (ExecutionException e) {
      retire(admin);
      throw e;
    } finally {
      if (giveBack(admin)) {
        admin.close(Duration.ZERO);
      }
    }
  }

  private synchronized Admin borrow() throws IOException {
    if (closed) {
      throw new CancellationException("The topic is closed");
    }
    if (current == null) {
      current = connect.call();
    }
    inUse.add(current);
    return current;
  }

  private synchronized void retire(Admin admin) {
    if (admin.equals(current)) {
      current = null;
    }
  }

  /** Says whether nobody needs the client any more. */
  private synchronized boolean giveBack(Admin admin) {
    inUse.remove(admin);
    return !inUse.contains(admin) && !admin.equals(current);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (current != null) {
      current.close(Duration.ZERO);
      current = null;
    }
  }
}
