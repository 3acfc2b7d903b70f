// The list of all tables, in the server's order, and the folders that have none.
import { byId, count, duration, element, get, STATES, update } from './page.js';

const COLUMNS = ['Failed', 'Held', 'Waiting', 'Oldest waiting', 'Last latency, p99', 'Files loaded', 'Last file'];

const rows = new Map();
let latest;

const needsALook = ({ state, totals }) => !['running', 'suspended'].includes(state) || totals.failed_now > 0 || totals.held_now > 0;

/** A text and a style for each of COLUMNS. */
function figures({ p99, p99_age: age, totals }) {
  const ifAny = (value, text, style = '') => (value ? [text, style] : ['–', 'none']);
  return [
    ifAny(totals.failed_now, count(totals.failed_now), 'failed'),
    ifAny(totals.held_now, count(totals.held_now), 'held'),
    ifAny(totals.waiting, count(totals.waiting)),
    ifAny(totals.oldest_waiting, duration(totals.oldest_waiting)),
    ifAny(p99, `${duration(p99)}, ${duration(Math.max(1, age))} ago`),
    ifAny(totals.loaded, count(totals.loaded)),
    ifAny(totals.files, `${duration(totals.since_last_file)} ago`),
  ];
}

function newRow(name) {
  const link = element('a', '', name);
  link.href = `?${new URLSearchParams({ pipeline: name })}`;
  const head = element('th', 'name', link);
  head.scope = 'row';
  const cells = COLUMNS.map((column) => {
    const cell = element('td', '');
    cell.dataset.column = column;
    return cell;
  });
  return element('tr', '', head, element('td', 'state', element('span', ''), element('span', '')), ...cells);
}

function rowOf(pipeline) {
  if (!rows.has(pipeline.name)) rows.set(pipeline.name, newRow(pipeline.name));
  const row = rows.get(pipeline.name);
  const [, state, ...cells] = row.children;
  const { word, style } = STATES[pipeline.state];
  update(state.firstChild, word, `badge ${style}`);
  update(state.lastChild, pipeline.why, 'why');
  figures(pipeline).forEach(([text, style], i) => update(cells[i], text, `figure ${style}`));
  return row;
}

function showRows() {
  const body = byId('tables-body');
  const { pipelines } = latest;
  const part = byId('filter').value.trim().toLowerCase();
  const wanted = pipelines.filter(({ name }) => name.toLowerCase().includes(part)).map(rowOf);
  const focused = document.activeElement;
  wanted.forEach((row, i) => body.children[i] === row || body.insertBefore(row, body.children[i] ?? null));
  while (body.children.length > wanted.length) body.lastChild.remove();
  // A row that moves loses the focus.
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  body.parentElement.hidden = !wanted.length;
  const none = pipelines.length ? 'No table has that in its name.' : 'None yet. A folder gets a table when it appears.';
  update(byId('tables-note'), wanted.length ? '' : none, 'quiet');
}

function showRefused({ refused, refused_count: all }) {
  byId('refused').hidden = !all;
  const lines = [...refused];
  if (all > refused.length) {
    lines.push(`${count(all - refused.length)} ${refused.length ? 'more' : 'in all'}, which the log names.`);
  }
  const list = byId('refused-list');
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((line, i) => update(list.children[i] ?? list.appendChild(element('li', '')), line, ''));
}

/** The overview's own tiles, once it has had an answer. */
export function overviewTiles() {
  if (!latest) return [];
  const troubled = latest.pipelines.filter(needsALook).length + latest.refused_count;
  return [['Tables', count(latest.pipelines.length)], ['Need a look', count(troubled), troubled ? 'bad' : 'good']];
}

export async function refreshOverview() {
  try {
    latest = await get('api/pipelines');
  } catch (error) {
    update(byId('tables-note'), `${error.message} This list may be out of date.`, 'bad');
    return;
  }
  showRefused(latest);
  showRows();
}

byId('tables-head').append(...COLUMNS.map((column) => element('th', 'figure', column)));
byId('filter').oninput = () => latest && showRows();
