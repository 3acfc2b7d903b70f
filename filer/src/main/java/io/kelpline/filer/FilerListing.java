package io.kelpline.filer;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.ListingFailure;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What users see in one folder. An entry that cannot be resolved fails it at the end. */
final class FilerListing implements FileStore.Listing {
  private final Filers filers;
  private final Namespace namespace;
  private final Location source;
  private final String folder;
  private final Pages pages;
  private final boolean hasVersions;
  private @Nullable IOException failure;

  FilerListing(Filers filers, Namespace namespace, Location source, String folder)
      throws IOException {
    this.filers = filers;
    this.namespace = namespace;
    this.source = source;
    this.folder = folder;
    this.pages = new Pages(filers, folder, "");
    try {
      this.hasVersions = filers.any(filer -> namespace.hasVersions(filer, folder));
    } catch (IOException e) {
      throw isGeneral(e) ? e : ListingFailure.of(folder, e);
    }
  }

  @Override
  public @Nullable Entry next() throws IOException {
    if (!folder.equals(source.path()) && !source.contains(folder)) {
      return null;
    }
    try {
      for (FilerEntry entry = pages.next(); entry != null; entry = pages.next()) {
        Optional<? extends Entry> shown = shown(entry);
        if (shown.isPresent() && source.contains(shown.get().path())) {
          return shown.get();
        }
      }
    } catch (IOException e) {
      throw isGeneral(e) ? e : ListingFailure.of(folder, e);
    }
    if (failure != null) {
      throw ListingFailure.of(folder, failure);
    }
    return null;
  }

  private Optional<? extends Entry> shown(FilerEntry entry) throws IOException {
    try {
      return filers.any(filer -> namespace.shown(filer, entry, hasVersions));
    } catch (IOException e) {
      if (isGeneral(e)) {
        throw e;
      }
      failure = e;
      return Optional.empty();
    }
  }

  /** Whether a failure has nothing to do with this folder. */
  private static boolean isGeneral(IOException failure) {
    return failure instanceof FilerDownException || failure instanceof InterruptedIOException;
  }

  @Override
  public void close() {}
}
