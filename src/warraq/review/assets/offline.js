// The entry point of the page that `warraq review` writes.

import { readEmbeddedJson } from "./dom.js";
import { Editor } from "./editor.js";
import { initializeLanguage } from "./i18n.js";

initializeLanguage();
new Editor(readEmbeddedJson("data"));
