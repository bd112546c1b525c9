// The screen that shows a search under way.

import { $, count, write } from "./dom.js";
import { act, store } from "./store.js";

function words({ stage, done, total, seconds, stopping }) {
  if (stage === "reading") return ["Reading the files", `The search starts when all are read. ${seconds} s`];
  if (stage === "drawing") return ["Drawing the guide", ""];
  if (stopping) return ["Stopping", "The best arrangement so far will be shown."];
  if (stage === "waiting") return ["Waiting for another search", "One runs at a time."];
  if (stage === "compiling") {
    return ["Preparing the search for this computer", "It takes some seconds, the first time only."];
  }
  if (stage !== "searching") return ["Starting the search", ""];
  const placed = `${done.toLocaleString("en")} of ${count(total, "piece")} placed`;
  return ["Searching", `${placed}${done < total ? "" : ", but not yet for sure"}. ${seconds} s`];
}

export function showBusy() {
  const { activity } = store.puzzle;
  const [stage, detail] = words(activity);
  write($("#stage"), stage);
  write($("#detail"), detail);
  if (activity.done < activity.total) $("#busy progress").value = activity.done / activity.total;
  else $("#busy progress").removeAttribute("value");
  const isEnding = activity.stopping || activity.stage === "drawing";
  write($("#stop"), isEnding || activity.stage === "searching" ? "Stop and show the best so far" : "Cancel");
  $("#stop").disabled = isEnding;
}

$("#stop").onclick = () => act("stop");
