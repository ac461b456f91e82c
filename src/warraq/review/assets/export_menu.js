// The Export menu.

import { serializeCorrections } from "./corrections_format.js";
import { downloadFile, getElement, splitExtension } from "./dom.js";
import { buildGlossary, buildText, buildTrainingPairs } from "./exports.js";

export function bindExportMenu(editor, signal) {
  const { reviewDocument, corrections } = editor;
  const [stem] = splitExtension(reviewDocument.title);
  const download = (suffix, content) => downloadFile(`${stem}.${suffix}`, content);
  const fileInput = getElement("corrections-file");
  const actions = {
    "export-text": () => download("corrected.txt", buildText(reviewDocument, (index) => editor.getDisplayText(index))),
    "export-glossary": () => download("glossary.tsv", buildGlossary(reviewDocument, corrections)),
    "export-pairs": () => download("pairs.jsonl", buildTrainingPairs(reviewDocument, corrections, editor.threshold)),
    "export-corrections": () => {
      download("corrections.json", serializeCorrections(corrections.decisions, reviewDocument));
      editor.markExported();
    },
    "import-corrections": () => fileInput.click(),
    print: () => print(),
  };
  for (const [id, action] of Object.entries(actions)) {
    getElement(id).addEventListener("click", () => {
      getElement("export-menu").hidePopover();
      if (editor.commitDraft()) action();
    }, { signal });
  }

  fileInput.addEventListener("change", async () => {
    const content = await fileInput.files[0].text();
    fileInput.value = "";
    editor.importCorrections(content);
  }, { signal });
}
