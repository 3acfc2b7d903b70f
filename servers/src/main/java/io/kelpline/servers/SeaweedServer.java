package io.kelpline.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A real SeaweedFS on free loopback ports, for the demo, benchmarks and tests. */
public final class SeaweedServer implements AutoCloseable {
  public static final String HOST = PortBlock.HOST;
  public static final String S3_ACCESS_KEY = "testkey";
  public static final String S3_SECRET_KEY = "testsecret";

  private static final String IAM_FILE = "iam.json";
  private static final int GRPC_OFFSET = PortBlock.TWIN_OFFSET;

  /**
   * What runs beside master, volume server and filer.
   *
   * @param flags more flags for {@code weed}
   * @param securityToml the text of {@code security.toml}; empty for none
   */
  public record Settings(boolean s3, boolean webDav, List<String> flags, String securityToml) {
    public static Settings filerOnly() {
      return new Settings(false, false, List.of(), "");
    }

    public Settings withS3() {
      return new Settings(true, webDav, flags, securityToml);
    }

    public Settings withWebDav() {
      return new Settings(s3, true, flags, securityToml);
    }

    public Settings withFlags(String... flags) {
      return new Settings(s3, webDav, List.of(flags), securityToml);
    }

    public Settings withSecurity(String securityToml) {
      return new Settings(s3, webDav, flags, securityToml);
    }
  }

  private final Path weed;
  private final Path dataDir;
  private final Settings settings;
  private final int firstPort;
  private final int masterPort;
  private WeedProcess process;

  private SeaweedServer(Path weed, Path dataDir, Settings settings, int firstPort, int masterPort)
      throws IOException {
    this.weed = weed.toAbsolutePath();
    this.dataDir = Files.createDirectories(dataDir).toAbsolutePath();
    this.settings = settings;
    this.firstPort = firstPort;
    this.masterPort = masterPort;
    Files.writeString(dataDir.resolve("security.toml"), settings.securityToml());
    // Without it, the Iceberg catalog asks for no credentials.
    Files.writeString(dataDir.resolve(IAM_FILE), "{\"policy\": {\"defaultEffect\": \"Deny\"}}");
    this.process = launch();
  }

  /** The program that {@code $KELPLINE_WEED} names, else {@code weed} on the PATH. */
  public static Optional<Path> find() {
    String named = System.getenv().getOrDefault("KELPLINE_WEED", "");
    if (!named.isEmpty()) {
      return Optional.of(Path.of(named)).filter(SeaweedServer::isProgram);
    }
    return Splitter.on(File.pathSeparatorChar)
        .omitEmptyStrings()
        .splitToStream(System.getenv().getOrDefault("PATH", ""))
        .map(folder -> Path.of(folder, "weed"))
        .filter(SeaweedServer::isProgram)
        .findFirst();
  }

  private static boolean isProgram(Path file) {
    return Files.isRegularFile(file) && Files.isExecutable(file);
  }

  public static SeaweedServer start(Path weed, Path dataDir) throws IOException {
    return start(weed, dataDir, Settings.filerOnly());
  }

  /** Returns once it takes writes, which a master refuses for its first 15 seconds. */
  public static SeaweedServer start(Path weed, Path dataDir, Settings settings) throws IOException {
    int firstPort = PortBlock.claim();
    return new SeaweedServer(weed, dataDir, settings, firstPort, firstPort);
  }

  /** Starts one more filer of this cluster, with a metadata store of its own. Close it as well. */
  public SeaweedServer startPeerFiler(Path dataDir) throws IOException {
    Settings filer = Settings.filerOnly().withSecurity(settings.securityToml());
    return new SeaweedServer(weed, dataDir, filer, PortBlock.claim(), masterPort);
  }

  /** Starts a second volume server of this cluster, as a process of its own. Close it as well. */
  public VolumeServer startVolumeServer(Path dataDir) throws IOException {
    Path folder = Files.createDirectories(dataDir).toAbsolutePath();
    Files.writeString(folder.resolve("security.toml"), settings.securityToml());
    int port = PortBlock.claim();
    // The master puts on a disk type only what asks for it.
    String disk = "disk" + port;
    List<String> command =
        List.of(
            weed.toString(),
            "volume",
            "-dir=" + folder,
            "-disk=" + disk,
            "-max=100",
            "-minFreeSpace=64MiB",
            "-master=" + HOST + ":" + masterPort + "." + masterGrpcPort(),
            "-port=" + port,
            "-ip=" + HOST,
            "-ip.bind=" + HOST);
    return new VolumeServer(
        WeedProcess.start(
            command, Map.of(), folder, () -> listens(port) && assignsFileIds("?disk=" + disk)),
        disk);
  }

  public int masterPort() {
    return masterPort;
  }

  public int volumePort() {
    return masterPort + 1;
  }

  public int filerPort() {
    return firstPort + 2;
  }

  public int s3Port() {
    return firstPort + 3;
  }

  public int webDavPort() {
    return firstPort + 4;
  }

  /** Of the Iceberg catalog, which runs with S3. */
  public int catalogPort() {
    return firstPort + 5;
  }

