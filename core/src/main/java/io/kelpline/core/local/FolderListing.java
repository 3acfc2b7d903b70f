package io.kelpline.core.local;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.ListingFailure;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The files and folders in one folder. An entry that cannot be examined fails it at the end. */
final class FolderListing implements FileStore.Listing {
  private final String folder;
  private final @Nullable DirectoryStream<Path> stream;
  private final Iterator<Path> children;
  private @Nullable IOException failure;

  private FolderListing(String folder, @Nullable DirectoryStream<Path> stream) {
    this.folder = folder;
    this.stream = stream;
    this.children = stream == null ? Collections.emptyIterator() : stream.iterator();
  }

  static FolderListing empty(String folder) {
    return new FolderListing(folder, null);
  }

  @SuppressWarnings("StreamResourceLeak") // The listing closes it.
  static FolderListing open(String folder) throws IOException {
    try {
      return new FolderListing(folder, Files.newDirectoryStream(Names.resolve(folder)));
    } catch (NoSuchFileException | NotDirectoryException e) {
      return empty(folder);
    }
  }

  @Override
  public @Nullable Entry next() throws IOException {
    try {
      while (children.hasNext()) {
        Entry entry = describe(children.next());
        if (entry != null) {
          return entry;
        }
      }
    } catch (DirectoryIteratorException e) {
      failure = e.getCause();
    }
    if (failure != null) {
      throw ListingFailure.of(folder, failure);
    }
    return null;
  }

  private @Nullable Entry describe(Path child) {
    try {
      return Inodes.describe(child, Names.child(folder, child));
    } catch (IOException e) {
      failure = e;
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
