package io.kelpline.servers;

import java.io.IOException;

/** A further volume server of a {@link SeaweedServer}, which can hang while the rest works. */
public final class VolumeServer implements AutoCloseable {
  private final WeedProcess process;
  private final String diskType;

  VolumeServer(WeedProcess process, String diskType) {
    this.process = process;
    this.diskType = diskType;
  }

  /** It holds the uploads that have {@code ?disk=} with this value, and nothing else. */
  public String diskType() {
    return diskType;
  }

  /** Stops the process where it is. Its connections stay open, and nothing answers on them. */
  public void freeze() throws IOException {
    process.signal("STOP");
  }

  public void thaw() throws IOException {
    process.signal("CONT");
  }

  @Override
  public void close() {
    process.kill();
  }
}
