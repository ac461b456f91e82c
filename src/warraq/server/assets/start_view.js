// The start view: pasted text with its live result, the example, and the recent documents.

import { createElement, getElement, showError, showMessage } from "../../review/assets/dom.js";
import { getLanguage, translate } from "../../review/assets/i18n.js";
import { CONFIG, requestConversion } from "./client.js";
import { listRecentDocuments, removeRecentDocument } from "./recent.js";
import { readSettings, showTaskOptions } from "./settings.js";

const PREVIEW_DELAY_MS = 150;
const MAX_PREVIEW_LENGTH = 5000;
const TRUNCATED_WORD = /\s\S{0,80}$/;
const TITLE_WORD_COUNT = 4;
const PASTED_TEXT_KEY = "warraq-pasted-text";
const EXAMPLE_TEXT = `וצל כתאבך יא מולאי אטאל אללה בקאך, ופהמת מא דכרתה מן אמר אלבדאעה.
וקד סאלת אלשיך ען אלמסאלה, פקאל אן אלגואב פי קולה תעאלי ואהבת לרעך כמוך,
ואן אלחכמים לם יכתלפו פי שי מן דלך.
ואדן אן בעד אלכתב דאע פי אלטריק, לאן אלמרכב רגע אלי אלמר[ס]א מן שדה אלריח.
ואנא מנתטר גואבך מע אול מן יכרג, אן שא אללה. ושלומך ירבה.
`;

let previewTimer;
let previewRequest;

/** Returns the pasted text as a file that is named after its first words. */
function createPastedFile(text) {
  const title = (text.match(/\p{L}+/gu) ?? []).slice(0, TITLE_WORD_COUNT).join(" ") || "text";
  return new File([text], `${title}.txt`);
}

function detectTask(text) {
  const countWords = (pattern) => text.match(pattern)?.length ?? 0;
  return countWords(/[\u0600-\u06ff]+/g) > countWords(/[\u0590-\u05ff]+/g) ? "diacritization" : "transliteration";
}

async function renderPreview() {
  const text = getElement("pasted").value;
  const settings = { ...readSettings(), field: "", encoding: "" };
  const preview = getElement("preview");
  showTaskOptions(settings.task || detectTask(text));
  previewRequest?.abort();
  previewRequest = new AbortController();
  const { signal } = previewRequest;
  let excerpt = text.slice(0, MAX_PREVIEW_LENGTH);
  if (excerpt !== text) excerpt = excerpt.replace(TRUNCATED_WORD, " …");
  if (!/[\u05d0-\u05ea\u0621-\u064a]/.test(excerpt)) {
    preview.textContent = "";
    return;
  }
  try {
    preview.textContent = await (await requestConversion(createPastedFile(excerpt), settings, { signal })).text();
    preview.dir = settings.romanization ? "ltr" : "rtl";
    showMessage("");
  } catch (error) {
    if (signal.aborted) return;
    preview.textContent = "";
    showError(error.message);
  }
}

export function schedulePreview() {
  getElement("open-text").disabled = !getElement("pasted").value.trim();
  clearTimeout(previewTimer);
  previewTimer = setTimeout(renderPreview, PREVIEW_DELAY_MS);
}

export function cancelPreview() {
  clearTimeout(previewTimer);
  previewRequest?.abort();
}

/** Lists the recent documents. A click on one calls `openRecord` with its record. */
export async function renderRecentDocuments(openRecord) {
  const items = (await listRecentDocuments()).map((record) => {
    const date = new Date(record.openedAt).toLocaleString(getLanguage(), { dateStyle: "medium", timeStyle: "short" });
    const openButton = createElement(
      "button",
      { className: "quiet open", onclick: () => openRecord(record) },
      createElement("bdi", {}, record.file.name),
      createElement("small", {}, date),
    );
    const removeButton = createElement("button", { className: "quiet", title: translate("removeRecent") }, "×");
    removeButton.setAttribute("aria-label", translate("removeRecent"));
    removeButton.onclick = async () => {
      await removeRecentDocument(record.id);
      await renderRecentDocuments(openRecord);
    };
    return createElement("li", {}, openButton, removeButton);
  });
  getElement("recent-list").replaceChildren(...items);
  getElement("recent").hidden = !items.length;
}

/** Binds the view's controls. `openFile` receives the file that the user chooses, pastes or takes as an example. */
export function initializeStartView(openFile) {
  const textarea = getElement("pasted");
  getElement("extensions").textContent = CONFIG.extensions.join(" ");
  try {
    textarea.value = sessionStorage.getItem(PASTED_TEXT_KEY) ?? "";
    addEventListener("pagehide", () => sessionStorage.setItem(PASTED_TEXT_KEY, textarea.value));
  } catch {
    // Without storage, a reload empties the box.
  }
  textarea.oninput = schedulePreview;
  textarea.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) getElement("open-text").click();
  };
  getElement("open-text").onclick = () => openFile(createPastedFile(textarea.value), { isPasted: true });
  getElement("example").onclick = () => openFile(new File([EXAMPLE_TEXT], "example.txt"), { isPasted: true });
  getElement("choose-file").onclick = () => getElement("file").click();
  getElement("file").onchange = async ({ target }) => {
    await openFile(target.files[0]);
    target.value = "";
  };
}
