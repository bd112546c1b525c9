// The screen that shows an upload, a reading or a search under way.

import { $, count, write } from "./dom.js";
import { act, store } from "./store.js";

function words({ search, stage, done, total, seconds, stopping }) {
  if (!search) return ["Finding the pieces", `It takes a second or two for each picture. ${seconds} s`];
  if (stage === "drawing") return ["Drawing the guide", ""];
  if (stopping) return ["Stopping", "The best arrangement so far will be shown."];
  if (stage === "waiting") return ["Waiting for another search", "One runs at a time."];
  if (stage === "compiling") {
    return ["Preparing the search for this computer", "It takes about a minute, the first time only."];
  }
  if (stage !== "searching") return ["Starting the search", ""];
  const placed = `${done.toLocaleString("en")} of ${count(total, "piece")} placed`;
  return ["Searching", `${placed}${done < total ? "" : ", but not yet for sure"}. ${seconds} s`];
}

export function showBusy() {
  const [{ sending }, activity] = [store, store.puzzle?.activity];
  const [stage, detail] = sending ? ["Sending", ""] : words(activity);
  const share = sending ? sending.share : activity.done < activity.total ? activity.done / activity.total : null;
  write($("#stage"), stage);
  write($("#detail"), detail);
  if (share === null) $("progress").removeAttribute("value");
  else $("progress").value = share;
  write($("#stop"), stage === "Searching" ? "Stop and show the best so far" : "Cancel");
}

$("#stop").onclick = (event) => {
  if (event.detail > 1) return; // the second half of a double click would throw the best away
  if (store.sending) store.sending.abort();
  else act("stop");
};
