// Requests to the server. URLs are relative, so the app also works under a proxy's path prefix.

import { readEmbeddedJson } from "../../review/assets/dom.js";
import { LocalizedError } from "../../review/assets/i18n.js";

export const CONFIG = readEmbeddedJson("data");
const BYTES_PER_MB = 1_000_000;

function createRejection({ detail }) {
  const describe = ({ loc, msg }) => `${loc.at(-1)}: ${msg}`;
  return new LocalizedError("rejected", { detail: Array.isArray(detail) ? detail.map(describe).join("; ") : detail });
}

async function post(url, init) {
  let response;
  try {
    response = await fetch(url, { method: "POST", ...init });
  } catch (error) {
    throw init.signal?.aborted ? error : new LocalizedError("unreachable");
  }
  if (response.ok) return response;
  throw createRejection(await response.json().catch(() => ({ detail: `${response.status} ${response.statusText}` })));
}

/** Sends `file` with `settings`, the result of `readSettings`, and optionally with serialised `corrections`. */
function postFile(url, file, settings, { corrections, signal }) {
  if (file.size > CONFIG.max_request_bytes) {
    throw new LocalizedError("tooLarge", { name: file.name, limit: CONFIG.max_request_bytes / BYTES_PER_MB });
  }
  const body = new FormData();
  body.set("file", file);
  for (const name of ["task", "romanization", "glossary", "encoding", "field"]) {
    if (settings[name]) body.set(name, settings[name]);
  }
  const options = CONFIG.options.filter(({ task }) => !settings.task || task === settings.task);
  body.set("options", JSON.stringify(Object.fromEntries(options.map(({ name }) => [name, settings.options[name]]))));
  if (corrections) body.set("corrections", new Blob([corrections]), "corrections.json");
  return post(url, { body, signal });
}

/** Returns the converted file as a Blob. */
export async function requestConversion(file, settings, { corrections, signal }) {
  return (await postFile("v1/convert", file, settings, { corrections, signal })).blob();
}

/** Returns the editor's data for `file`, and meanwhile calls `onProgress` with fractions between 0 and 1. */
export async function requestReview(file, settings, { onProgress, signal }) {
  const response = await postFile("editor/review", file, settings, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pendingText = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = pendingText + lines[0];
    pendingText = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.data) return event.data;
      if (event.detail) throw createRejection(event);
      onProgress(event.progress);
    }
  }
  throw new LocalizedError("unreachable");
}

/** Posts `texts` to a JSON endpoint, and returns the text of each result. */
export async function requestTexts(url, texts, options = {}) {
  const body = JSON.stringify({ text: texts, ...options });
  const response = await post(url, { body, headers: { "Content-Type": "application/json" } });
  return (await response.json()).map(({ text }) => text);
}
