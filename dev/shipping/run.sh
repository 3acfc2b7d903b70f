#!/usr/bin/env bash
# What dev/chart-test and dev/cluster-test share. Source it from the root of the checkout.

# shellcheck source=dev/tools.sh
source dev/tools.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Or a launcher would go on to make one beside the next test.
export KELPLINE_CLASS_ARCHIVE=off

give_up() {
  echo "$0 needs $1: put it on the PATH, or install micromamba." >&2
  exit 1
}

# require COMMAND CONDA_PACKAGE
require() {
  need_tool "$1" "$2" || give_up "$1"
}

# run_test DISTRIBUTION CLASS: the tests use the distribution's own jars, so Maven plays no part.
run_test() {
  local bin=${JAVA_HOME:+$JAVA_HOME/bin/} quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
  "${bin}javac" "${quick[@]/#/-J}" -proc:none -encoding UTF-8 -d "$work/classes" -cp "$1/lib/*" \
    -sourcepath dev/shipping "dev/shipping/$2.java"
  mkdir "$work/$2"
  LC_ALL=C.UTF-8 "${bin}java" "${quick[@]}" -cp "$work/classes:$1/lib/*" "$2" "$work/$2" "$1"
}
