// XSRM in JavaScript doubles, by dynamic programming over the runs that each class owns.
// Check it with: xsrm-ref verify --command "node xsrm.js"
// With the argument `exact` it follows the exact-gain rule.
"use strict";

const exactGain = process.argv[2] === "exact";
const sum = (xs) => xs.reduce((a, b) => a + b, 0);
const term = (m, k) => Math.sqrt(k * Math.log(m)) / Math.sqrt(m);
// The last item of least cost.
const least = (items, cost) => items.reduce((a, b) => (cost(b) <= cost(a) ? b : a));

function epsilon({ m, k, priors, const: scale }) {
  return sum(priors.map((p, i) => p * scale * term(m[i], k[i])));
}

function empirical_loss({ classifier: { cuts, labels }, sample, priors }) {
  const label = (x) => labels[cuts.filter((cut) => cut <= x).length];
  const right = sample.map((xs, i) => xs.filter((x) => label(x) === i).length / xs.length);
  return 1 - sum(priors.map((p, i) => p * right[i]));
}

// One best classifier for each count of runs and owner of the last run, with its least k.
function fits({ structure, sample, priors }) {
  let states = [{ runs: priors.map(() => 0), cuts: [], labels: [], loss: 0 }];
  for (const x of [...new Set(sample.flat())].sort((a, b) => a - b)) {
    const mass = sample.map((xs, i) => (priors[i] * xs.filter((y) => y === x).length) / xs.length);
    const next = new Map();
    for (const state of states) {
      priors.forEach((_, j) => {
        const grown = { ...state, loss: state.loss + sum(mass.filter((_, i) => i !== j)) };
        if (state.labels.at(-1) !== j) {
          grown.runs = state.runs.map((r, i) => r + (i === j));
          grown.cuts = state.labels.length ? [...state.cuts, x] : [];
          grown.labels = [...state.labels, j];
        }
        const key = `${grown.runs}:${j}`;
        if (!next.has(key) || grown.loss <= next.get(key).loss) next.set(key, grown);
      });
    }
    states = [...next.values()];
  }
  return states.map(({ runs, cuts, labels, loss }) => ({
    k: runs.map((r, i) =>
      structure === "intervals" ? 2 * Math.max(1, r) : Math.max(1, 2 * r - (labels.at(-1) === i)),
    ),
    classifier: { cuts, labels },
    loss,
  }));
}

function erm(args) {
  const inside = fits(args).filter(({ k }) => k.every((level, i) => level <= args.k[i]));
  return least(inside, (fit) => fit.loss).classifier;
}

function bestRow(rows, args) {
  const penalised = ({ k, loss }) => loss + epsilon({ ...args, k });
  const minimum = penalised(least(rows, penalised));
  return least(
    rows.filter((row) => penalised(row) === minimum),
    ({ k }) => Math.max(...k),
  );
}

function select_from_losses(args) {
  return bestRow(args.losses.map(([k, loss]) => ({ k, loss })), args).k;
}

function select(args) {
  const { k, classifier } = bestRow(fits(args), { ...args, m: args.sample.map((xs) => xs.length) });
  return { k, classifier };
}

function nm({ m, k, priors, step = 1 }) {
  const score = (j) =>
    priors[j] * (exactGain ? term(m[j], k[j]) - term(m[j] + step, k[j]) : term(m[j], k[j]) / m[j]);
  return least([...m.keys()], (j) => -score(j));
}

function optimal_allocation({ total, k, priors, floor }) {
  function best(i, left) {
    const cost = (size) => priors[i] * term(size, k[i]);
    if (i === k.length - 1) return { m: [left], value: cost(left) };
    const options = [];
    for (let size = floor; size <= left - floor * (k.length - 1 - i); size++) {
      const rest = best(i + 1, left - size);
      options.push({ m: [size, ...rest.m], value: cost(size) + rest.value });
    }
    return least(options, (option) => option.value);
  }
  return best(0, total).m;
}

function xsrm(args) {
  const { pools, initial, step } = args;
  const m = pools.map(() => initial);
  const steps = [];
  for (;;) {
    const chosen = select({ ...args, sample: pools.map((pool, i) => pool.slice(0, m[i])) });
    steps.push({ m: [...m], ...chosen });
    const j = nm({ ...args, m, k: chosen.k });
    if (m[j] + step > pools[j].length) return steps;
    m[j] += step;
  }
}

const operations = {
  epsilon, empirical_loss, erm, select_from_losses, select, nm, optimal_allocation, xsrm,
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    let reply;
    try {
      const { op, args } = JSON.parse(line);
      reply = op in operations ? { result: operations[op](args) } : { unsupported: true };
    } catch (error) {
      reply = { error: String(error) };
    }
    console.log(JSON.stringify(reply));
  });
