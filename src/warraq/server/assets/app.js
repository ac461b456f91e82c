// The entry point of the app that `warraq serve` shows. The URL's fragment is the id of the open document.

import { serializeCorrections } from "../../review/assets/corrections_format.js";
import { downloadFile, getElement, showError, showMessage, splitExtension } from "../../review/assets/dom.js";
import { Editor } from "../../review/assets/editor.js";
import { initializeLanguage, translate } from "../../review/assets/i18n.js";
import { createEditorHooks } from "./annotations.js";
import {} from "./app_messages.js";
import { CONFIG, requestConversion, requestReview } from "./client.js";
import { listRecentDocuments, saveRecentDocument } from "./recent.js";
import { copyFile, initializeSettings, readSettings, showTaskOptions, writeSettings } from "./settings.js";
import { cancelPreview, initializeStartView, renderRecentDocuments, schedulePreview } from "./start_view.js";

/** The open document, as `{editor, file, settings}`, or null in the start view. */
let session = null;

/** Runs `action(signal)` behind a modal dialog with a progress bar. Returns its result, or null if it fails. */
async function runWithProgress(title, action) {
  const dialog = getElement("busy");
  const controller = new AbortController();
  getElement("busy-title").textContent = title;
  getElement("busy-progress").removeAttribute("value");
  dialog.oncancel = () => controller.abort();
  dialog.onsubmit = () => controller.abort();
  dialog.showModal();
  try {
    return await action(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) showError(error.message);
    return null;
  } finally {
    dialog.close();
  }
}

function canLeaveDocument() {
  if (!session) return true;
  return session.editor.commitDraft() && (!session.editor.hasUnsavedChanges || confirm(translate("leaveUnsaved")));
}

function showView(name) {
  document.body.dataset.view = name;
  const container = getElement(`${name}-settings`);
  if (!container.contains(getElement("settings"))) container.append(getElement("settings"));
}

function showStartView() {
  session?.editor.close();
  session = null;
  document.title = "Warraq";
  showView("start");
  showMessage("");
  schedulePreview();
  renderRecentDocuments(openRecord);
  getElement("pasted").focus();
}

/** Opens `file` in the editor. If that fails, the current view stays as it is. */
async function openDocument(file, settings) {
  cancelPreview();
  const onProgress = (fraction) => { getElement("busy-progress").value = fraction; };
  const data = await runWithProgress(file.name, (signal) => requestReview(file, settings, { onProgress, signal }));
  if (!data) {
    if (session) writeSettings(session.settings);
    return;
  }
  session?.editor.close();
  showView("editor");
  showTaskOptions(data.task);
  const editor = new Editor(data, createEditorHooks(data, settings, () => editor));
  session = { editor, file, settings };
  if (location.hash !== `#${data.id}`) history.pushState(null, "", `#${data.id}`);
  await saveRecentDocument(data.id, file, settings);
}

async function openFile(file, { isPasted = false } = {}) {
  if (!file || !canLeaveDocument()) return;
  const settings = readSettings();
  if (isPasted) Object.assign(settings, { field: "", encoding: "" });
  try {
    // A file past the limit is rejected by name and size, without being read.
    await openDocument(file.size > CONFIG.max_request_bytes ? file : await copyFile(file), settings);
  } catch (error) {
    showError(`${file.name}: ${error.message}`);
  }
}

async function openRecord({ file, settings }) {
  writeSettings(settings);
  await openDocument(file, readSettings());
}

/** Shows what the URL names: a recent document, or else the start view. */
async function followLocation() {
  const currentId = session?.editor.reviewDocument.id;
  const id = location.hash.slice(1);
  if (id === currentId) return;
  if (!canLeaveDocument()) {
    history.pushState(null, "", `#${currentId}`);
    return;
  }
  showStartView();
  const record = id && (await listRecentDocuments()).find((other) => other.id === id);
  if (record) await openRecord(record);
}

async function applySettings() {
  if (!session) {
    schedulePreview();
  } else if (canLeaveDocument()) {
    const focusedControl = document.activeElement;
    await openDocument(session.file, readSettings());
    focusedControl.focus();
  } else {
    writeSettings(session.settings);
  }
}

async function downloadDocument() {
  const { editor, file, settings } = session;
  if (!editor.commitDraft()) return;
  const { reviewDocument } = editor;
  const corrections = serializeCorrections(editor.corrections.decisions, reviewDocument);
  const content = await runWithProgress(file.name, (signal) => (
    requestConversion(file, { ...settings, task: reviewDocument.task }, { corrections, signal })
  ));
  const [stem, extension] = splitExtension(file.name);
  if (content) downloadFile(`${stem}.corrected${extension}`, content);
}

function bindFileDrop() {
  const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (!getElement("busy").open) openFile(event.dataTransfer.files[0]);
  });
}

initializeSettings(applySettings);
initializeStartView(openFile);
initializeLanguage();
bindFileDrop();
getElement("download").onclick = downloadDocument;
getElement("home").onclick = () => {
  if (!session || !canLeaveDocument()) return;
  history.pushState(null, "", location.pathname);
  showStartView();
};
getElement("toggle-settings").onclick = ({ currentTarget }) => {
  const isHidden = getElement("editor-settings").toggleAttribute("hidden");
  currentTarget.setAttribute("aria-expanded", !isHidden);
};
addEventListener("translated", () => renderRecentDocuments(openRecord));
addEventListener("popstate", followLocation);
followLocation();
