// Sending files, one lot after another. A photo from the camera is nowhere else, so a lot that the
// server did not take is held until it is sent again or given up.

import { $, write } from "./dom.js";
import { Refusal, attempt, open, openPuzzle, request, store, take, update } from "./store.js";

const isArchive = (file) => /\.polypuzzle(\.zip)?$/i.test(file.name); // a phone may add the .zip

let queue = Promise.resolve();

export function send(given) {
  const sorted = [...given].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const files = sorted.filter((file) => !isArchive(file));
  for (const file of sorted.filter(isArchive)) enqueue({ files: [file] });
  if (!files.length) return;
  if (store.id) location.hash = store.id;
  enqueue({ id: store.id, files });
}

function enqueue(lot) {
  queue = queue.then(() =>
    attempt(async () => {
      try {
        await upload(lot);
      } catch (refusal) {
        if ([0, 422].includes(refusal.status) && !isArchive(lot.files[0])) store.unsent.push(lot);
        throw refusal;
      }
    }),
  );
}

async function upload(lot) {
  const { files } = lot;
  const kind = isArchive(files[0]) ? "archives" : "files";
  const { limits } = await request("GET", "puzzles");
  if (files.length > limits.files) throw new Refusal(413, `${limits.files} files is the limit.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > limits.bytes[kind]) {
    throw new Refusal(413, `That is past the limit of ${(limits.bytes[kind] / 1e6).toLocaleString("en")} MB at a time.`);
  }
  if (kind === "archives") {
    const puzzle = await post("archives", files[0], files);
    if (puzzle) open(puzzle, "/guide");
    return update({});
  }
  const form = new FormData();
  for (const file of files) form.append("files", file);
  lot.id ??= await openPuzzle();
  const puzzle = await post(`puzzles/${lot.id}/files`, form, files);
  if (puzzle) take(puzzle);
  else update({});
}

// The server's answer, or null if the person cancels.
async function post(path, body, files) {
  const call = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  const show = (share) => update({ sending: { names: namesOf(files), share, abort: () => call.abort() }, problem: "" });
  call.upload.onprogress = (event) => show(event.loaded / (event.total || 1));
  call.open("POST", path);
  show(0);
  const ending = await new Promise((resolve) => {
    call.onload = call.onerror = call.onabort = (event) => resolve(event.type);
    call.send(body);
  });
  store.sending = null;
  if (ending === "abort") return null;
  if (ending === "error") await refuseFolders(files);
  if (call.status !== 200) throw new Refusal(call.status, call.responseText);
  return JSON.parse(call.responseText);
}

// A browser tells a folder from a lost connection only when it is asked to read it.
async function refuseFolders(files) {
  for (const file of files) {
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onloadend = resolve;
      reader.readAsArrayBuffer(file.slice(0, 1));
    });
    if (reader.error) throw new Refusal(400, `${file.name} cannot be read. Choose files, not a folder.`);
  }
}

const namesOf = (files) => (files.length > 1 ? `${files.length} files` : files[0].name);

export function showSending() {
  const { sending, unsent } = store;
  $("#sending").hidden = !sending;
  $("#unsent").hidden = !unsent.length;
  if (unsent.length) write($("#unsent span"), `${namesOf(unsent.flatMap((lot) => lot.files))} did not reach the puzzle.`);
  if (!sending) return;
  write($("#sending span"), `Sending ${sending.names}`);
  $("#sending progress").value = sending.share;
}

$("#sending button").onclick = () => store.sending?.abort();
$("#give-up").onclick = () => update({ unsent: [] });
$("#resend").onclick = () => {
  store.unsent.splice(0).forEach(enqueue);
  update({});
};
