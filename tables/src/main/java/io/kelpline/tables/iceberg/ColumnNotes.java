package io.kelpline.tables.iceberg;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.KelplineException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What Iceberg's schema has no place for, by the dotted paths of its fields. Stored in the table's
 * properties.
 *
 * @param fixed the fields that never widen
 * @param sourceNames the files' names for the fields that Iceberg could not have under those
 */
record ColumnNotes(Set<String> fixed, Map<String, String> sourceNames) {

  private static final String FIXED = "kelpline.fixedTypes";
  private static final String SOURCE_NAMES = "kelpline.sourceNames";
  private static final ObjectMapper JSON = new ObjectMapper();

  static ColumnNotes none() {
    return new ColumnNotes(new TreeSet<>(), new TreeMap<>());
  }

  static ColumnNotes in(Map<String, String> properties) {
    try {
      return new ColumnNotes(
          JSON.readValue(properties.getOrDefault(FIXED, "[]"), new TypeReference<>() {}),
          JSON.readValue(properties.getOrDefault(SOURCE_NAMES, "{}"), new TypeReference<>() {}));
    } catch (JsonProcessingException e) {
      throw new KelplineException(
          "The table's property %s or %s is damaged. Put its old value back, or unset it."
              .formatted(FIXED, SOURCE_NAMES),
          e);
    }
  }

  Map<String, String> addedTo(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.keySet().removeAll(List.of(FIXED, SOURCE_NAMES));
    if (!fixed.isEmpty()) {
      all.put(FIXED, JSON.valueToTree(fixed).toString());
    }
    if (!sourceNames.isEmpty()) {
      all.put(SOURCE_NAMES, JSON.valueToTree(sourceNames).toString());
    }
    return all;
  }
}
