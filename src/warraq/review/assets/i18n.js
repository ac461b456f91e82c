// The interface language. Elements name their messages in `data-text` and `data-label` attributes.

import { getElement } from "./dom.js";
import { MESSAGES } from "./messages.js";

const LANGUAGES = ["en", "ar"];
const LANGUAGE_STORAGE_KEY = "warraq-language";

function loadLanguage() {
  const browserLanguage = navigator.language.startsWith("ar") ? "ar" : "en";
  try {
    return LANGUAGES.find((code) => code === localStorage.getItem(LANGUAGE_STORAGE_KEY)) ?? browserLanguage;
  } catch {
    return browserLanguage;
  }
}

let language = loadLanguage();

export const getLanguage = () => language;

export const formatNumber = (value, options) => value.toLocaleString(language, options);

/** Returns the message `key` in the interface language, with its placeholders filled from `values`. */
export function translate(key, values = {}) {
  const template = MESSAGES[key]?.[LANGUAGES.indexOf(language)] ?? key;
  return template.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? formatNumber(value) : value;
  });
}

/** An error whose message is meant for the user. */
export class LocalizedError extends Error {
  constructor(key, values) {
    super(translate(key, values));
  }
}

/** Translates every marked element, and dispatches `translated` so that computed text can follow. */
export function translatePage() {
  document.documentElement.lang = language;
  document.documentElement.dir = language === "ar" ? "rtl" : "ltr";
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = translate(element.dataset.text);
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    const label = translate(element.dataset.label);
    element.setAttribute("aria-label", label);
    element.setAttribute(element.matches("input, textarea") ? "placeholder" : "title", label);
  }
  dispatchEvent(new Event("translated"));
}

export function initializeLanguage() {
  getElement("language").onclick = () => {
    language = LANGUAGES.find((code) => code !== language);
    translatePage();
    try {
      localStorage.setItem(LANGUAGE_STORAGE_KEY, language);
    } catch {
      // Without storage, the choice lasts until the page closes.
    }
  };
  translatePage();
}
