// The form of options. Its controls are generated from the package's option definitions.

import { createElement, getElement } from "../../review/assets/dom.js";
import { MESSAGES } from "../../review/assets/messages.js";
import { CONFIG } from "./client.js";

const MAIN_OPTION_NAMES = ["vowels", "edition", "case_endings", "style"];
const FORM_FIELD_NAMES = ["task", "romanization", "encoding", "field"];

const settingsForm = getElement("settings");
let glossaryFile = null;

function createTranslatedElement(tagName, key, fallbackText, properties = {}) {
  const element = createElement(tagName, properties, fallbackText);
  if (key in MESSAGES) element.dataset.text = key;
  return element;
}

function createOptionControl({ task, name, help, choices, default: defaultValue }) {
  const caption = createTranslatedElement("span", `option.${name}`, help);
  const label = createElement("label");
  label.dataset.task = task;
  if (choices) {
    const items = choices.map((value) => createTranslatedElement("option", `choice.${value}`, value, { value }));
    label.append(caption, Object.assign(createElement("select", { name }, ...items), { value: defaultValue }));
  } else {
    label.append(createElement("input", { type: "checkbox", name, checked: defaultValue }), caption);
  }
  return label;
}

const getValueProperty = (control) => (control.type === "checkbox" ? "checked" : "value");

function setGlossary(file) {
  glossaryFile = file;
  getElement("glossary-name").textContent = file?.name ?? "";
  getElement("remove-glossary").hidden = !file;
  getElement("choose-glossary").hidden = Boolean(file);
}

/** Returns `{task, romanization, encoding, field, glossary, options}`. */
export function readSettings() {
  const readValues = (names) => Object.fromEntries(names.map((name) => {
    const control = settingsForm.elements[name];
    return [name, control[getValueProperty(control)]];
  }));
  const options = readValues(CONFIG.options.map(({ name }) => name));
  return { ...readValues(FORM_FIELD_NAMES), glossary: glossaryFile, options };
}

export function writeSettings(settings) {
  const values = [...FORM_FIELD_NAMES.map((name) => [name, settings[name]]), ...Object.entries(settings.options)];
  for (const [name, value] of values) {
    const control = settingsForm.elements[name];
    if (control) control[getValueProperty(control)] = value;
  }
  setGlossary(settings.glossary);
}

/** Shows only the options of `task`. */
export function showTaskOptions(task) {
  for (const label of settingsForm.querySelectorAll("[data-task]")) label.hidden = label.dataset.task !== task;
}

/** Reads `file` into memory, so that it stays usable after it has changed on disk. */
export async function copyFile(file) {
  return new File([await file.arrayBuffer()], file.name);
}

/** Builds the controls. `onChange` is called whenever the user changes one. */
export function initializeSettings(onChange) {
  // Both tasks may define an option of the same name, which then has one control.
  for (const [name, definitions] of Map.groupBy(CONFIG.options, (option) => option.name)) {
    const label = createOptionControl(definitions[0]);
    if (definitions.length > 1) delete label.dataset.task;
    getElement(MAIN_OPTION_NAMES.includes(name) ? "main-options" : "more-options").append(label);
  }
  const schemes = CONFIG.schemes.map((value) => createElement("option", { value }, value.toUpperCase()));
  settingsForm.elements.romanization.append(...schemes);

  settingsForm.onsubmit = (event) => event.preventDefault();
  settingsForm.onchange = async ({ target }) => {
    if (target.id === "glossary-file") {
      setGlossary(await copyFile(target.files[0]));
      target.value = "";
    }
    // Romanization needs vowels, so the two controls change together.
    const { vowels, romanization } = settingsForm.elements;
    if (target === romanization && romanization.value) vowels.checked = true;
    if (target === vowels && !vowels.checked) romanization.value = "";
    onChange();
  };
  getElement("choose-glossary").onclick = () => getElement("glossary-file").click();
  getElement("remove-glossary").onclick = () => {
    setGlossary(null);
    onChange();
  };
}
