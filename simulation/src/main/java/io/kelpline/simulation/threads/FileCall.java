package io.kelpline.simulation.threads;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The methods of JDK 17 through which every use of a local file passes. */
public enum FileCall {
  /** With a path and its options. */
  OPEN(Owners.PROVIDER, "newByteChannel", 1, 2),
  /** With a path and its options. */
  OPEN_CHANNEL(Owners.PROVIDER, "newFileChannel", 1, 2),
  LIST(Owners.PROVIDER, "newDirectoryStream", 1, 1),
  MAKE_FOLDER(Owners.PROVIDER, "createDirectory", 1, 1),
  DELETE(Owners.PROVIDER, "implDelete", 1, 1),
  /** With the target and the source. */
  MOVE(Owners.PROVIDER, "move", 2, 1),
  /** With the target and the source. */
  COPY(Owners.PROVIDER, "copy", 2, 1),
  /** With the new name and the file. */
  LINK(Owners.PROVIDER, "createLink", 1, 2),
  /** With the channel. */
  SYNC("sun/nio/ch/FileChannelImpl", "force", 0, 0),
  READ_STREAM("java/io/FileInputStream", "open", 1, 1),
  WRITE_STREAM("java/io/FileOutputStream", "open", 1, 1),
  FILE_LIST(Owners.FILE, "normalizedList", 0, 0),
  FILE_MAKE_FOLDER(Owners.FILE, "mkdir", 0, 0),
  FILE_DELETE(Owners.FILE, "delete", 0, 0),
  FILE_RENAME(Owners.FILE, "renameTo", 1, 0);

  /** Hears of a call before it is made. */
  public interface Listener {
    void before(FileCall call, Object subject, @Nullable Object other) throws IOException;
  }

  private static final class Owners {
    static final String PROVIDER = "sun/nio/fs/UnixFileSystemProvider";
    static final String FILE = "java/io/File";
  }

  public final String owner;
  public final String method;

  /** Which parameters the listener gets, where 0 is the receiver. */
  public final int subject;

  public final int other;

  FileCall(String owner, String method, int subject, int other) {
    this.owner = owner;
    this.method = method;
    this.subject = subject;
    this.other = other;
  }
}
