package io.kelpline.crash;

import java.util.List;

/** The pipeline's {@code cleanSource}. */
enum Cleaning {
  OFF,
  DELETE,
  MOVE;

  boolean isOn() {
    return this != OFF;
  }

  List<String> options(String archive) {
    return switch (this) {
      case OFF -> List.of();
      case DELETE -> List.of("cleanSource=delete");
      case MOVE -> List.of("cleanSource=move", "archiveDir=" + archive);
    };
  }

  /** When it is on, those in which every delivery loads, and none is needed again afterwards. */
  boolean allows(Scenario scenario) {
    return switch (scenario) {
      case NAME_REUSED -> isOn();
      case CORRECTION_REPLACES, CORRECTION_APPENDED, CORRECTION_MERGES, EXPORT, RETYPE, DELETE ->
          true;
      default -> !isOn();
    };
  }
}
