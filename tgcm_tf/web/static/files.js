// Opening a file, and saving one.

import { make } from "./parts.js";
import { gathered } from "./server.js";

const LARGEST = 2_500_000; // bytes, so that a request that holds it stays under the server's limit

/** The draft that a file makes, and any warnings. `file.word` is a Word file's content, in Base64. */
export async function openFile(chosen) {
  const { name, size } = chosen;
  if (size > LARGEST) throw new Error(`${name} is over ${LARGEST / 1e6} MB. Paste its text, or use the command tgcm.`);
  const content = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${name} cannot be read.`));
    reader.readAsDataURL(chosen);
  });
  const { text, format, word, warnings } = await gathered("upload", { name, content });
  const file = { name, crlf: text.includes("\r\n"), word: word ? { content, text } : null };
  return { text: text.replace(/^\ufeff/, ""), format, file, warnings };
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Such as `notes.mended.md`, from the name of the file that was opened. */
export function nameFor(file, what, format) {
  const [, stem, own] = file?.name.match(/^(.*?)(\.\w+)?$/s) ?? [];
  const usual = { markdown: ".md", html: ".html", rst: ".rst", latex: ".tex", docx: ".docx" }[format];
  return `${stem ? `${stem}.` : ""}${what}${usual && own && own !== ".docx" ? own : (usual ?? ".txt")}`;
}
