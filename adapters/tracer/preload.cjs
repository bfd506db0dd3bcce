// Loaded first by each Node process of a traced command, from the trace's folder. It logs what the
// probes in a file's text report, and which watched files of other kinds are read.
// It must never throw, print, or keep a process alive.
"use strict";

const childProcess = require("child_process");
const { createHash, randomBytes } = require("crypto");
const fs = require("fs");
const Module = require("module");
const paths = require("path");
const { fileURLToPath } = require("url");

// Taken now, since tests replace them.
const { existsSync, openSync, readFileSync, writeSync } = fs;
const { stringify, parse } = JSON;
const soon = Promise.prototype.then.bind(Promise.resolve());

const PROBE = "__cov_upheld_";
const SCRIPT = /\.[cm]?[jt]sx?$/;
const PROGRAM = /\.(py|go)$/; // watched by other runtimes
const TOOL = /[\\/](node_modules|\.yarn|corepack)[\\/]|[\\/](npm|npx|pnpm|yarn)(\.c?js)?$/;
const RUNNER = /[\\/](vitest|jest|_?mocha|tape?|ava|jasmine|uvu|qunit|tsx|ts-node)([\\/]|$)/;
const PACKAGE = /.*\/node_modules\/(@[^/]+\/)?[^/]+\//;
const BUILT = /(^|\/)(dist|build|lib|out|cjs|esm)\//;

const isPreloaded = (process.env.NODE_OPTIONS || "").includes(__dirname);
const plan = parse(readFileSync(paths.join(__dirname, "plan.json"), "utf8"));
const logPath = paths.join(__dirname, `node-${randomBytes(8).toString("hex")}.log`);
const start = process.cwd();

// The log

let log;
let unwritten = "";
let isRetryingAtExit = false;
let isBusy = false;
let isAnnounced = false;
const said = new Set();

function write(entry) {
  if (entry) unwritten += stringify(entry) + "\n";
  try {
    if (log === undefined) log = openSync(logPath, "a");
    writeSync(log, unwritten);
    unwritten = "";
  } catch {
    // A test has put a mock beneath `fs`, for now.
    if (!isRetryingAtExit) process.once("exit", () => write());
    isRetryingAtExit = true;
  }
}

function writeOnce(entry) {
  const key = stringify(entry);
  if (!said.has(key)) write(entry);
  said.add(key);
}

// A package manager or a linter may be all the Node there is, with tests in a browser or elsewhere.
function announce() {
  isAnnounced = isPreloaded;
  if (isAnnounced) writeOnce({ runtime: "node" });
}

// Calls `look` before each call of `owner[name]`, unseen by the caller.
function before(owner, name, look) {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply(original, self, parameters) {
      quietly(() => look(parameters, self));
      return Reflect.apply(original, self, parameters);
    },
  });
}

function quietly(act) {
  if (isBusy) return;
  isBusy = true;
  try {
    act();
  } catch {
    // The call that was looked at reports its own errors.
  } finally {
    isBusy = false;
  }
}

// The running test

const JEST = Symbol.for("$$jest-matchers-object");
const ownFile = process.env.NODE_TEST_CONTEXT && process.argv[1];
let mochaRunnable;
let testRealm = globalThis;

// Cheap, and the same for as long as one test runs.
function turnIn(realm) {
  if (realm.__vitest_worker__) return realm.__vitest_worker__.current;
  return realm[JEST] ? realm[JEST].state.currentTestName : mochaRunnable;
}

function testIn(realm) {
  const turn = turnIn(realm);
  if (!turn) return ownFile ? [ownFile, ""] : null;
  if (realm.__vitest_worker__) {
    if (turn.type === "suite") return null;
    const titles = [];
    for (let task = turn; task && !task.filepath; task = task.suite) titles.unshift(task.name);
    return [realm.__vitest_worker__.filepath, titles.filter(Boolean).join(" ")];
  }
  if (realm[JEST]) return [realm[JEST].state.testPath, turn];
  const test = turn.type === "hook" ? turn.ctx.currentTest : turn;
  return test && test.file ? [test.file, test.fullTitle()] : null;
}

function followMocha([file], loading) {
  if (!/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/.test(file)) return;
  const note = (_, runnable) => (mochaRunnable = runnable);
  soon(() => quietly(() => before(loading.exports.Runnable.prototype, "run", note)));
}

// Probes