  /** Makes a table bucket, and gives Kelpline's options for its Iceberg catalog. */
  public Map<String, String> makeTableBucket(String name) throws IOException, InterruptedException {
    Process shell =
        new ProcessBuilder(
                weed.toString(),
                "shell",
                "-master=" + HOST + ":" + masterPort + "." + masterGrpcPort())
            .directory(dataDir.toFile())
            .redirectErrorStream(true)
            .start();
    try (var commands = shell.outputWriter(UTF_8)) {
      commands.write("s3tables.bucket -create -name %s -account admin\n".formatted(name));
    }
    String answer = new String(shell.getInputStream().readAllBytes(), UTF_8);
    if (shell.waitFor() != 0 || !answer.contains(":bucket/" + name)) {
      throw new IOException("SeaweedFS made no table bucket: " + answer);
    }
    return Map.of(
        "catalog.uri",
        "http://" + HOST + ":" + catalogPort(),
        "catalog.prefix",
        name,
        "catalog.rest.auth.type",
        "sigv4",
        "catalog.rest.signing-name",
        "s3",
        "catalog.s3.endpoint",
        "http://" + HOST + ":" + s3Port(),
        "catalog.s3.path-style-access",
        "true",
        "catalog.s3.access-key-id",
        S3_ACCESS_KEY,
        "catalog.s3.secret-access-key",
        S3_SECRET_KEY);
  }

  /** The {@code host:port} of the filer's HTTP port. */
  public String filerAddress() {
    return HOST + ":" + filerPort();
  }

  public synchronized long pid() {
    return process.pid();
  }

  /** As {@code kill -9}; returns once the process is gone. */
  public synchronized void kill() {
    process.kill();
  }

  /** Kills it if it runs, and starts it again on the same ports and data. */
  public synchronized void restart() throws IOException {
    process.kill();
    process = launch();
  }

  /** Kills it, since an orderly stop takes over ten seconds. The data stays. */
  @Override
  public void close() {
    kill();
    removeSockets(firstPort);
  }

  /**
   * Removes the Unix sockets of a killed server on this {@link PortBlock}. SeaweedFS makes them
   * whatever its flags say.
   */
  public static void removeSockets(int firstPort) {
    for (String name : List.of("master", "volume", "filer", "s3")) {
      for (int port = firstPort; port < firstPort + PortBlock.PORTS; port++) {
        for (String id :
            List.of(String.valueOf(port), "grpc-" + port, "grpc-" + (port + GRPC_OFFSET))) {
          var unused = new File("/tmp/seaweedfs-%s-%s.sock".formatted(name, id)).delete();
        }
      }
    }
  }

  private WeedProcess launch() throws IOException {
    List<String> command = new ArrayList<>(List.of(weed.toString()));
    command.addAll(firstPort == masterPort ? serverArguments() : peerArguments());
    command.addAll(List.of("-ip=" + HOST, "-ip.bind=" + HOST));
    command.addAll(settings.flags());
    Map<String, String> environment =
        Map.of(
            "AWS_ACCESS_KEY_ID",
            S3_ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY",
            S3_SECRET_KEY,
            "AWS_EC2_METADATA_DISABLED",
            "true",
            // By default each bucket takes seven volumes at once.
            "WEED_MASTER_VOLUME_GROWTH_COPY_1",
            "1");
    return WeedProcess.start(command, environment, dataDir, this::isReady);
  }

  private List<String> serverArguments() {
    return List.of(
        "server",
        "-dir=" + dataDir,
        "-master.port=" + masterPort,
        "-master.port.grpc=" + masterGrpcPort(),
        "-master.peers=none",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=256",
        "-volume.port=" + volumePort(),
        "-volume.max=1000",
        "-volume.minFreeSpace=64MiB",
        "-filer",
        "-filer.port=" + filerPort(),
        "-s3=" + settings.s3(),
        "-s3.port=" + s3Port(),
        "-s3.port.iceberg=" + (settings.s3() ? catalogPort() : 0),
        "-s3.iam.config=" + dataDir.resolve(IAM_FILE),
        "-webdav=" + settings.webDav(),
        "-webdav.port=" + webDavPort(),
        "-webdav.cacheDir=" + dataDir);
  }

  private List<String> peerArguments() {
    return List.of(
        "filer",
        "-master=" + HOST + ":" + masterPort + "." + masterGrpcPort(),
        "-port=" + filerPort(),
        "-defaultStoreDir=" + dataDir);
  }

  // With the default port the filer connects twice, under two spellings of the master's address,
  // and SeaweedFS 4.18 may then drop it from the lock ring and from news of other filers.
  private int masterGrpcPort() {
    return masterPort + 5 + GRPC_OFFSET;
  }

  private boolean isReady() {
    return listens(filerPort())
        && listens(filerPort() + GRPC_OFFSET)
        && (!settings.s3() || (listens(s3Port()) && listens(catalogPort())))
        && (!settings.webDav() || listens(webDavPort()))
        // A new master grants one id, and only then starts to refuse.
        && IntStream.range(0, 2).allMatch(attempt -> assignsFileIds(""));
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(new InetSocketAddress(InetAddresses.forString(HOST), port), 1000);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private boolean assignsFileIds(String query) {
    try {
      URLConnection request =
          URI.create("http://%s:%d/dir/assign%s".formatted(HOST, masterPort, query))
              .toURL()
              .openConnection(Proxy.NO_PROXY);
      request.setReadTimeout(5000);
      try (InputStream answer = request.getInputStream()) {
        return new String(answer.readAllBytes(), UTF_8).contains("\"fid\"");
      }
    } catch (IOException e) {
      return false;
    }
  }
}
