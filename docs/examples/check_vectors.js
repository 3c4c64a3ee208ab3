// Checks a JavaScript module against the file that `xsrm-ref vectors` writes, with no Python.
//   node check_vectors.js vectors.json ./xsrm.js [--small]
// The module exports some of the operations, each as a function of one object of arguments.
// It declines an input by returning { unsupported: true }.
// --small leaves out the large vectors, which an exhaustive search cannot finish.
"use strict";

const [file, subjectFile, small] = process.argv.slice(2);
const suite = JSON.parse(require("node:fs").readFileSync(file, "utf8"));
const subject = require(require("node:path").resolve(subjectFile));
if (suite.format !== "xsrm-vectors" || suite.version !== 1 || suite.exact) {
  throw new Error(`${file} must hold vectors of version 1, written without --exact`);
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const number = (x) => String(x).split("/").map(Number).reduce((a, b) => a / b);
const span = ([first, count, stride]) => Array.from({ length: count }, (_, j) => first + j * stride);
const unpack = (groups) => groups?.map((xs) => (xs.spans ? xs.spans.flatMap(span) : xs));
const label = ({ cuts, labels }, x) => labels[cuts.filter((cut) => cut <= x).length];
const slack = (sample) => suite.tolerance * Math.max(1, sample.flat().length / 100);

function isInG(structure, k, { cuts, labels }) {
  const edges = [-Infinity, ...cuts, Infinity];
  if (labels.length !== cuts.length + 1 || !cuts.every((cut, j) => edges[j] <= cut)) return false;
  const pieces = labels.filter((_, j) => edges[j] < edges[j + 1]);
  const runs = pieces.filter((owner, j) => owner !== pieces[j - 1]);
  const needs = (i) =>
    2 * runs.filter((owner) => owner === i).length - (structure === "thresholds" && runs.at(-1) === i);
  return runs.every((i) => needs(i) <= k[i]);
}

// The listed choice that an answer makes, if any.
function choiceOf({ structure, priors }, sample, listed, { k, classifier }) {
  classifier = { ...classifier, cuts: classifier.cuts ?? [] };
  const errors = sample.map((xs, i) => xs.filter((x) => label(classifier, x) !== i).length);
  const loss = errors.reduce((total, n, i) => total + (priors[i] * n) / sample[i].length, 0);
  const isMade = (choice) => same(choice.k, k) && loss <= number(choice.loss) + slack(sample);
  return isInG(structure, k, classifier) && listed.choices.find(isMade);
}

function isLegalRun(args, { states }, steps) {
  let following = [states[0].m];
  for (const step of steps) {
    if (!following.some((m) => same(m, step.m))) return false;
    const sample = args.pools.map((pool, i) => pool.slice(0, step.m[i]));
    const choice = choiceOf(args, sample, states.find(({ m }) => same(m, step.m)), step);
    if (!choice) return false;
    following = choice.next;
  }
  return following.includes(null);
}

function passes(op, args, allowed, answer) {
  switch (op) {
    case "epsilon":
      return Math.abs(number(answer) - allowed.value) <= suite.tolerance * allowed.value;
    case "empirical_loss":
      return Math.abs(number(answer) - allowed.value) <= slack(args.sample);
    case "erm":
      return choiceOf(args, args.sample, allowed, { k: args.k, classifier: answer });
    case "select":
      return choiceOf(args, args.sample, allowed, answer);
    case "xsrm":
      return isLegalRun(args, allowed, answer);
    default:
      return allowed.answers.some((each) => same(each, answer));
  }
}

const vectors = [...suite.vectors, ...(small === "--small" ? [] : (suite.large ?? []))];
const counts = { passed: 0, failed: 0, unsupported: 0 };
for (const { id, op, args, allowed } of vectors) {
  for (const key of ["sample", "pools"]) if (key in args) args[key] = unpack(args[key]);
  try {
    const answer = op in subject ? subject[op](structuredClone(args)) : { unsupported: true };
    if (answer?.unsupported === true) counts.unsupported++;
    else if (passes(op, args, allowed, answer)) counts.passed++;
    else throw new Error(JSON.stringify(answer));
  } catch (error) {
    console.log(`FAILED ${id}: ${String(error?.message ?? error).slice(0, 200)}`);
    counts.failed++;
  }
}
console.log(Object.entries(counts).map(([status, n]) => `${n} ${status}`).join(", "));
process.exitCode = counts.failed || !counts.passed ? 1 : 0;
