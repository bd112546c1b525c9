// The page's copy of what the server holds, and the requests that change it.
// Every address is relative, so that it carries the secret of the page's own.

const BUSY_POLL = 150; // milliseconds between looks, while the server works
const IDLE_POLL = 2000; // and otherwise, for what another device has done

export const store = {
  id: null, // of the puzzle that is open
  puzzle: null,
  listing: null,
  sending: null, // an upload under way: {share, abort}
  problem: "",
  offline: false,
};

let render = () => {};
let timer;
let changes = 0; // a look that began before the last change is out of date

export const onChange = (listener) => (render = listener);

export function update(values) {
  Object.assign(store, values);
  render();
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, store.puzzle?.activity ? BUSY_POLL : IDLE_POLL);
}

class Refusal extends Error {
  constructor(status, text) {
    super(status ? text : "The server does not answer.");
    this.status = status;
  }
}

export async function request(method, path, body) {
  const response = await fetch(path, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Refusal(0);
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}

export async function refresh() {
  const [id, before] = [store.id, changes];
  const isCurrent = () => id === store.id && before === changes;
  try {
    const answer = await request("GET", id ? `puzzles/${id}` : "puzzles");
    update(isCurrent() ? { [id ? "puzzle" : "listing"]: answer, offline: false } : {});
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    const isGone = refusal.status === 404 && isCurrent();
    if (isGone) location.replace("#");
    update(isGone ? { problem: refusal.message } : { offline: true });
  }
}

function take(puzzle) {
  changes += 1;
  update(puzzle.id === store.id ? { puzzle, problem: "" } : {});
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
    update({ problem: refusal.message });
  }
}

export const act = (action, body) => attempt(() => ask(action, body));

export async function openPuzzle() {
  if (store.id) return;
  const puzzle = await request("POST", "puzzles");
  Object.assign(store, { id: puzzle.id, puzzle });
  location.hash = puzzle.id;
}

export async function upload(files) {
  const { limits } = await request("GET", "puzzles");
  if (files.length > limits.files) throw new Refusal(413, `${limits.files} files is the limit.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > limits.bytes) {
    throw new Refusal(413, `That is past the limit of ${limits.bytes / 1e6} MB at a time.`);
  }
  await openPuzzle();
  const form = new FormData();
  for (const file of files) form.append("files", file);
  const call = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  const show = (share) => update({ sending: { share, abort: () => call.abort() }, problem: "" });
  let isAborted = false;
  call.onabort = () => (isAborted = true);
  call.upload.onprogress = (event) => show(event.loaded / event.total);
  call.open("POST", `puzzles/${store.id}/files`);
  show(0);
  await new Promise((resolve) => {
    call.onloadend = resolve;
    call.send(form);
  });
  store.sending = null;
  if (isAborted) update({});
  else if (call.status === 200) take(JSON.parse(call.responseText));
  else if (call.status) throw new Refusal(call.status, call.responseText);
  else throw new Refusal(400, "That could not be sent. Choose files, not a folder, and try again.");
}
