package io.kelpline.servers;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Loopback ports that stay free until a server binds them, and while it is down. They lie below
 * 32768, where the kernel hands out none by itself, and this JVM keeps the last of each block bound
 * as its claim against others.
 */
public final class PortBlock {
  static final String HOST = "127.0.0.1";
  public static final int PORTS = 6;

  /** SeaweedFS serves gRPC this far above each of its ports. */
  static final int TWIN_OFFSET = 10_000;

  private static final int LOWEST = 20_000;
  private static final int BLOCKS = 390;
  private static final List<Socket> CLAIMS = new ArrayList<>();

  private PortBlock() {}

  /** The first of {@link #PORTS} free ports, whose twins are free too. */
  public static synchronized int claim() throws IOException {
    List<Integer> firsts =
        IntStream.range(0, BLOCKS)
            .mapToObj(block -> LOWEST + block * (PORTS + 1))
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(firsts);
    for (int first : firsts) {
      if (holds(first + PORTS)
          && IntStream.range(first, first + PORTS)
              .allMatch(port -> isFree(port) && isFree(port + TWIN_OFFSET))) {
        return first;
      }
    }
    throw new IOException("no ports from %d up are free on %s".formatted(LOWEST, HOST));
  }

  private static boolean holds(int port) throws IOException {
    var claim = new Socket();
    try {
      claim.bind(new InetSocketAddress(InetAddresses.forString(HOST), port));
      CLAIMS.add(claim);
      return true;
    } catch (IOException taken) {
      claim.close();
      return false;
    }
  }

  private static boolean isFree(int port) {
    try (var socket = new ServerSocket(port, 1, InetAddresses.forString(HOST))) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
