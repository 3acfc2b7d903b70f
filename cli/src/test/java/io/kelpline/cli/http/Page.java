package io.kelpline.cli.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;

/** The dashboard, open in both browsers. What it is asked to show, it must come to show in each. */
final class Page implements AutoCloseable {
  static final String ANSWER = "#search-note, #found";
  static final String A_TIME = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC";

  private final Browsers browsers;

  private Page(Browsers browsers) {
    this.browsers = browsers;
  }

  static Page at(String url) throws IOException, InterruptedException {
    var page = new Page(Browsers.shared());
    page.open(url);
    return page;
  }

  void open(String url) throws InterruptedException {
    browsers.open(url);
  }

  void each(Browsers.Step step) throws InterruptedException {
    browsers.each(step);
  }

  void eventually(Browsers.Step step) throws InterruptedException {
    each(browser -> Web.eventually(() -> step.in(browser)));
  }

  void shows(String selector, String... parts) throws InterruptedException {
    eventually(browser -> assertThat(browser.text(selector)).contains(parts));
  }

  /** For what is promised within 10 seconds. The rest of the limit is for a busy machine. */
  void showsSoon(String selector, String part) throws InterruptedException {
    each(
        browser ->
            await()
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(browser.text(selector)).contains(part)));
  }

  void showsJust(String selector, String text) throws InterruptedException {
    eventually(browser -> assertThat(browser.text(selector)).isEqualTo(text));
  }

  void showsMatch(String selector, String regex) throws InterruptedException {
    eventually(browser -> assertThat(browser.text(selector)).matches(regex));
  }

  void lacks(String selector, String... parts) throws InterruptedException {
    eventually(browser -> assertThat(browser.text(selector)).doesNotContain(parts));
  }

  void showsTile(String name, String regex) throws InterruptedException {
    eventually(browser -> assertThat(tile(browser, name)).as(name).matches(regex));
  }

  /** With a space before its note. Empty if there is no such tile. */
  static String tile(Browser browser, String name) throws IOException, InterruptedException {
    return browser
        .evaluate(
            "[...document.querySelectorAll('#tiles dt')].find(e => e.textContent === arguments[0])?.nextSibling.innerText ?? ''",
            name)
        .asText()
        .strip()
        .replace('\n', ' ');
  }

  /** Once the field is there. */
  void submit(String selector, String text) throws InterruptedException {
    eventually(
        browser ->
            assertThat(
                    browser
                        .evaluate(
                            "document.querySelector(arguments[0]).checkVisibility()", selector)
                        .asBoolean())
                .as(selector)
                .isTrue());
    each(browser -> browser.submit(selector, text));
  }

  void search(String text, String... answer) throws InterruptedException {
    submit("#query", text);
    shows(ANSWER, answer);
  }

  /** Leaves it as narrow as a small phone. */
  void fitsAPhone() throws InterruptedException {
    each(browser -> browser.resize(320, 640));
    eventually(
        browser ->
            assertThat(
                    browser.evaluate(
                        """
                        [...document.querySelectorAll('html, body *')]
                          .filter(e => e.checkVisibility() && !e.matches('input'))
                          .filter(e => e.getBoundingClientRect().right > document.documentElement.clientWidth + 1
                            || (e.clientWidth && e.scrollWidth > e.clientWidth + 1))
                          .map(e => e.cloneNode().outerHTML)
                        """
                            .strip()))
                .as("what is cut off")
                .isEmpty());
    eventually(
        browser ->
            assertThat(
                    browser.evaluate(
                        """
                        Object.values(Chart.instances).filter(chart => chart.canvas.checkVisibility())
                          .map(({ ctx, scales: { x } }) => {
                            ctx.font = x.getLabelItems()[0].font.string;
                            return x.width - ctx.measureText(x.ticks.map(tick => tick.label).join(' ')).width;
                          })
                        """
                            .strip()))
                .as("the room between the times on an axis")
                .isNotEmpty()
                .allMatch(room -> room.asDouble() > 0));
  }

  void hasNoComplaint() throws InterruptedException {
    each(browser -> assertThat(browser.complaints()).isEmpty());
  }

  @Override
  public void close() {
    try {
      browsers.reset();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
