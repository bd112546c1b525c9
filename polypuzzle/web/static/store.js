// The page's copy of what the server holds, and the requests that change it.
// Every address is relative, so that it carries the secret of the page's own.

const BUSY_POLL = 150; // milliseconds between looks, while the server works
const IDLE_POLL = 2000; // and otherwise, for what another device has done

export const store = {
  id: null, // of the puzzle that is open
  puzzle: null,
  listing: null,
  sending: null, // an upload under way: {names, share, abort}
  unsent: [], // uploads that the server did not get: each {id, files}
  problem: "",
  offline: "", // why the server cannot be asked
};

let render = () => {};
let timer;
let changes = 0; // a look that began before the last change is out of date

export const onChange = (listener) => (render = listener);

export function update(values) {
  Object.assign(store, values);
  render();
  clearTimeout(timer);
  const isBusy = (store.puzzle?.activity || store.puzzle?.reading) && !store.offline;
  if (!document.hidden) timer = setTimeout(refresh, isBusy ? BUSY_POLL : IDLE_POLL);
}

export class Refusal extends Error {
  constructor(status, text) {
    super(status ? text : "The computer does not answer. Is “polypuzzle serve” still running there?");
    this.status = status;
  }
}

export async function request(method, path, body) {
  const lost = () => Promise.reject(new Refusal(0));
  const response = await fetch(path, { method, body: body && JSON.stringify(body) }).catch(lost);
  const text = await response.text().catch(lost);
  if (!response.ok) throw new Refusal(response.status, text);
  return JSON.parse(text);
}

export async function refresh() {
  const [id, before] = [store.id, changes];
  const isCurrent = () => id === store.id && before === changes;
  try {
    const answer = await request("GET", id ? `puzzles/${id}` : "puzzles");
    update(isCurrent() ? { [id ? "puzzle" : "listing"]: answer, offline: "" } : {});
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    if (refusal.status !== 404) return update({ offline: refusal.message });
    if (!isCurrent()) return update({});
    history.replaceState(null, "", "#");
    update({ id: null, puzzle: null, listing: null, offline: "", problem: refusal.message });
    if (id) refresh();
  }
}

export function take(puzzle) {
  changes += 1;
  update(puzzle.id === store.id ? { puzzle, problem: "", offline: "" } : {});
}

// Asks something of the open puzzle. A refusal is thrown.
export const ask = async (action, body = {}) =>
  take(await request("POST", `puzzles/${store.id}/${action}`, body));

// Runs `work`, and shows any refusal at the top of the page.
export async function attempt(work) {
  try {
    await work();
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    update({ [refusal.status ? "problem" : "offline"]: refusal.message });
  }
}

export const act = (action, body) => attempt(() => ask(action, body));

export const pictureAddress = (id, file, page = 0, size = "small") => `puzzles/${id}/pictures/${file}/${page}/${size}`;

export function open(puzzle, screen = "") {
  Object.assign(store, { id: puzzle.id, puzzle });
  location.hash = puzzle.id + screen;
}

let creating = null;

// The id of the open puzzle, which is a new one if there was none.
export async function openPuzzle() {
  if (!store.id) await (creating ??= request("POST", "puzzles").then(open).finally(() => (creating = null)));
  return store.id;
}