// What the probes of one file call. `realm` is their global object, which under Jest is not ours.
function probesOf(file, realm) {
  if (!(file in plan)) return () => {};
  const ever = new Set();
  let inTurn = new Set();
  let turn = {};
  let test;
  let ran = [];

  function flush() {
    if (ran.length) write({ file, ran, test });
    ran = [];
  }

  testRealm = realm;
  announce();
  writeOnce({ file, ran, test: null });
  return (line, order) => {
    if (!line) return;
    if (turn !== turnIn(realm)) {
      flush();
      [turn, test, inTurn] = [turnIn(realm), null, new Set()];
      quietly(() => (test = testIn(realm)));
    }
    const spot = order * 2 ** 20 + line;
    if (inTurn.has(spot)) return;
    inTurn.add(spot);
    ran.push([line, order]);
    // The process may be killed at any moment. Only a further test of a known spot can wait.
    if (!ever.has(spot)) flush();
    else if (ran.length === 1) soon(flush);
    ever.add(spot);
  };
}

// Files that are read

const stemOf = (path) => paths.basename(path).replace(SCRIPT, "");
const byStem = new Map();
for (const file of Object.keys(plan)) {
  byStem.set(stemOf(file), [...(byStem.get(stemOf(file)) || []), file]);
}

function noteRead([target]) {
  const name = target.href ? fileURLToPath(target) : target;
  const files = typeof name === "string" && byStem.get(stemOf(name));
  if (!files) return;
  const path = paths.resolve(name).split(paths.sep).join("/");
  for (const file of files) {
    if (SCRIPT.test(file)) noteScript(path, file);
    else if (!PROGRAM.test(file) && isUnprobed(path, file)) {
      writeOnce({ file, ran: [], test: testIn(testRealm) });
    }
  }
}

// A runner may itself depend on a release of the project. That is no copy under test.
const borrowed = new Set();

function noteBorrowed([path], loading) {
  if (!PACKAGE.test(path)) return;
  const parent = loading.parent.filename;
  const [borrower] = PACKAGE.exec(parent) || [];
  if (borrower && (borrowed.has(parent) || !path.startsWith(borrower))) borrowed.add(path);
}

function noteScript(path, file) {
  if (borrowed.has(path)) return;
  // Linters read scripts without running them, and so does Jest when it maps the project.
  if (!isAnnounced || !SCRIPT.test(path) || /jest-haste-map/.test(new Error().stack)) return;
  if (isUnprobed(path, file)) writeOnce({ file, unwatched: true });
  else if (isOtherCopy(path, file)) writeOnce({ file, other_copy: true });
}

function isUnprobed(path, file) {
  if (!path.endsWith(`/${file}`)) return false;
  return createHash("sha256").update(readFileSync(path)).digest("hex") === plan[file];
}

// Whether it is the file as its package was installed or built earlier.
function isOtherCopy(path, file) {
  const home = folderWith("package.json", paths.join(folderWith(file, start), file));
  const { name } = parse(readFileSync(paths.join(home, "package.json"), "utf8"));
  const inside = paths.relative(home, path);
  const isBuilt = BUILT.test(inside) && !BUILT.test(file) && !/^\.\.|node_modules/.test(inside);
  const isInstalled = path.includes(`/node_modules/${name}/`);
  return (isBuilt || isInstalled) && !readFileSync(path, "utf8").includes(PROBE);
}

function folderWith(file, folder) {
  if (existsSync(paths.join(folder, file))) return folder;
  return folder === paths.dirname(folder) ? undefined : folderWith(file, paths.dirname(folder));
}

// Children

// A test that gives Node an environment of its own would hide what that child runs.
function keepWatching(parameters) {
  const at = parameters.findIndex((each) => each && each.env);
  const { env } = parameters[at];
  if ((env.NODE_OPTIONS || "").includes(__dirname)) return;
  const NODE_OPTIONS = `${env.NODE_OPTIONS || ""} --require ${stringify(__filename)}`.trim();
  parameters[at] = { ...parameters[at], env: { ...env, NODE_OPTIONS } };
}

function keepWatchingNode(parameters) {
  const isNode = /^"?(\S*[\\/])?(node|tsx)\b|^\S+\.[cm]?js\b/.test(parameters[0]);
  if (isNode) keepWatching(parameters);
}

function watch() {
  Object.defineProperty(process, "__upheld_probes__", { value: probesOf, configurable: true });
  for (const name of ["open", "readFile", "copyFile", "cp"]) {
    before(fs, name, noteRead);
    before(fs, `${name}Sync`, noteRead);
    before(fs.promises, name, noteRead);
  }
  for (const name of ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync"]) {
    before(childProcess, name, keepWatchingNode);
  }
  before(childProcess, "fork", keepWatching);
  before(Module.prototype, "load", (parameters, loading) => {
    followMocha(parameters, loading);
    noteBorrowed(parameters, loading);
  });
  Module.syncBuiltinESMExports();
  const entry = process.argv[1] || "";
  if (!TOOL.test(entry) || RUNNER.test(entry)) announce();
}

if (!process.__upheld_probes__) quietly(watch);
module.exports = probesOf;
