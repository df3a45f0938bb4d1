import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { newPage } from "./chromium.js";

const root = join(import.meta.dirname, "../..");
const answer = readFileSync(join(root, "fixtures/faulty/pathless-update.jsonl"), "utf8");

async function report(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "report-"));
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
  spawnSync(join(root, "target/debug/emitgate"), ["replay", ".", "--html", "page.html"], { cwd: folder, stdio: "ignore" });
  const page = await newPage(t);
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("request", (request) => request.url().endsWith("page.html") || trouble.push(request.url()));
  t.after(() => assert.deepEqual(trouble, []));
  await page.goto(`file://${folder}/page.html`);
  return page;
}

test("the slider finds the fault by keyboard, among 1,000 answers", async (t) => {
  const page = await report(t, Array.from({ length: 1000 }, (_, n) => [`${n}.txt`, answer]));
  assert.equal(await page.locator("#answers option").count(), 1000);
  await page.focus("#slider");
  await page.keyboard.press("Home");
  assert.equal(await page.textContent("#tree"), "No surface");
  await page.keyboard.press("End");
  assert.match(await page.textContent("#events"), /pathless-update/);
  assert.match(await page.textContent("mark"), /Gale/);
  assert.match(await page.textContent("#model"), /wind: "Calm"/);
  assert.match(await page.textContent("#tree"), /boat Row, for each of \/boats/);
  for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowLeft");
  assert.equal(await page.locator("mark").count(), 0);
});

test("markup in ids, values and file names stays text", async (t) => {
  const markup = "</script><img src=x onerror=alert(1)><!--";
  const page = await report(t, [["<img src=x>.txt", answer.replaceAll("harbour", markup).replace("Calm", markup)]]);
  assert.equal(await page.locator("img").count(), 0);
  for (const id of ["#text", "#tree", "#model", "#events"]) assert.ok((await page.textContent(id)).includes(markup), id);
  assert.match(await page.textContent("#source"), /<img src=x>/);
});
