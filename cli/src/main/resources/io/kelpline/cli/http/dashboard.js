// Keeps the page up to date.
import { forgetToken, onToken, showAccess } from './access.js';
import { linear, LineChart, logarithmic } from './chart.js';
import { refreshFailed } from './files.js';
import { overviewTiles, refreshOverview } from './overview.js';
import { amount, byId, count, duration, element, get, moment, pause, PIPELINE, REFRESH_MILLIS, STATES, token, update } from './page.js';
import { searchFor } from './search.js';

const STAGES = ['total', 'notify', 'queue', 'read', 'commit'];
const WAITS = ['incomplete', 'unpublished', 'queued', 'unavailable'];
// Held, failed and skipped files are counted as they are now, and not since the start.
const OUTCOMES = ['loaded', 'unchanged', 'empty', 'unloaded', 'superseded', 'missing'];

const charts = {
  p50: new LineChart(byId('p50'), logarithmic(0.001), duration),
  p99: new LineChart(byId('p99'), logarithmic(0.001), duration),
  throughput: new LineChart(byId('throughput'), logarithmic(0.1), amount),
  backlog: new LineChart(byId('backlog'), linear, amount),
};

let live;

const hasJob = () => live.view !== 'notifier';
// Its figures would say that no file waits, which nobody has counted.
const isOff = () => ['stopped', 'suspended'].includes(live.state);
const showsNames = () => Boolean(live?.table) && !isOff();

function showState({ style, word }, problem) {
  update(byId('state'), word, `badge ${style}`);
  update(byId('problem'), problem, '');
}

function showFigures(id, figures) {
  byId(id).replaceChildren(
    ...figures.map(([name, value, style = '', note = '']) =>
      element('div', '', element('dt', '', name), element('dd', style, value, element('small', 'quiet', note))),
    ),
  );
}

function showParts() {
  document.querySelectorAll('[data-for=job]').forEach((part) => (part.hidden = !hasJob() || isOff()));
  document.querySelectorAll('[data-for=names]').forEach((part) => (part.hidden = !showsNames()));
  byId('tiles').hidden = byId('charts').hidden = isOff();
  byId('tables').hidden = live.view !== 'overview';
  const route = live.source ? `${live.source}  →  ${live.table ?? `topic ${live.topic} on ${live.broker}`}` : '';
  update(byId('route'), hasJob() ? route : `Notifier  ${route}`, '');
}

function showTotals({ totals, points, last_timed: timed, now }) {
  const backlog = [
    ['Files waiting', count(totals.waiting)],
    ['Oldest waiting', duration(totals.waiting && totals.oldest_waiting ? totals.oldest_waiting : undefined)],
  ];
  if (!hasJob()) {
    showFigures('tiles', [['Events', count(totals.events)], ['Files published', count(totals.published)], ...backlog]);
    return;
  }
  const age = timed ? `${duration(Math.max(1, (now - timed.at) / 1000))} ago` : 'none timed yet';
  const latency = (quantile) => [`File to table, ${quantile}`, duration(timed?.[quantile].total), '', age];
  // Until the ledger is open, nobody has counted them.
  const unresolved = (status, name) => (totals[`${status}_now`] ? [[name, count(totals[`${status}_now`]), status]] : []);
  const flow = [latency('p99'), ['Files per second', amount(points.at(-1)?.files)], ...backlog];
  const ofOneTable = [
    latency('p50'),
    ...flow,
    ...unresolved('failed', 'Files failed'),
    ...unresolved('held', 'Files held'),
    ['Since the last file', duration(totals.files ? totals.since_last_file : undefined)],
  ];
  showFigures('tiles', live.view === 'overview' ? [...overviewTiles(), ...flow] : ofOneTable);
  showFigures('counts', [
    ...OUTCOMES.map((status) => [status, count(totals[status]), totals[status] ? status : 'quiet']),
    ['rows', count(totals.rows)],
    ['rescued rows', count(totals.rescued_rows), totals.rescued_rows ? 'warning' : 'quiet'],
  ]);
}

function showCharts({ points, now, last_timed: timed }) {
  const line = (name, value = (point) => point[name]) => ({ name, style: name, value });
  for (const quantile of hasJob() ? ['p50', 'p99'] : []) {
    const lines = STAGES.map((stage) => line(stage, (point) => point[quantile][stage]));
    const whenEmpty = 'No file has been timed yet. Those that a scan finds are not timed here.';
    charts[quantile].show({ points, now, lines, latest: timed ?? undefined, whenEmpty });
  }
  const latest = points.at(-1);
  const rates = (hasJob() ? ['files', 'rows'] : ['events', 'published']).map((name) => ({ ...line(name), omitsZero: true }));
  charts.throughput.show({ points, now, latest, lines: rates });
  charts.backlog.show({ points, now, latest, lines: WAITS.slice(0, hasJob() ? undefined : 2).map((name) => line(name)) });
}

function showSilence(error) {
  document.body.classList.add('stale');
  if (error.cause === 404 && error.isKelplines) {
    showState({ style: 'bad', word: 'Not here' }, error.message);
  } else {
    const last = live ? ` This page shows what it said at ${moment(live.now)}, and keeps trying.` : ' This page keeps trying.';
    showState({ style: 'bad', word: 'No answer' }, error.message + last);
  }
}

async function refresh() {
  const sent = token();
  try {
    live = await get('api/live', {}, sent);
  } catch (error) {
    if (error.cause === 401) forgetToken(sent);
    showSilence(error);
    return;
  }
  if (!live.trusted) forgetToken(sent);
  document.body.classList.remove('stale');
  showState(STATES[live.state], live.why);
  showAccess(live);
  showParts();
  showTotals(live);
  showCharts(live);
}

/** Each part has a loop of its own, so that a slow answer delays no other. */
async function keepUp(part) {
  for (;;) {
    if (!document.hidden) await part();
    await pause(REFRESH_MILLIS);
  }
}

byId('search').onsubmit = (event) => {
  event.preventDefault();
  searchFor(byId('query').value);
};
byId('query').oninput = () => byId('query').value || searchFor('');
onToken(refresh);
if (PIPELINE) {
  document.title = `${PIPELINE} – Kelpline`;
  byId('name').textContent = PIPELINE;
  byId('place').hidden = false;
}

await refresh();
keepUp(() => live?.view === 'overview' && refreshOverview().then(() => showTotals(live)));
keepUp(() => showsNames() && refreshFailed());
await pause(REFRESH_MILLIS);
keepUp(refresh);
