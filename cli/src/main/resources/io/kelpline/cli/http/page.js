// What the page's parts share. Text reaches the page only through element(), update() and textContent.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves unchanged text alone, which keeps the reader's selection. */
export function update(part, text, style) {
  if (part.textContent !== text) part.textContent = text;
  part.className = style;
}

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/** The pipeline that this page is about. Without one, it is about the whole process. */
export const PIPELINE = new URLSearchParams(location.search).get('pipeline') ?? '';

export const REFRESH_MILLIS = 2000;

// With the pause before it, a process that has frozen is noticed within 7 seconds.
const PATIENCE_MILLIS = 5000;
const NO_ANSWER = 'Kelpline does not answer.';

export const token = () => sessionStorage.getItem('token');

/**
 * Paths are relative, so that the page also works below a proxy's prefix. An error has a sentence for
 * the reader, never a browser's or a proxy's words, and as its cause the status, if there was one.
 */
export async function get(path, parameters = {}, bearer = token()) {
  let response;
  let refusal;
  try {
    response = await fetch(`${path}?${new URLSearchParams({ pipeline: PIPELINE, ...parameters })}`, {
      headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    if (response.ok) return await response.json();
    if (response.headers.has('X-Kelpline')) refusal = (await response.text()).trim();
  } catch {
    throw new Error(NO_ANSWER);
  }
  const message = refusal ?? `${NO_ANSWER} A server on the way to it gave the status ${response.status}.`;
  throw Object.assign(new Error(message, { cause: response.status }), { isKelplines: Boolean(refusal) });
}

export const STATES = {
  stopped: { word: 'Not running', style: 'bad' },
  stuck: { word: 'Stuck', style: 'bad' },
  waiting: { word: 'Waiting', style: 'warning' },
  running: { word: 'Running', style: 'good' },
  suspended: { word: 'Suspended', style: 'quiet' },
};

const NONE = '–';
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const amount = (value) => (value === undefined ? NONE : compact.format(value));

export const count = (value = 0) => value.toLocaleString('en');

export function duration(seconds) {
  if (seconds === undefined) return NONE;
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

// Always UTC, as in Kelpline's own sentences and commands, wherever the reader is.
const iso = (time) => new Date(time).toISOString();

export const clock = (time) => `${iso(time).slice(11, 19)} UTC`;

export const moment = (time) => `${iso(time).slice(0, 10)} ${clock(time)}`;
