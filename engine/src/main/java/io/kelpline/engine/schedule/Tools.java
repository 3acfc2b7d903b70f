package io.kelpline.engine.schedule;

import io.kelpline.engine.commit.GroupCommit;
import io.kelpline.engine.read.BatchReader;
import io.kelpline.engine.read.DeliveryComparer;

/** What takes an admitted file to its commit. */
record Tools(BatchReader reader, DeliveryComparer comparer, GroupCommit commits) {}
