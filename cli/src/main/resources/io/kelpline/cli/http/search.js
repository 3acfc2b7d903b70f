// "Where is my file?" Three questions are asked again and again, each at its own pace, and their answers joined.
import { showFiles } from './files.js';
import { byId, count, get, pause, REFRESH_MILLIS, update } from './page.js';

const ENOUGH_MATCHES = 50;
// A proxy may refuse an address of 8 kB.
const ROOM_FOR_PATHS = 6000;
// A question that takes long is asked less often.
const REST_FOR_EACH_ANSWER = 5;

let current;

/** The paths on the page, so that they are followed even where a search takes long. Unsettled ones go first. */
function shownPaths(search) {
  const files = joined(search);
  const paths = new Set([...files.filter((file) => file.status !== 'loaded'), ...files].map((file) => file.path));
  let room = ROOM_FOR_PATHS - encodeURIComponent(search.text).length;
  const fitting = [...paths].filter((path) => (room -= `&path100=${encodeURIComponent(path)}`.length) > 0);
  return Object.fromEntries(fitting.map((path, i) => [`path${i}`, path]));
}

async function askNow(search) {
  search.now = await get('api/file', { q: search.text, ...shownPaths(search) });
}

/** The server looks through a bounded part of the history at a time, so this asks until the end. */
async function askHistory(search) {
  const pass = { files: [], checked: 0, next: '' };
  while (search === current && pass.next !== null && pass.files.length < ENOUGH_MATCHES) {
    const answer = await get('api/search', { q: search.text, after: pass.next });
    pass.files.push(...answer.files);
    pass.checked += answer.checked;
    pass.next = answer.next;
    if (!search.history?.ended) search.history = pass;
    show(search);
  }
  search.history = { ...pass, ended: true };
}

async function askStore(search) {
  search.store = await get('api/store', { q: search.text });
  return !search.store.answered;
}

/** For each path, the freshest answer that has it. The store's is the oldest, and only adds what the others lack. */
function joined({ now, history, store }) {
  const fresh = now?.files ?? [];
  const known = [...fresh, ...(history?.files ?? []).filter((file) => !fresh.some(({ path }) => path === file.path))];
  const covers = (file) => (other) => other.path === file.path && (other.version === file.version || other.status === 'waiting');
  const stored = (store?.files ?? []).filter((file) => !known.some(covers(file)));
  const rank = (file) => (now?.meant.includes(file.path) ? 0 : 1);
  return [...stored, ...known].sort((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path, 'en'));
}

function note({ now, history, store }, found) {
  if (history?.ended && history.next !== null) return 'These are the first matches. Give more of the name to see others.';
  if (!history?.ended || !now) return history ? `Searching… ${count(history.checked)} files so far.` : 'Searching…';
  if (!store) return found ? '' : 'The history has no match. Asking the store…';
  return [found ? '' : store.if_none, store.caveat].filter(Boolean).join(' ');
}

function show(search) {
  if (search !== current) return;
  const files = joined(search);
  const [error] = search.errors.values();
  showFiles(byId('found'), files);
  update(byId('search-note'), error ? `${error} The search goes on by itself.` : note(search, files.length), error ? 'bad' : '');
}

/** `ask` returns true if it should be tried again soon, however long it took. */
async function keepAsking(search, ask) {
  while (search === current) {
    const began = performance.now();
    let soon = true;
    try {
      if (!document.hidden) {
        soon = await ask(search);
        search.errors.delete(ask);
      }
    } catch (error) {
      search.errors.set(ask, error.message);
    }
    show(search);
    await pause(Math.max(REFRESH_MILLIS, soon ? 0 : REST_FOR_EACH_ANSWER * (performance.now() - began)));
  }
}

/** A blank text ends the search. */
export function searchFor(text) {
  current = text.trim() ? { text, errors: new Map() } : undefined;
  showFiles(byId('found'), []);
  update(byId('search-note'), current ? 'Searching…' : '', '');
  if (current) [askNow, askHistory, askStore].forEach((ask) => keepAsking(current, ask));
}
