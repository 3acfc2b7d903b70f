package io.kelpline.cli.config;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.spec.FolderTables;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Some pipelines one table at a time, with each folder of tables opened up as the stores have it.
 *
 * @param tables those that are or can be a table's, and the misconfigured ones
 * @param refused what is in a SOURCE and gets no table, each with its problem
 */
public record Inventory(List<NamedPipeline> tables, List<NamedPipeline> refused) {
  public static Inventory of(List<NamedPipeline> pipelines) {
    var inventory = new Inventory(new ArrayList<>(), new ArrayList<>());
    for (NamedPipeline pipeline : pipelines) {
      pipeline
          .folders()
          .ifPresentOrElse(
              folders -> inventory.addFolders(pipeline, folders),
              () -> inventory.tables.add(pipeline));
    }
    return inventory;
  }

  /** Refuses a folder's pipeline for which there is neither a folder nor a table. */
  public static void refuseUnknownFolder(NamedPipeline picked) {
    if (picked.parent().isPresent()) {
      List<String> names = of(List.of(picked.parent().get())).names();
      if (!names.contains(picked.name())) {
        throw PipelineFlag.unknown(picked.name(), names);
      }
    }
  }

  /** Those that {@code --pipeline} takes. */
  public List<String> names() {
    return tables.stream().map(NamedPipeline::name).filter(name -> !name.isEmpty()).toList();
  }

  // A table outlasts its folder, and a folder has no table before its pipeline has started.
  private void addFolders(NamedPipeline whole, FolderTables folders) {
    PipelineSpec spec = whole.spec();
    NavigableSet<String> names = new TreeSet<>();
    try (FileStore store = spec.openStore()) {
      FolderTables.Listing listing = folders.list(store);
      names.addAll(listing.folders());
      listing.strayFiles().ifPresent(why -> refused.add(whole.with(new KelplineException(why))));
    } catch (IOException | KelplineException e) {
      tables.add(unlisted(whole, "SOURCE " + spec.source(), e));
    }
    try {
      Tables.namesIn(spec.table(), spec.options()).stream()
          .filter(name -> whole.folder(name).problem().isEmpty())
          .forEach(names::add);
    } catch (IOException e) {
      tables.add(unlisted(whole, "the tables in " + spec.table(), e));
    }
    for (String name : names) {
      NamedPipeline folder = whole.folder(name);
      (folder.problem().isEmpty() ? tables : refused).add(folder);
    }
  }

  private static NamedPipeline unlisted(NamedPipeline whole, String what, Exception cause) {
    return whole.with(
        new KelplineException("Cannot list %s: %s.".formatted(what, Outages.describe(cause))));
  }
}
