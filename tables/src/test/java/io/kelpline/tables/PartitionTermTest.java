package io.kelpline.tables;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTermTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a, b ,a                          | [a, b]
          Days( at ),bucket(16,id), region | [day(at), bucket(16, id), region]
          truncate(`Zip Code`, 3)          | [truncate(3, Zip Code)]
          price(usd),a (b, c)              | [price(usd), a (b, c)]
          """)
  void entriesAreColumnsOrKnownTransforms(String option, String terms) {
    assertThat(PartitionTerm.split(option).stream().map(PartitionTerm::parse).toList())
        .hasToString(terms);
  }

  @Test
  void aColumnMayHaveBracketsInItsName() {
    assertThat(PartitionTerm.split("price(usd), Year (FY), Bucket (1)"))
        .map(PartitionTerm::parse)
        .allMatch(PartitionTerm::isIdentity)
        .hasSize(3);
  }
}
