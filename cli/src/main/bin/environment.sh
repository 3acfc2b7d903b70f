#!/usr/bin/env bash
# Sourced by the scripts beside it. Sets `jvm`, the start of a command line, `extra` and CLASSPATH.
# shellcheck disable=SC2034

home=$(dirname "$(dirname "${BASH_SOURCE[0]}")")
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "kelpline: $java was not found. Install JDK 17, or set JAVA_HOME." >&2
  exit 1
fi

# JDK 17 takes the encoding of file names from the locale, and garbles them without UTF-8.
if [[ $(uname) == Darwin ]]; then export LC_ALL=en_US.UTF-8; else export LC_ALL=C.UTF-8; fi

# RocksDB's threads would each keep a malloc arena of their own.
export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}

jvm=("$java" "@$home/conf/jvm.options" "-Djava.io.tmpdir=${TMPDIR:-/tmp}")

# The JVM uses an archive of classes only with the same jars in the same order, which lib/* is not.
printf -v jars '%s:' "$home"/lib/*.jar
jars=${jars%:}
export CLASSPATH=$jars${KELPLINE_CLASSPATH:+:$KELPLINE_CLASSPATH}
if [[ $(uname) == Darwin ]]; then describe=(stat -L -f '%N %z %m'); else describe=(stat -L -c '%n %s %Y'); fi
key=$("${describe[@]}" "$(readlink -f "$(command -v "$java")")" "$home"/lib/*.jar | cksum)
archive=$home/cache/classes-${key%% *}.jsa
if [[ -f $archive && ${KELPLINE_CLASS_ARCHIVE:-} != off ]]; then
  # One that does not fit is ignored, and must not be reported among a command's results.
  jvm+=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off')
fi

read -rd '' -a extra <<<"${KELPLINE_JAVA_OPTS:-}" || true

# collector NAME: unless the user has chosen one, since the JVM refuses two.
collector() {
  [[ ${KELPLINE_JAVA_OPTS:-} == *-XX:+Use*GC* ]] || jvm+=("-XX:+Use$1GC")
}
