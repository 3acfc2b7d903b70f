<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kelpline</groupId>
    <artifactId>kelpline</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>kelpline-shipping</artifactId>
</project>
