// Helpers for the DOM.

const OBJECT_URL_LIFETIME_MS = 60_000;

export const getElement = (id) => document.getElementById(id);

/** Parses the JSON that Python embedded in the script element `id`. */
export const readEmbeddedJson = (id) => JSON.parse(getElement(id).textContent);

/** Creates an element. Strings among `children` become text nodes, so they are never parsed as HTML. */
export function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

/** Shows `text` in the status bar, or hides the bar if it is empty. */
export function showMessage(text, { isError = false } = {}) {
  getElement("message").textContent = text;
  getElement("message").classList.toggle("error", isError);
}

export const showError = (text) => showMessage(text, { isError: true });

/** Saves `content`, a string or a Blob, through the browser's downloads. */
export function downloadFile(filename, content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  createElement("a", { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), OBJECT_URL_LIFETIME_MS);
}

/** Splits a filename into its stem and its extension, which includes the dot and may be empty. */
export function splitExtension(filename) {
  const [, stem, extension = ""] = filename.match(/^(.*?)(\.\w+)?$/s);
  return [stem, extension];
}
