// A line chart, drawn by Chart.js. Its legend reads out one point, which the pointer or the keys choose.
import { clock, element, moment, update } from './page.js';

const SHORTEST_SPAN = 60_000;
// In fewer pixels, a third time on the axis would run into the others.
const NARROW = 440;
const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -15, PageUp: 15, Home: -Infinity };

export const linear = { axis: { type: 'linear', min: 0, suggestedMax: 2 }, place: (value) => value };

/** For lines that lie far apart. Values below the floor are drawn on it. */
export const logarithmic = (floor) => ({
  axis: {
    type: 'logarithmic',
    min: floor,
    suggestedMax: 100 * floor,
    afterDataLimits: (axis) => (axis.max = 10 ** Math.ceil(Math.log10(axis.max))),
    afterBuildTicks: (axis) => (axis.ticks = axis.ticks.filter((tick) => tick.major)),
  },
  place: (value) => Math.max(floor, value),
});

const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

export class LineChart {
  #box;
  #format;
  #scale;
  #chart;
  #when = element('p', 'quiet');
  #legend = element('ul', '');
  #shown = { points: [], lines: [] };
  #chosenAt;

  constructor(box, scale, format) {
    this.#box = box;
    this.#scale = scale;
    this.#format = format;
    const canvas = element('canvas', '');
    box.append(element('div', 'plot', canvas), this.#when, this.#legend);
    box.tabIndex = 0;
    box.role = 'slider';
    box.ariaLabel = `${box.previousElementSibling.textContent}. The arrow keys go through its past.`;
    box.ariaValueMin = 0;
    box.onkeydown = (event) => this.#step(event);
    box.onblur = canvas.onpointerleave = () => this.#choose(undefined);
    canvas.onpointermove = (event) => this.#choose(this.#chart.scales.x.getValueForPixel(event.offsetX));
    const axis = (ticks) => ({ ticks: { color: colour('--quiet'), ...ticks }, grid: { color: colour('--line') } });
    this.#chart = new Chart(canvas, {
      type: 'line',
      options: {
        animation: false,
        events: [],
        maintainAspectRatio: false,
        elements: { point: { radius: 1, borderWidth: 0 }, line: { borderWidth: 2 } },
        plugins: { legend: { display: false } },
        scales: {
          x: { type: 'linear', ...axis({ callback: clock, count: ({ chart }) => (chart.width < NARROW ? 2 : 3), align: 'inner', maxRotation: 0 }) },
          y: { ...scale.axis, ...axis({ callback: format, maxTicksLimit: 6, precision: 0 }) },
        },
      },
      plugins: [{ id: 'cursor', afterDraw: (chart) => this.#drawCursor(chart) }],
    });
  }

  /**
   * Each line has a name, a style, and a function from a point to its value, if it has one. Until the
   * reader chooses a point, the legend has `latest`, or without one says `whenEmpty`.
   */
  show(shown) {
    this.#shown = shown;
    const { points, lines, now } = shown;
    this.#readOut();
    const end = points.at(-1)?.at ?? now;
    Object.assign(this.#chart.options.scales.x, { min: Math.min(points[0]?.at ?? end, end - SHORTEST_SPAN), max: end });
    lines.forEach((line, i) => {
      const place = (value) => (value === undefined || (line.omitsZero && !value) ? null : this.#scale.place(value));
      const { color } = getComputedStyle(this.#legend.children[i]);
      Object.assign((this.#chart.data.datasets[i] ??= {}), {
        data: points.map((point) => ({ x: point.at, y: place(line.value(point)) })),
        borderColor: color,
        backgroundColor: color,
      });
    });
    this.#chart.update();
  }

  #chosenIndex() {
    const { points } = this.#shown;
    const index = points.findIndex(({ at }) => at >= this.#chosenAt);
    return index < 0 ? points.length - 1 : index;
  }

  #step(event) {
    const { points } = this.#shown;
    if (event.key === 'End') {
      this.#choose(undefined);
    } else if (event.key in KEYS) {
      this.#choose(points[Math.max(0, this.#chosenIndex() + KEYS[event.key])]?.at);
    } else {
      return;
    }
    event.preventDefault();
  }

  #choose(at) {
    this.#chosenAt = at;
    this.#readOut();
    this.#chart.draw();
  }

  #chosen() {
    return this.#chosenAt === undefined ? undefined : this.#shown.points[this.#chosenIndex()];
  }

  #readOut() {
    const { points, lines, latest, whenEmpty = '' } = this.#shown;
    const point = this.#chosen() ?? latest;
    const when = point ? `${this.#chosen() ? 'At' : 'Latest, at'} ${moment(point.at)}` : whenEmpty;
    const values = lines.map((line) => this.#format(point && line.value(point)));
    update(this.#when, when, 'quiet');
    this.#legend.replaceChildren(...lines.map((line, i) => element('li', line.style, line.name, element('b', '', values[i]))));
    this.#box.ariaValueMax = Math.max(0, points.length - 1);
    this.#box.ariaValueNow = Math.max(0, this.#chosenIndex());
    this.#box.ariaValueText = [when, ...lines.map((line, i) => `${line.name} ${values[i]}`)].join(', ');
  }

  #drawCursor({ ctx, scales, chartArea }) {
    if (!this.#chosen()) return;
    ctx.fillStyle = colour('--quiet')();
    ctx.fillRect(scales.x.getPixelForValue(this.#chosen().at), chartArea.top, 1, chartArea.height);
  }
}
