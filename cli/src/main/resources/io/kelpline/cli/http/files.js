// Lists of files, and the list of those that need a look.
import { byId, count, duration, element, get, moment, update } from './page.js';

// A record is written before its commit, so it cannot say how long that took.
const STEPS = ['completed_at', 'published_at', 'admitted_at', 'read_at'];

/** Text in which one click selects a command. Only those that Kelpline names count, since text may quote a file. */
function withCommands(text, [command, ...others] = []) {
  if (!command) return [text];
  const [first, ...rest] = text.split(`\`${command}\``).map((part) => withCommands(part, others));
  return [...first, ...rest.flatMap((part) => [element('code', '', command), ...part])];
}

function story(file) {
  const facts = [];
  if (file.status === 'loaded') {
    const stages = ['notify', 'queue', 'read'].map((stage, i) => {
      const millis = Date.parse(file[STEPS[i + 1]]) - Date.parse(file[STEPS[i]]);
      return `${stage} ${duration(Math.max(0, millis) / 1000)}`;
    });
    const rescued = file.rescued_rows ? ` (${count(file.rescued_rows)} rescued)` : '';
    const version = file.table_version === null ? '' : ` in table version ${file.table_version}`;
    facts.push(`${count(file.rows)} ${file.rows === 1 ? 'row' : 'rows'}${rescued}${version}`, stages.join(', '));
  }
  if (file.reason) facts.push(file.reason);
  if (file.gone_at) facts.push('no longer in the store');
  return facts.join('\n');
}

/** Drawing the same again would undo the reader's selection. */
function redraw(box, content, draw) {
  const key = JSON.stringify(content);
  if (box.key !== key) box.replaceChildren(...draw());
  box.key = key;
}

function row(file) {
  const when = file.committed_at ? moment(file.committed_at) : file.since && `since ${moment(file.since)}`;
  return element(
    'tr',
    '',
    element('td', 'path', file.path),
    element('td', '', element('span', `badge ${file.status}`, file.status)),
    element('td', '', when ?? ''),
    element('td', 'reason', ...withCommands(story(file), file.commands)),
  );
}

export function showFiles(box, files) {
  redraw(box, files, () => {
    const head = element('tr', '', ...['File', 'Status', 'When', 'What happened'].map((name) => element('th', '', name)));
    return files.length ? [element('table', '', head, ...files.map(row))] : [];
  });
}

export async function refreshFailed() {
  try {
    const { files, note, commands } = await get('api/failed');
    showFiles(byId('failed'), files);
    redraw(byId('failed-note'), note, () => withCommands(note, commands));
    update(byId('failed-error'), '', 'bad');
  } catch (error) {
    update(byId('failed-error'), `${error.message} This list may be out of date.`, 'bad');
  }
}
