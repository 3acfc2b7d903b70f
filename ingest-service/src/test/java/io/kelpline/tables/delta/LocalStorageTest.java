package io.kelpline.tables.delta;

class LocalStorageTest extends StorageContract {
  @Override
  String newTable() {
    return folder.resolve("table").toString();
  }
}
